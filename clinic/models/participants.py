"""Participants, known only by a code, and what is written down about them."""

from django.db import models

from clinic.models.homes import Home
from clinic.models.studies import Study


class Participant(models.Model):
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


class RecordedState(models.Model):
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


class ExcludedPeriod(models.Model):
    """A holiday, a hospital stay or visitors: time that says nothing of ordinary life at home."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="excluded")
    start = models.DateTimeField()
    end = models.DateTimeField()
    reason = models.CharField(max_length=200)

    class Meta:
        ordering = ["start", "end", "reason"]

    def __str__(self) -> str:
        return self.reason


class Dose(models.Model):
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="doses")
    time = models.DateTimeField()
    drug = models.CharField(max_length=100, blank=True)
    dose_mg = models.FloatField(null=True)

    class Meta:
        ordering = ["time", "drug"]

    def __str__(self) -> str:
        amount = "" if self.dose_mg is None else f" {self.dose_mg:g} mg"
        return (self.drug or "dose") + amount
