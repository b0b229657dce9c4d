"""What the nightly work derives. All of it can be computed again from the uploads."""

from django.db import models

from clinic.models.homes import Localiser, Setup
from clinic.models.participants import Participant
from clinic.models.studies import Study


class Day(models.Model):
    """A participant's local day that has a recording. It is replaced whole, never edited."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="days")
    date = models.DateField()
    setup = models.ForeignKey(Setup, models.RESTRICT, related_name="days")
    localiser = models.ForeignKey(Localiser, models.RESTRICT, null=True, related_name="days")
    inputs = models.JSONField(help_text="The signals, settings and version that made it.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "date"], name="one_day")]

    def __str__(self) -> str:
        return f"{self.participant} on {self.date}"


class PartOfDay(models.Model):
    day = models.ForeignKey(Day, models.CASCADE, related_name="%(class)ss")
    start = models.DateTimeField()

    class Meta:
        abstract = True
        ordering = ["start"]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} at {self.start}"


class Visit(PartOfDay):
    """A stay in a room. One that passes midnight has a row in each day."""

    end = models.DateTimeField()
    room = models.CharField(max_length=100)
    confidence = models.FloatField()


class Gap(PartOfDay):
    end = models.DateTimeField()
    cause = models.CharField(max_length=100)


class Transition(PartOfDay):
    origin = models.CharField(max_length=100)
    destination = models.CharField(max_length=100)
    duration_s = models.FloatField()
    confidence = models.FloatField()


class Window(PartOfDay):
    end = models.DateTimeField()
    observed_s = models.FloatField()
    unusable_reason = models.TextField(blank=True)


class Analysis(models.Model):
    """What rests on a whole study: its classifier's validation, and its Wilcoxon tests."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="analysis")
    fingerprint = models.CharField(max_length=64)
    validation = models.JSONField(null=True)
    wilcoxon = models.JSONField()

    class Meta:
        verbose_name_plural = "analyses"

    def __str__(self) -> str:
        return f"analysis of {self.study}"


class StateEstimate(models.Model):
    """A usable window of a person with Parkinson's: its OFF probability, or why it has none."""

    window = models.OneToOneField(Window, models.CASCADE, related_name="estimate")
    analysis = models.ForeignKey(Analysis, models.CASCADE, related_name="estimates")
    off_probability = models.FloatField(null=True)
    reason = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"estimate for the {self.window}"
