"""Labels: where a participant really was. An edit makes a new version, with its own approval."""

from typing import Self

from django.db import models

from clinic.models.participants import Participant
from clinic.models.studies import User
from clinic.models.uploads import Upload


class LabelsQuerySet(models.QuerySet["Labels"]):
    def in_force(self) -> Self:
        """The latest approved version of each: the only ones that train a localiser.

        An empty version withdraws those before it.
        """
        approved = self.filter(status=Labels.Status.APPROVED)
        later = Labels.objects.filter(
            participant=models.OuterRef("participant"),
            name=models.OuterRef("name"),
            version__gt=models.OuterRef("version"),
            status=Labels.Status.APPROVED,
        )
        return approved.exclude(models.Exists(later)).exclude(intervals=[])


class Labels(models.Model):
    class Status(models.TextChoices):
        SUBMITTED = "submitted"
        APPROVED = "approved"
        REJECTED = "rejected"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="labels")
    name = models.CharField(max_length=600)
    version = models.PositiveIntegerField()
    intervals = models.JSONField(help_text="Rows of start and end, in Unix ms, and room.")
    upload = models.ForeignKey(
        Upload, models.CASCADE, null=True, help_text="The recording, if they came inside one."
    )
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.SUBMITTED)
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reviewed_at = models.DateTimeField(null=True)
    review_note = models.TextField(blank=True)

    objects = LabelsQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "labels"
        constraints = [
            models.UniqueConstraint(fields=["participant", "name", "version"], name="one_version")
        ]

    def __str__(self) -> str:
        return f"{self.name}, version {self.version}"
