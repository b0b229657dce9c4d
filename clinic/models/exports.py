"""What keeps exports the same from one day to the next."""

import secrets

from django.db import models

from clinic.models.audited import Audited, Trail
from clinic.models.participants import Participant
from clinic.models.studies import Study, User


class PseudonymKey(models.Model):
    """The secret that gives a study's pseudonyms and shifts of dates. It is never shown."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    secret = models.CharField(max_length=64, default=secrets.token_hex)

    def __str__(self) -> str:
        return f"pseudonyms of {self.study}"


class Snapshot(Audited):
    """A study's exports at one moment. It gives the same bytes for ever, or is void."""

    TRAIL = Trail("study", name="name")

    study = models.ForeignKey(Study, models.CASCADE, related_name="snapshots")
    name = models.CharField(max_length=100)
    pseudonymous = models.BooleanField()
    participants = models.ManyToManyField(Participant, related_name="snapshots")
    out_of_date = models.PositiveIntegerField(help_text="Jobs that were waiting or had failed.")
    locked_at = models.DateTimeField(auto_now_add=True)
    locked_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    voided_at = models.DateTimeField(null=True)
    voided_because = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "name"], name="one_snapshot_a_name")
        ]

    def __str__(self) -> str:
        return self.name


class SnapshotRequest(Audited):
    """A large study takes too long for a page to wait, so a job locks it."""

    TRAIL = Trail("study", name="name")

    study = models.ForeignKey(Study, models.CASCADE, related_name="+")
    name = models.CharField(max_length=100)
    formats = models.JSONField()
    pseudonymous = models.BooleanField()
    even_if_behind = models.BooleanField()
    asked_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"snapshot {self.name}"


class SnapshotFile(Audited):
    """A zip of one format. The row outlives its file, as a record of what there was."""

    TRAIL = Trail("snapshot__study", name="snapshot__name")

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, related_name="files")
    format = models.CharField(max_length=20)
    checksum = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["snapshot", "format"], name="one_file_a_format")
        ]

    def __str__(self) -> str:
        return f"{self.snapshot} as {self.format}"
