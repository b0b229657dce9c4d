"""Studies, and the staff who work in them."""

from datetime import timedelta
from functools import cached_property

from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models

from clinic.models.audited import Audited, AuditedQuerySet, Trail
from localisation.home import fold
from medstate.alerts.thresholds import Thresholds
from medstate.rules import Rules

ROLES = ("clinician", "researcher", "reviewer", "data_manager")


class AccountManager(UserManager["User"]):
    def get_queryset(self) -> AuditedQuerySet[User]:
        return AuditedQuerySet(self.model, using=self._db)


class User(Audited, AbstractUser):
    """A member of staff. Participants have no accounts."""

    TRAIL = Trail(None, name="username", omit=("last_login",), secret=("password",))

    objects = AccountManager()  # type: ignore[misc]


class Study(Audited):
    TRAIL = Trail("pk", name="name")

    name = models.CharField(max_length=100, unique=True)
    simulated = models.BooleanField(default=False)
    settings = models.JSONField(default=dict)
    alert_settings = models.JSONField(default=dict)
    needs_second_person = models.BooleanField(default=False, help_text="To approve labels.")
    needs_codes = models.BooleanField(default=False, help_text="One-time codes, to sign in.")

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def named(name: str) -> Study | None:
        """Find a study whatever the letter case, in the same way on every database."""
        return next((one for one in Study.objects.all() if fold(one.name) == fold(name)), None)

    @cached_property
    def progress(self) -> str:
        """Return whether its results are behind: hurried, failed or waiting, or else nothing."""
        behind = set(
            self.jobs.of_results().out_of_date().values_list("hurried", "state").distinct()
        )
        if any(hurried for hurried, _ in behind):
            return "hurried"
        return "failed" if (False, "failed") in behind else "waiting" if behind else ""

    @property
    def rules(self) -> Rules:
        return Rules.describe(self.settings)

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds.describe(self.alert_settings)


class Membership(Audited):
    """A user's place in a study, with any number of the ROLES."""

    TRAIL = Trail("study", name="user__username", omit=("emailed_at",))

    study = models.ForeignKey(Study, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    clinician = models.BooleanField(default=False)
    researcher = models.BooleanField(default=False)
    reviewer = models.BooleanField(default=False)
    data_manager = models.BooleanField(default=False)
    blinded = models.BooleanField(default=False, help_text="Sees no measure, state or dose.")
    emailed_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.study}"


class Invitation(Audited):
    """A link that makes one person a member. Only its hash is kept."""

    TRAIL = Trail("study", name="email", omit=("token_hash",))

    LASTS = timedelta(7)

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    email = models.EmailField()
    roles = models.JSONField()
    blinded = models.BooleanField(default=False)
    token_hash = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.email
