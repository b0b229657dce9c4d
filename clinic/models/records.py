"""What is written down about a participant, and who corrected it."""

from datetime import UTC, date, datetime
from typing import ClassVar

from django.db import models

from clinic.models.audited import Audited, Trail
from clinic.models.participants import Participant
from clinic.models.studies import User


class Record(Audited):
    """What staff write down about a participant, in a file or on a page."""

    TRAIL = Trail("participant__study", "participant")

    FACTS: ClassVar[tuple[str, ...]]

    class Meta:
        abstract = True

    def facts(self) -> dict[str, object]:
        """Return what the row says, in JSON's types and whatever zone it was given in."""
        values = {name: getattr(self, name) for name in self.FACTS}
        return {name: _plain(value) for name, value in values.items()}


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat()
    return value.isoformat() if isinstance(value, date) else value


class RecordedState(Record):
    FACTS = ("start", "end", "state")

    class State(models.TextChoices):
        ON = "ON", "ON"
        OFF = "OFF", "OFF"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="states")
    start = models.DateTimeField()
    end = models.DateTimeField()
    state = models.CharField(max_length=3, choices=State)

    class Meta:
        ordering = ["start", "end", "state"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(end__gte=models.F("start")), name="state_ends_after_start"
            )
        ]

    def __str__(self) -> str:
        return f"{self.state} from {self.start}"


class ExcludedPeriod(Record):
    """A holiday, a hospital stay or visitors: time that says nothing of ordinary life at home."""

    FACTS = ("start", "end", "reason")

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="excluded")
    start = models.DateTimeField()
    end = models.DateTimeField()
    reason = models.CharField(max_length=200)

    class Meta:
        ordering = ["start", "end", "reason"]

    def __str__(self) -> str:
        return self.reason


class Dose(Record):
    FACTS = ("time", "drug", "dose_mg")

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="doses")
    time = models.DateTimeField()
    drug = models.CharField(max_length=100, blank=True)
    dose_mg = models.FloatField(null=True)

    class Meta:
        ordering = ["time", "drug"]

    def __str__(self) -> str:
        amount = "" if self.dose_mg is None else f" {self.dose_mg:g} mg"
        return (self.drug or "dose") + amount


class TreatmentChange(Record):
    FACTS = ("date", "note", "usual_doses", "renews_baseline")

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="changes")
    date = models.DateField()
    note = models.CharField(max_length=500)
    usual_doses = models.CharField(max_length=200, blank=True, help_text="Empty keeps them.")
    renews_baseline = models.BooleanField(default=False, help_text="From the next day.")

    class Meta:
        ordering = ["date"]
        constraints = [
            models.UniqueConstraint(fields=["participant", "date"], name="one_change_a_day")
        ]

    def __str__(self) -> str:
        return self.note


class Correction(models.Model):
    """A record that was entered, changed or removed on a page, with its `facts`."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="corrections")
    kind = models.CharField(max_length=30, help_text="The record's model.")
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    time = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return "changed" if self.before and self.after else "entered" if self.after else "removed"
