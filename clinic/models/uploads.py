"""Files as they came, the wearables in them, and who wore each."""

from datetime import datetime
from typing import Self

from django.db import models

from clinic.models.participants import Participant
from clinic.models.studies import Study, User


class Wearable(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="wearables")
    name = models.CharField(max_length=100)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="one_wearable_a_name")
        ]

    def __str__(self) -> str:
        return self.name


class Assignment(models.Model):
    """A wearable on one person's wrist, for a period.

    Periods of different people may overlap, because files often call a wearable just "left".
    """

    class Wrist(models.TextChoices):
        LEFT = "left"
        RIGHT = "right"

    wearable = models.ForeignKey(Wearable, models.CASCADE, related_name="assignments")
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="assignments")
    wrist = models.CharField(max_length=5, choices=Wrist, blank=True)
    start = models.DateTimeField()
    end = models.DateTimeField(null=True, help_text="Empty while it is still worn.")

    def __str__(self) -> str:
        return f"{self.wearable} on {self.participant}"


class Upload(models.Model):
    """A recording file, which never changes. It may hold several people's wearables."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=500)
    checksum = models.CharField(max_length=64, db_index=True)
    size = models.PositiveBigIntegerField()
    timezone = models.CharField(max_length=64, help_text="Reads its times that have no offset.")
    start = models.DateTimeField(null=True, help_text="What its times in seconds count from.")
    report = models.JSONField()
    uploaded_at = models.DateTimeField(auto_now_add=True)
    uploaded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return self.name


class SegmentQuerySet(models.QuerySet["Segment"]):
    def of(self, participant: Participant) -> Self:
        return self.filter(assignment__participant=participant)

    def overlapping(self, start: datetime, end: datetime) -> Self:
        return self.filter(start__lt=end, end__gt=start)


class Segment(models.Model):
    """Up to six hours of one wearable from one upload, ready to be put on the grid."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="segments")
    source = models.CharField(max_length=100, help_text="What the file calls the wearable.")
    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="segments")
    start = models.DateTimeField()
    end = models.DateTimeField()
    checksum = models.CharField(max_length=64)
    has_acceleration = models.BooleanField()

    objects = SegmentQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["assignment", "start"])]

    def __str__(self) -> str:
        return f"{self.upload} from {self.start}"
