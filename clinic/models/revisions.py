"""When each day last changed, so that another system can keep a copy up to date."""

from django.db import models

from clinic.models.participants import Participant
from clinic.models.studies import Study


class RevisionCounter(models.Model):
    """Apart from the study's own row, so that saving a study can never wind it back."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    latest = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"revision {self.latest} of {self.study}"


class DayRevision(models.Model):
    """It outlives its `Day`, so that an emptied day is a change too."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="revisions", db_index=False)
    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="revisions", db_index=False
    )
    date = models.DateField()
    revision = models.PositiveBigIntegerField(help_text="Of the last change to anything in it.")
    walks_revision = models.PositiveBigIntegerField(help_text="Of its visits and transitions.")
    # What it held at that revision.
    code = models.CharField(max_length=100)
    windows_hash = models.BigIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "date"], name="one_revision_a_day"),
            models.UniqueConstraint(fields=["study", "revision"], name="one_day_a_revision"),
        ]

    def __str__(self) -> str:
        return f"{self.participant} on {self.date} at revision {self.revision}"
