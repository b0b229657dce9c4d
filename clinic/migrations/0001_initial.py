import datetime
import secrets

import django.contrib.auth.validators
import django.core.serializers.json
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import clinic.models.studies


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Analysis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("fingerprint", models.CharField(max_length=64)),
                ("validation", models.JSONField(null=True)),
                ("wilcoxon", models.JSONField()),
                (
                    "state_means",
                    models.JSONField(
                        default=dict, help_text="By pair: rows of code, ON and OFF s."
                    ),
                ),
                ("groups", models.JSONField(default=list)),
            ],
            options={
                "verbose_name_plural": "analyses",
            },
        ),
        migrations.CreateModel(
            name="Comparison",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("figures", models.JSONField(help_text="Their `Agreement`.")),
                (
                    "reconciled",
                    models.JSONField(
                        default=list, help_text="The two versions that made the result."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Day",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("date", models.DateField()),
                (
                    "inputs",
                    models.JSONField(help_text="The signals, settings and version that made it."),
                ),
                ("longest_stay_s", models.FloatField(null=True)),
                ("night_toilet_visits", models.PositiveSmallIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Home",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("timezone", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="OperatorEmail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.CharField(max_length=200, unique=True)),
            ],
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                ("simulated", models.BooleanField(default=False)),
                ("settings", models.JSONField(default=dict)),
                ("alert_settings", models.JSONField(default=dict)),
                (
                    "needs_second_person",
                    models.BooleanField(default=False, help_text="To approve labels."),
                ),
                (
                    "needs_codes",
                    models.BooleanField(default=False, help_text="One-time codes, to sign in."),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
            },
        ),
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                (
                    "is_superuser",
                    models.BooleanField(
                        default=False,
                        help_text="Designates that this user has all permissions without explicitly assigning them.",
                        verbose_name="superuser status",
                    ),
                ),
                (
                    "username",
                    models.CharField(
                        error_messages={"unique": "A user with that username already exists."},
                        help_text="Required. 150 characters or fewer. Letters, digits and @/./+/-/_ only.",
                        max_length=150,
                        unique=True,
                        validators=[django.contrib.auth.validators.UnicodeUsernameValidator()],
                        verbose_name="username",
                    ),
                ),
                (
                    "first_name",
                    models.CharField(blank=True, max_length=150, verbose_name="first name"),
                ),
                (
                    "last_name",
                    models.CharField(blank=True, max_length=150, verbose_name="last name"),
                ),
                (
                    "email",
                    models.EmailField(blank=True, max_length=254, verbose_name="email address"),
                ),
                (
                    "is_staff",
                    models.BooleanField(
                        default=False,
                        help_text="Designates whether the user can log into this admin site.",
                        verbose_name="staff status",
                    ),
                ),
                (
                    "is_active",
                    models.BooleanField(
                        default=True,
                        help_text="Designates whether this user should be treated as active. Unselect this instead of deleting accounts.",
                        verbose_name="active",
                    ),
                ),
                (
                    "date_joined",
                    models.DateTimeField(
                        default=django.utils.timezone.now, verbose_name="date joined"
                    ),
                ),
                (
                    "groups",
                    models.ManyToManyField(
                        blank=True,
                        help_text="The groups this user belongs to. A user will get all permissions granted to each of their groups.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.group",
                        verbose_name="groups",
                    ),
                ),
                (
                    "user_permissions",
                    models.ManyToManyField(
                        blank=True,
                        help_text="Specific permissions for this user.",
                        related_name="user_set",
                        related_query_name="user",
                        to="auth.permission",
                        verbose_name="user permissions",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
            managers=[
                ("objects", clinic.models.studies.AccountManager()),
            ],
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("off_like_windows", "Repeated OFF-like windows"),
                            ("sustained_slowdown", "Sustained slowdown"),
                            ("fall_in_activity", "Fall in activity"),
                            ("no_data", "No data"),
                            ("not_worn", "Not worn"),
                            ("gateway_fault", "Gateway fault"),
                            ("drift", "Drift from the labelled walk"),
                            ("unusable_data", "Unusable data"),
                        ],
                        max_length=30,
                    ),
                ),
                ("first", models.DateField()),
                ("raised", models.DateField()),
                ("last", models.DateField(null=True)),
                (
                    "severity",
                    models.CharField(
                        choices=[("low", "low"), ("medium", "medium"), ("high", "high")],
                        max_length=10,
                    ),
                ),
                ("evidence", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("acknowledged", "Acknowledged"),
                            ("snoozed", "Snoozed"),
                            ("resolved", "Resolved"),
                        ],
                        default="open",
                        max_length=12,
                    ),
                ),
                (
                    "due_at",
                    models.DateTimeField(help_text="When it last opened, or when its snooze ends."),
                ),
                ("withdrawn", models.BooleanField(default=False)),
                ("assigned_at", models.DateTimeField(null=True)),
                (
                    "assignee",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="AlertEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField(auto_now_add=True)),
                ("action", models.CharField(max_length=200)),
                ("note", models.TextField(blank=True)),
                (
                    "alert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="clinic.alert",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="DayFinding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "walks",
                    models.PositiveIntegerField(
                        help_text="Those over the cap included.", null=True
                    ),
                ),
                ("over_cap", models.PositiveIntegerField(null=True)),
                ("slowdown_percent", models.FloatField(null=True)),
                ("slowdown_low_percent", models.FloatField(null=True)),
                ("slowdown_high_percent", models.FloatField(null=True)),
                ("usable_s", models.FloatField()),
                ("in_baseline", models.BooleanField()),
                (
                    "baseline_from",
                    models.DateField(help_text="Days that share it can be compared.", null=True),
                ),
                (
                    "analysis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="clinic.analysis",
                    ),
                ),
                (
                    "day",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="finding",
                        to="clinic.day",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Disagreement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_ms", models.BigIntegerField()),
                ("end_ms", models.BigIntegerField()),
                ("first_room", models.CharField(blank=True, max_length=100)),
                ("second_room", models.CharField(blank=True, max_length=100)),
                (
                    "first_leads",
                    models.BooleanField(
                        help_text="Whether its room is the one passed through first."
                    ),
                ),
                (
                    "stake_s",
                    models.FloatField(help_text="The most by which it changes a transition."),
                ),
                ("makes_transition", models.BooleanField()),
                (
                    "settled_as",
                    models.JSONField(help_text="Rooms that share its time equally.", null=True),
                ),
                (
                    "comparison",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="disagreements",
                        to="clinic.comparison",
                    ),
                ),
                (
                    "settled_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-stake_s", "start_ms"],
            },
        ),
        migrations.CreateModel(
            name="Gap",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.DateTimeField()),
                ("end", models.DateTimeField()),
                ("cause", models.CharField(max_length=100)),
                (
                    "day",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="clinic.day",
                    ),
                ),
            ],
            options={
                "ordering": ["start"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Labels",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                (
                    "intervals",
                    models.JSONField(help_text="Rows of start and end, in Unix ms, and room."),
                ),
                ("change", models.CharField(help_text="What made this version.", max_length=700)),
                (
                    "origin",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("folder", "A study folder"),
                            ("recording", "The column true_room of a recording"),
                            ("unconfirmed", "Tapped on a phone whose clock could not be confirmed"),
                        ],
                        help_text="Where it decides what becomes of them.",
                        max_length=12,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("submitted", "Waiting for review"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="submitted",
                        max_length=10,
                    ),
                ),
                ("reviewed_at", models.DateTimeField(null=True)),
                ("review_note", models.TextField(blank=True)),
                ("withdrawn_because", models.TextField(blank=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "labels",
            },
        ),
        migrations.AddField(
            model_name="comparison",
            name="first",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="clinic.labels"
            ),
        ),
        migrations.AddField(
            model_name="comparison",
            name="second",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="clinic.labels"
            ),
        ),
        migrations.CreateModel(
            name="LabelSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=600)),
                (
                    "zero_ms",
                    models.BigIntegerField(
                        help_text="The start of its video, or of its first label."
                    ),
                ),
                (
                    "home",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="label_sets",
                        to="clinic.home",
                    ),
                ),
            ],
            options={
                "verbose_name": "annotation",
            },
        ),
        migrations.AddField(
            model_name="labels",
            name="label_set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="versions",
                to="clinic.labelset",
            ),
        ),
        migrations.AddField(
            model_name="labels",
            name="replaced_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="clinic.labelset",
            ),
        ),
        migrations.AddField(
            model_name="comparison",
            name="result",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="reconciles",
                to="clinic.labelset",
            ),
        ),
        migrations.CreateModel(
            name="Localiser",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("method", models.CharField(max_length=40)),
                ("checksum", models.CharField(max_length=64)),
                (
                    "inputs",
                    models.JSONField(help_text="The labels, signals and version that made it."),
                ),
                ("labelled_s", models.JSONField(help_text="Labelled seconds in each room.")),
                ("labelled_crossings", models.PositiveIntegerField()),
                ("trained_at", models.DateTimeField(auto_now_add=True)),
                ("accepted_at", models.DateTimeField(null=True)),
                ("accepted_because", models.CharField(blank=True, max_length=500)),
                (
                    "withdrawn",
                    models.TextField(blank=True, help_text="Why it may no longer be used."),
                ),
                (
                    "report",
                    models.JSONField(
                        help_text="Its held-out figures, and advice on gateways.", null=True
                    ),
                ),
                (
                    "grade",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Good"), (1, "Usable, with limits"), (2, "Not good enough")],
                        help_text="Of its report.",
                        null=True,
                    ),
                ),
                (
                    "accepted_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="day",
            name="localiser",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="days",
                to="clinic.localiser",
            ),
        ),
        migrations.CreateModel(
            name="LongCrossing",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.DateTimeField()),
                ("origin", models.CharField(max_length=100)),
                ("destination", models.CharField(max_length=100)),
                ("duration_s", models.FloatField()),
                ("confidence", models.FloatField()),
                (
                    "day",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="clinic.day",
                    ),
                ),
            ],
            options={
                "ordering": ["start"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=100)),
                (
                    "group",
                    models.CharField(
                        choices=[("PD", "Parkinson's"), ("HC", "Control")], max_length=8
                    ),
                ),
                ("enrolled", models.DateField(null=True)),
                (
                    "ended",
                    models.DateField(
                        help_text="The last day on which data is expected.", null=True
                    ),
                ),
                (
                    "withdrawn",
                    models.DateField(help_text="The first day without their consent.", null=True),
                ),
                (
                    "usual_doses",
                    models.CharField(blank=True, help_text="Like 08:00 12:30.", max_length=200),
                ),
                ("site", models.CharField(blank=True, max_length=100)),
                ("sex", models.CharField(blank=True, max_length=20)),
                ("age", models.FloatField(null=True)),
                ("years_since_diagnosis", models.FloatField(null=True)),
                ("updrs3_on", models.FloatField(null=True)),
                ("updrs3_off", models.FloatField(null=True)),
                (
                    "home",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="participants",
                        to="clinic.home",
                    ),
                ),
                (
                    "partner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="clinic.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participants",
                        to="clinic.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="labelset",
            name="participant",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="clinic.participant",
            ),
        ),
        migrations.CreateModel(
            name="ExcludedPeriod",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.DateTimeField()),
                ("end", models.DateTimeField()),
                ("reason", models.CharField(max_length=200)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="excluded",
                        to="clinic.participant",
                    ),
                ),
            ],
            options={
                "ordering": ["start", "end", "reason"],
            },
        ),
        migrations.CreateModel(
            name="Dose",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField()),
                ("drug", models.CharField(blank=True, max_length=100)),
                ("dose_mg", models.FloatField(null=True)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="doses",
                        to="clinic.participant",
                    ),
                ),
            ],
            options={
                "ordering": ["time", "drug"],
            },
        ),
        migrations.AddField(
            model_name="day",
            name="participant",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="days",
                to="clinic.participant",
            ),
        ),
        migrations.CreateModel(
            name="Correction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(help_text="The record's model.", max_length=30)),
                ("before", models.JSONField(null=True)),
                ("after", models.JSONField(null=True)),
                ("time", models.DateTimeField(auto_now_add=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="corrections",
                        to="clinic.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("wearable", models.CharField(max_length=100)),
                (
                    "wrist",
                    models.CharField(choices=[("left", "Left"), ("right", "Right")], max_length=5),
                ),
                ("start", models.DateTimeField()),
                ("end", models.DateTimeField(help_text="Empty while it is still worn.", null=True)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="clinic.participant",
                    ),
                ),
            ],
            options={
                "ordering": ["start", "wrist"],
            },
        ),
        migrations.AddField(
            model_name="alert",
            name="participant",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="alerts",
                to="clinic.participant",
            ),
        ),
        migrations.CreateModel(
            name="ParticipantFinding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("patterns", models.JSONField()),
                ("rank_sum", models.JSONField(null=True)),
                (
                    "glance",
                    models.JSONField(
                        encoder=django.core.serializers.json.DjangoJSONEncoder, null=True
                    ),
                ),
                ("endpoints", models.JSONField(default=dict)),
                (
                    "analysis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="clinic.analysis",
                    ),
                ),
                (
                    "control",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="clinic.participant",
                    ),
                ),
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="finding",
                        to="clinic.participant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RecordedState",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.DateTimeField()),
                ("end", models.DateTimeField()),
                ("state", models.CharField(choices=[("ON", "ON"), ("OFF", "OFF")], max_length=3)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="states",
                        to="clinic.participant",
                    ),
                ),
            ],
            options={
                "ordering": ["start", "end", "state"],
            },
        ),
        migrations.CreateModel(
            name="Setup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("applies_from", models.DateField(default=datetime.date(1, 1, 1))),
                (
                    "applies_at",
                    models.TimeField(
                        default=datetime.time(0, 0), help_text="On that date, by the home's clock."
                    ),
                ),
                ("rooms", models.JSONField()),
                ("hubs", models.JSONField()),
                ("gateways", models.JSONField()),
                ("doors", models.JSONField(default=list)),
                ("pairs", models.JSONField(default=list)),
                ("note", models.CharField(blank=True, help_text="What changed.", max_length=200)),
                (
                    "home",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="setups",
                        to="clinic.home",
                    ),
                ),
            ],
            options={
                "ordering": ["applies_from"],
            },
        ),
        migrations.AddField(
            model_name="localiser",
            name="setup",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="localisers",
                to="clinic.setup",
            ),
        ),
        migrations.AddField(
            model_name="day",
            name="setup",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT, related_name="days", to="clinic.setup"
            ),
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("pseudonymous", models.BooleanField()),
                (
                    "out_of_date",
                    models.PositiveIntegerField(help_text="Jobs that were waiting or had failed."),
                ),
                ("locked_at", models.DateTimeField(auto_now_add=True)),
                ("voided_at", models.DateTimeField(null=True)),
                ("voided_because", models.CharField(blank=True, max_length=200)),
                (
                    "locked_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "participants",
                    models.ManyToManyField(related_name="snapshots", to="clinic.participant"),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="snapshots",
                        to="clinic.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SnapshotFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("format", models.CharField(max_length=20)),
                ("checksum", models.CharField(max_length=64)),
                ("size", models.PositiveBigIntegerField()),
                (
                    "snapshot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="clinic.snapshot",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="SnapshotRequest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("formats", models.JSONField()),
                ("pseudonymous", models.BooleanField()),
                ("even_if_behind", models.BooleanField()),
                (
                    "asked_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="clinic.study",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="StoredCourse",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("windows", models.BinaryField()),
                ("days", models.BinaryField()),
                ("walks", models.BinaryField()),
                ("rooms", models.BinaryField()),
                (
                    "analysis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="clinic.analysis",
                    ),
                ),
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="clinic.participant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Sheet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("states", "ON and OFF periods"),
                            ("doses", "Doses"),
                            ("labels", "Labels"),
                        ],
                        max_length=10,
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                ("checksum", models.CharField(max_length=64)),
                ("uploaded_at", models.DateTimeField(auto_now_add=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Not imported yet"),
                            ("imported", "Imported"),
                            ("retracted", "Retracted"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("choices", models.JSONField(default=dict, help_text="How it was read.")),
                ("notes", models.JSONField(default=list, help_text="What became of its rows.")),
                ("doses", models.ManyToManyField(related_name="sheets", to="clinic.dose")),
                ("people", models.ManyToManyField(related_name="sheets", to="clinic.participant")),
                (
                    "states",
                    models.ManyToManyField(related_name="sheets", to="clinic.recordedstate"),
                ),
                (
                    "uploaded_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sheets",
                        to="clinic.study",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RevisionCounter",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("latest", models.PositiveBigIntegerField(default=0)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="clinic.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PseudonymKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("secret", models.CharField(default=secrets.token_hex, max_length=64)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="clinic.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Night",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "studies_left",
                    models.ManyToManyField(related_name="open_nights", to="clinic.study"),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("clinician", models.BooleanField(default=False)),
                ("researcher", models.BooleanField(default=False)),
                ("reviewer", models.BooleanField(default=False)),
                ("data_manager", models.BooleanField(default=False)),
                (
                    "blinded",
                    models.BooleanField(default=False, help_text="Sees no measure, state or dose."),
                ),
                ("emailed_at", models.DateTimeField(editable=False, null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="members",
                        to="clinic.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("email", models.EmailField(max_length=254)),
                ("roles", models.JSONField()),
                ("blinded", models.BooleanField(default=False)),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="clinic.study",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="home",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="homes", to="clinic.study"
            ),
        ),
        migrations.CreateModel(
            name="DayRevision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("date", models.DateField()),
                (
                    "revision",
                    models.PositiveBigIntegerField(
                        help_text="Of the last change to anything in it."
                    ),
                ),
                (
                    "walks_revision",
                    models.PositiveBigIntegerField(help_text="Of its visits and transitions."),
                ),
                ("code", models.CharField(max_length=100)),
                ("windows_hash", models.BigIntegerField(null=True)),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="clinic.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="clinic.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                ("username", models.CharField(help_text="As it was then.", max_length=200)),
                (
                    "participant_code",
                    models.CharField(blank=True, help_text="As it was then.", max_length=100),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("created", "Created"),
                            ("changed", "Changed"),
                            ("deleted", "Deleted"),
                            ("viewed", "Viewed"),
                            ("exported", "Exported"),
                            ("erased", "Erased"),
                            ("signed in", "Signed In"),
                            ("signed out", "Signed Out"),
                            ("refused", "Refused"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "kind",
                    models.CharField(blank=True, help_text="The model of the row.", max_length=40),
                ),
                ("row", models.BigIntegerField(help_text="The id of the row.", null=True)),
                (
                    "subject",
                    models.TextField(blank=True, help_text="What it was done to, in words."),
                ),
                (
                    "old",
                    models.JSONField(
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        help_text="By field.",
                        null=True,
                    ),
                ),
                (
                    "new",
                    models.JSONField(
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        help_text="By field.",
                        null=True,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                (
                    "through",
                    models.TextField(blank=True, help_text="The name of the page, or the command."),
                ),
                (
                    "address",
                    models.CharField(
                        blank=True, help_text="Of the browser or script.", max_length=100
                    ),
                ),
                (
                    "erasure",
                    models.BigIntegerField(help_text="The entry that emptied this one.", null=True),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="clinic.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="clinic.study",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "audit entries",
            },
        ),
        migrations.CreateModel(
            name="AnalysisPeriod",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "first_day",
                    models.SmallIntegerField(help_text="Each person's enrolment is their day 0."),
                ),
                ("last_day", models.SmallIntegerField(help_text="It is included.")),
                (
                    "min_valid_days",
                    models.PositiveSmallIntegerField(default=3, verbose_name="valid days needed"),
                ),
                (
                    "min_usable_h",
                    models.FloatField(default=8, verbose_name="usable hours in a valid day"),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="periods",
                        to="clinic.study",
                    ),
                ),
            ],
            options={
                "ordering": ["first_day"],
            },
        ),
        migrations.AddField(
            model_name="analysis",
            name="study",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="analysis",
                to="clinic.study",
            ),
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                (
                    "scope",
                    models.CharField(
                        choices=[("read", "Read only"), ("upload", "Upload only")], max_length=6
                    ),
                ),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("expires_at", models.DateTimeField()),
                ("revoked_at", models.DateTimeField(null=True)),
                ("used_at", models.DateTimeField(null=True)),
                (
                    "spent",
                    models.PositiveIntegerField(
                        default=0, help_text="Requests in the minute of its use."
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to="clinic.membership",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Transition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.DateTimeField()),
                ("origin", models.CharField(max_length=100)),
                ("destination", models.CharField(max_length=100)),
                ("duration_s", models.FloatField()),
                ("confidence", models.FloatField()),
                (
                    "day",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="clinic.day",
                    ),
                ),
            ],
            options={
                "ordering": ["start"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="TreatmentChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("date", models.DateField()),
                ("note", models.CharField(max_length=500)),
                (
                    "usual_doses",
                    models.CharField(blank=True, help_text="Empty keeps them.", max_length=200),
                ),
                (
                    "renews_baseline",
                    models.BooleanField(default=False, help_text="From the next day."),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="clinic.participant",
                    ),
                ),
            ],
            options={
                "ordering": ["date"],
            },
        ),
        migrations.CreateModel(
            name="Upload",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=500)),
                ("size", models.PositiveBigIntegerField()),
                (
                    "stamp",
                    models.CharField(
                        blank=True, help_text="Finds it again, to resume.", max_length=100
                    ),
                ),
                ("uploaded_at", models.DateTimeField(auto_now_add=True)),
                (
                    "timezone",
                    models.CharField(
                        help_text="Reads its times that have no offset.", max_length=64
                    ),
                ),
                (
                    "start",
                    models.DateTimeField(
                        help_text="What its times in seconds count from.", null=True
                    ),
                ),
                ("wearable", models.CharField(blank=True, max_length=100)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("receiving", "Not all here yet"),
                            ("checking", "Being checked"),
                            ("refused", "Refused"),
                            ("repeat", "Already here"),
                            ("stored", "Stored"),
                            ("retracted", "Retracted"),
                        ],
                        default="stored",
                        max_length=10,
                    ),
                ),
                (
                    "problem",
                    models.TextField(blank=True, help_text="Why it, or a part of it, is not used."),
                ),
                ("checksum", models.CharField(db_index=True, max_length=64)),
                ("report", models.JSONField(default=dict)),
                ("surveys", models.JSONField(default=dict)),
                (
                    "labels",
                    models.JSONField(
                        default=dict, help_text="The intervals of its column true_room."
                    ),
                ),
                (
                    "owners",
                    models.JSONField(
                        default=dict,
                        help_text="A wearable's name and its participant, or null. Without that, by assignment.",
                    ),
                ),
                (
                    "history",
                    models.JSONField(
                        default=list, help_text="Rows of time, user and what they did."
                    ),
                ),
                (
                    "home",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="clinic.home",
                    ),
                ),
                (
                    "original",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="clinic.upload",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="clinic.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="uploads",
                        to="clinic.study",
                    ),
                ),
                (
                    "token",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="uploads",
                        to="clinic.token",
                    ),
                ),
                (
                    "uploaded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Segment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "source",
                    models.CharField(help_text="What the file calls the wearable.", max_length=100),
                ),
                ("checksum", models.CharField(help_text="Of the piece.", max_length=64)),
                ("start", models.DateTimeField()),
                ("end", models.DateTimeField()),
                ("has_strengths", models.BooleanField()),
                ("has_acceleration", models.BooleanField()),
                ("wearable", models.CharField(max_length=100)),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="segments",
                        to="clinic.participant",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="segments",
                        to="clinic.upload",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="labels",
            name="upload",
            field=models.ForeignKey(
                help_text="If they came inside one.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="clinic.upload",
            ),
        ),
        migrations.CreateModel(
            name="Chunk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveBigIntegerField()),
                ("end", models.PositiveBigIntegerField()),
                ("checksum", models.CharField(max_length=64)),
                (
                    "upload",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="chunks",
                        to="clinic.upload",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.DateTimeField()),
                ("end", models.DateTimeField()),
                ("room", models.CharField(max_length=100)),
                ("confidence", models.FloatField()),
                (
                    "day",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="clinic.day",
                    ),
                ),
            ],
            options={
                "ordering": ["start"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Walk",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "wearables",
                    models.JSONField(help_text="The names of the bands that were worn for it."),
                ),
                ("on_spare_band", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("walking", "Not finished"),
                            ("finished", "Finished"),
                            ("discarded", "Discarded"),
                        ],
                        default="walking",
                        max_length=10,
                    ),
                ),
                (
                    "taps",
                    models.JSONField(
                        default=list, help_text="Rows of Unix ms, by the phone, and room."
                    ),
                ),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0, help_text="Each change on the phone adds 1."
                    ),
                ),
                (
                    "start",
                    models.DateTimeField(
                        help_text="By the phone's clock, as is the end.", null=True
                    ),
                ),
                ("end", models.DateTimeField(null=True)),
                ("found_offset_s", models.FloatField(null=True)),
                ("typed_offset_s", models.FloatField(null=True)),
                (
                    "offset_s",
                    models.FloatField(default=0, help_text="The one that its labels have."),
                ),
                (
                    "clock",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("typed", "Typed"),
                            ("signals", "Signals"),
                            ("walk", "Other Walk"),
                        ],
                        help_text="Its source.",
                        max_length=10,
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "corrected_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "home",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="walks",
                        to="clinic.home",
                    ),
                ),
                (
                    "lender",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="clinic.participant",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="labelset",
            name="walk",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="label_sets",
                to="clinic.walk",
            ),
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "stage",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (4, "Upload"),
                            (8, "Wearers"),
                            (12, "Walk"),
                            (16, "Candidate"),
                            (18, "Snapshot"),
                            (20, "Localiser"),
                            (40, "Day"),
                            (50, "Silence"),
                            (60, "Study"),
                        ]
                    ),
                ),
                ("key", models.CharField(max_length=60, unique=True)),
                ("date", models.DateField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="waiting",
                        max_length=8,
                    ),
                ),
                (
                    "hurried",
                    models.BooleanField(
                        default=False, help_text="Someone at a page is waiting for it."
                    ),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("message", models.TextField(blank=True)),
                (
                    "version",
                    models.PositiveSmallIntegerField(default=0, help_text="Of the stage's method."),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="Of the stored result's inputs.", max_length=64),
                ),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "participant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="clinic.participant",
                    ),
                ),
                (
                    "setup",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="clinic.setup",
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="clinic.snapshotrequest",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="clinic.study",
                    ),
                ),
                (
                    "upload",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="clinic.upload",
                    ),
                ),
                (
                    "walk",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="clinic.walk",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Window",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.DateTimeField()),
                ("end", models.DateTimeField()),
                ("observed_s", models.FloatField()),
                ("unfamiliar_s", models.FloatField()),
                ("worn_s", models.JSONField(help_text="By wearable.")),
                ("gateways", models.JSONField(help_text="The status and shift_db of each.")),
                ("room_s", models.JSONField(help_text="By room; empty if the window is unusable.")),
                ("fault", models.CharField(blank=True, max_length=20)),
                ("unusable_reason", models.TextField(blank=True)),
                (
                    "day",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="clinic.day",
                    ),
                ),
            ],
            options={
                "ordering": ["start"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="WindowFinding",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "walks",
                    models.PositiveIntegerField(
                        help_text="Those over the cap included.", null=True
                    ),
                ),
                ("over_cap", models.PositiveIntegerField(null=True)),
                ("slowdown_percent", models.FloatField(null=True)),
                ("slowdown_low_percent", models.FloatField(null=True)),
                ("slowdown_high_percent", models.FloatField(null=True)),
                (
                    "drift",
                    models.TextField(
                        blank=True, help_text="Why other days show it to be unusable."
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("off_probability", models.FloatField(null=True)),
                ("pace_log_odds", models.FloatField(null=True)),
                ("activity_log_odds", models.FloatField(null=True)),
                ("no_probability_reason", models.TextField(blank=True)),
                (
                    "analysis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="clinic.analysis",
                    ),
                ),
                (
                    "window",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="finding",
                        to="clinic.window",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddConstraint(
            model_name="recordedstate",
            constraint=models.CheckConstraint(
                condition=models.Q(("end__gte", models.F("start"))), name="state_ends_after_start"
            ),
        ),
        migrations.AddConstraint(
            model_name="setup",
            constraint=models.UniqueConstraint(
                fields=("home", "applies_from"), name="one_setup_a_date"
            ),
        ),
        migrations.AddConstraint(
            model_name="day",
            constraint=models.UniqueConstraint(fields=("participant", "date"), name="one_day"),
        ),
        migrations.AddConstraint(
            model_name="snapshotfile",
            constraint=models.UniqueConstraint(
                fields=("snapshot", "format"), name="one_file_a_format"
            ),
        ),
        migrations.AddConstraint(
            model_name="snapshot",
            constraint=models.UniqueConstraint(
                fields=("study", "name"), name="one_snapshot_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("study", "code"), name="one_person_a_code"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("study", "user"), name="one_membership"),
        ),
        migrations.AddConstraint(
            model_name="home",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_home_a_name"),
        ),
        migrations.AddConstraint(
            model_name="dayrevision",
            constraint=models.UniqueConstraint(
                fields=("participant", "date"), name="one_revision_a_day"
            ),
        ),
        migrations.AddConstraint(
            model_name="dayrevision",
            constraint=models.UniqueConstraint(
                fields=("study", "revision"), name="one_day_a_revision"
            ),
        ),
        migrations.AddIndex(
            model_name="auditentry",
            index=models.Index(fields=["study", "id"], name="clinic_audi_study_i_3f0927_idx"),
        ),
        migrations.AddConstraint(
            model_name="analysisperiod",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="one_period_a_name"),
        ),
        migrations.AddConstraint(
            model_name="treatmentchange",
            constraint=models.UniqueConstraint(
                fields=("participant", "date"), name="one_change_a_day"
            ),
        ),
        migrations.AddIndex(
            model_name="upload",
            index=models.Index(
                fields=["uploaded_at", "state"], name="clinic_uplo_uploade_e8eab1_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="segment",
            index=models.Index(
                fields=["participant", "start"], name="clinic_segm_partici_6d6aae_idx"
            ),
        ),
        migrations.AddConstraint(
            model_name="labels",
            constraint=models.UniqueConstraint(fields=("label_set", "version"), name="one_version"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["state", "study", "stage"], name="clinic_job_state_76693c_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["stage", "version"], name="clinic_job_stage_5fb740_idx"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                fields=["study", "finished_at"], name="clinic_job_study_i_a957b7_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="window",
            index=models.Index(fields=["day", "fault"], name="clinic_wind_day_id_ec0f0f_idx"),
        ),
    ]
