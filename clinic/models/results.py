"""What the nightly work derives from one day. It can be computed again from the uploads."""

from typing import Self

from django.db import models

from clinic.models.homes import Localiser, Setup
from clinic.models.participants import Participant
from localisation.verdict import Grade


class DayQuerySet(models.QuerySet["Day"]):
    def poorly_located(self) -> Self:
        """Return those made by a localiser that was accepted though it failed its test."""
        return self.filter(localiser__in=Localiser.objects.filter(grade=Grade.POOR))


class Day(models.Model):
    """A participant's local day that has a recording. It is replaced whole, never edited."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="days")
    date = models.DateField()
    setup = models.ForeignKey(Setup, models.RESTRICT, related_name="days")
    localiser = models.ForeignKey(Localiser, models.RESTRICT, null=True, related_name="days")
    inputs = models.JSONField(help_text="The signals, settings and version that made it.")
    longest_stay_s = models.FloatField(null=True)
    night_toilet_visits = models.PositiveSmallIntegerField(null=True)

    objects = DayQuerySet.as_manager()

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


class Crossing(PartOfDay):
    origin = models.CharField(max_length=100)
    destination = models.CharField(max_length=100)
    duration_s = models.FloatField()
    confidence = models.FloatField()

    class Meta(PartOfDay.Meta):
        abstract = True


class Transition(Crossing):
    pass


class LongCrossing(Crossing):
    """It would be a transition, but took longer than the study's cap."""


class Window(PartOfDay):
    end = models.DateTimeField()
    observed_s = models.FloatField()
    unfamiliar_s = models.FloatField()
    worn_s = models.JSONField(help_text="By wearable.")
    gateways = models.JSONField(help_text="The status and shift_db of each.")
    room_s = models.JSONField(help_text="By room; empty if the window is unusable.")
    fault = models.CharField(max_length=20, blank=True)
    unusable_reason = models.TextField(blank=True)

    class Meta(PartOfDay.Meta):
        indexes = [models.Index(fields=["day", "fault"])]  # finds days with data, reading no row
