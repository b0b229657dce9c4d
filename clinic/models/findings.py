"""What rests on many days. All of a study's findings are replaced together."""

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from clinic.models.participants import Participant
from clinic.models.results import Day, Window
from clinic.models.studies import Study


class Analysis(models.Model):
    """What rests on a whole study: its classifier's validation, and its Wilcoxon tests."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="analysis")
    fingerprint = models.CharField(max_length=64)
    validation = models.JSONField(null=True)
    wilcoxon = models.JSONField()
    state_means = models.JSONField(default=dict, help_text="By pair: rows of code, ON and OFF s.")
    groups = models.JSONField(default=list)

    class Meta:
        verbose_name_plural = "analyses"

    def __str__(self) -> str:
        return f"analysis of {self.study}"


class Finding(models.Model):
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="+")

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} in the {self.analysis}"


class AgainstBaseline(Finding):
    """Null is not measured. The interval is of 95%."""

    walks = models.PositiveIntegerField(null=True, help_text="Those over the cap included.")
    over_cap = models.PositiveIntegerField(null=True)
    slowdown_percent = models.FloatField(null=True)
    slowdown_low_percent = models.FloatField(null=True)
    slowdown_high_percent = models.FloatField(null=True)

    class Meta:
        abstract = True


class WindowFinding(AgainstBaseline):
    """For each window that its day found usable."""

    window = models.OneToOneField(Window, models.CASCADE, related_name="finding")
    drift = models.TextField(blank=True, help_text="Why other days show it to be unusable.")
    note = models.TextField(blank=True)
    off_probability = models.FloatField(null=True)
    pace_log_odds = models.FloatField(null=True)
    activity_log_odds = models.FloatField(null=True)
    no_probability_reason = models.TextField(blank=True)


class DayFinding(AgainstBaseline):
    """For each day with a usable window."""

    day = models.OneToOneField(Day, models.CASCADE, related_name="finding")
    usable_s = models.FloatField()
    in_baseline = models.BooleanField()
    baseline_from = models.DateField(null=True, help_text="Days that share it can be compared.")


class ParticipantFinding(Finding):
    participant = models.OneToOneField(Participant, models.CASCADE, related_name="finding")
    control = models.ForeignKey(Participant, models.SET_NULL, null=True, related_name="+")
    patterns = models.JSONField()
    rank_sum = models.JSONField(null=True)
    glance = models.JSONField(null=True, encoder=DjangoJSONEncoder)
    endpoints = models.JSONField(default=dict)


class StoredCourse(Finding):
    """The tables of a `Course` as Parquet, so that a page opens a year in milliseconds."""

    participant = models.OneToOneField(Participant, models.CASCADE, related_name="+")
    windows = models.BinaryField()
    days = models.BinaryField()
    walks = models.BinaryField()
    rooms = models.BinaryField()
