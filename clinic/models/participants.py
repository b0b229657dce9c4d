"""Participants, known only by a code."""

from datetime import UTC, date, datetime, timedelta

from django.db import models

from clinic.models.audited import Audited, Trail
from clinic.models.homes import Home
from clinic.models.studies import Study


class Participant(Audited):
    TRAIL = Trail("study", "pk")

    class Group(models.TextChoices):
        PD = "PD", "Parkinson's"
        HC = "HC", "Control"

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    code = models.CharField(max_length=100)
    group = models.CharField(max_length=8, choices=Group)
    home = models.ForeignKey(Home, models.RESTRICT, related_name="participants")
    partner = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    enrolled = models.DateField(null=True)
    ended = models.DateField(null=True, help_text="The last day on which data is expected.")
    withdrawn = models.DateField(null=True, help_text="The first day without their consent.")
    usual_doses = models.CharField(max_length=200, blank=True, help_text="Like 08:00 12:30.")
    site = models.CharField(max_length=100, blank=True)
    sex = models.CharField(max_length=20, blank=True)
    age = models.FloatField(null=True)
    years_since_diagnosis = models.FloatField(null=True)
    updrs3_on = models.FloatField(null=True)
    updrs3_off = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "code"], name="one_person_a_code")]

    def __str__(self) -> str:
        return self.code

    @property
    def last_day(self) -> date | None:
        """The last on which data is expected."""
        consented = self.withdrawn and self.withdrawn - timedelta(1)
        return min(filter(None, [self.ended, consented]), default=None)

    @property
    def has_parkinsons(self) -> bool:
        return self.group == self.Group.PD


class Assignment(Audited):
    """A wearable on one person's wrist, for a period. It tells whose an upload is."""

    TRAIL = Trail("participant__study", "participant", "wearable")

    class Wrist(models.TextChoices):
        LEFT = "left"
        RIGHT = "right"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="assignments")
    wearable = models.CharField(max_length=100)
    wrist = models.CharField(max_length=5, choices=Wrist)
    start = models.DateTimeField()
    end = models.DateTimeField(null=True, help_text="Empty while it is still worn.")

    class Meta:
        ordering = ["start", "wrist"]

    def __str__(self) -> str:
        return f"{self.wearable} on {self.participant}"

    @property
    def period(self) -> tuple[datetime, datetime]:
        return self.start, self.end or datetime(3000, 1, 1, tzinfo=UTC)
