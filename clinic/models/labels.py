"""Labels: where someone really was. An edit makes a new version, with its own approval."""

from typing import Self

from django.db import models

from clinic.models.audited import Audited, AuditedQuerySet, Trail
from clinic.models.homes import Home
from clinic.models.participants import Participant
from clinic.models.studies import User
from clinic.models.uploads import Segment, SegmentQuerySet, Upload
from clinic.models.walks import Walk


class LabelSet(Audited):
    """One annotator's labels of a participant, or of a walk, through all their versions."""

    TRAIL = Trail("home__study", "participant", "name")

    home = models.ForeignKey(Home, models.CASCADE, related_name="label_sets")
    participant = models.ForeignKey(Participant, models.CASCADE, null=True, related_name="+")
    walk = models.ForeignKey(Walk, models.CASCADE, null=True, related_name="label_sets")
    name = models.CharField(max_length=600)
    zero_ms = models.BigIntegerField(help_text="The start of its video, or of its first label.")

    class Meta:
        verbose_name = "annotation"

    def __str__(self) -> str:
        return self.name

    @property
    def subject(self) -> Participant | Walk:
        subject = self.participant or self.walk
        assert subject
        return subject

    @property
    def is_taps(self) -> bool:
        """Then their clock is the walk's, which also says what time is kept from the residents."""
        return bool(self.walk_id) and self.name == Walk.TAPS

    def segments(self) -> SegmentQuerySet:
        subject = self.subject
        return subject.segments() if isinstance(subject, Walk) else Segment.objects.of(subject)

    def latest(self) -> Labels:
        return self.versions.latest("version")

    def standing(self) -> Labels | None:
        """The latest version that has been neither rejected nor withdrawn."""
        return self.versions.filter(status__in=Labels.STANDING).order_by("version").last()


class LabelsQuerySet(AuditedQuerySet["Labels"]):
    def in_force(self) -> Self:
        """The latest approved version of each: the only ones that train a localiser."""
        approved = Labels.objects.filter(status=Labels.Status.APPROVED)
        later = approved.filter(
            label_set=models.OuterRef("label_set"), version__gt=models.OuterRef("version")
        )
        return self.filter(status=Labels.Status.APPROVED).exclude(models.Exists(later))


class Labels(Audited):
    TRAIL = Trail(
        "label_set__home__study", "label_set__participant", "label_set__name", omit=("intervals",)
    )

    class Status(models.TextChoices):
        SUBMITTED = "submitted", "Waiting for review"
        APPROVED = "approved"
        REJECTED = "rejected"
        WITHDRAWN = "withdrawn"

    class Origin(models.TextChoices):
        FOLDER = "folder", "A study folder"
        RECORDING = "recording", "The column true_room of a recording"
        UNCONFIRMED = "unconfirmed", "Tapped on a phone whose clock could not be confirmed"

    STANDING = (Status.SUBMITTED, Status.APPROVED)

    label_set = models.ForeignKey(LabelSet, models.CASCADE, related_name="versions")
    version = models.PositiveIntegerField()
    intervals = models.JSONField(help_text="Rows of start and end, in Unix ms, and room.")
    change = models.CharField(max_length=700, help_text="What made this version.")
    origin = models.CharField(
        max_length=12,
        choices=Origin,
        blank=True,
        help_text="Where it decides what becomes of them.",
    )
    upload = models.ForeignKey(
        Upload, models.CASCADE, null=True, related_name="+", help_text="If they came inside one."
    )
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.SUBMITTED)
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reviewed_at = models.DateTimeField(null=True)
    review_note = models.TextField(blank=True)
    withdrawn_because = models.TextField(blank=True)
    replaced_by = models.ForeignKey(LabelSet, models.SET_NULL, null=True, related_name="+")

    objects = LabelsQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        verbose_name_plural = "labels"
        constraints = [models.UniqueConstraint(fields=["label_set", "version"], name="one_version")]

    def __str__(self) -> str:
        return f"{self.label_set}, version {self.version}"

    @property
    def span_ms(self) -> tuple[int, int]:
        return self.intervals[0][0], max(end for _, end, _ in self.intervals)


class Comparison(models.Model):
    """Two annotators' labels of the same time."""

    first = models.ForeignKey(Labels, models.CASCADE, related_name="+")
    second = models.ForeignKey(Labels, models.CASCADE, related_name="+")
    figures = models.JSONField(help_text="Their `Agreement`.")
    result = models.ForeignKey(LabelSet, models.SET_NULL, null=True, related_name="reconciles")
    reconciled = models.JSONField(default=list, help_text="The two versions that made the result.")

    def __str__(self) -> str:
        return f"{self.first.label_set} against {self.second.label_set}"


class Disagreement(Audited):
    """A room that is empty means no label."""

    TRAIL = Trail(
        "comparison__first__label_set__home__study",
        "comparison__first__label_set__participant",
        derived=True,
    )

    comparison = models.ForeignKey(Comparison, models.CASCADE, related_name="disagreements")
    start_ms = models.BigIntegerField()
    end_ms = models.BigIntegerField()
    first_room = models.CharField(max_length=100, blank=True)
    second_room = models.CharField(max_length=100, blank=True)
    first_leads = models.BooleanField(help_text="Whether its room is the one passed through first.")
    stake_s = models.FloatField(help_text="The most by which it changes a transition.")
    makes_transition = models.BooleanField()
    settled_as = models.JSONField(null=True, help_text="Rooms that share its time equally.")
    settled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["-stake_s", "start_ms"]

    def __str__(self) -> str:
        return f"{self.first_room or 'no label'} or {self.second_room or 'no label'}"

    @property
    def duration_s(self) -> float:
        return (self.end_ms - self.start_ms) / 1000

    @property
    def halves(self) -> list[str]:
        """The two rooms, in the order in which they were passed through."""
        rooms = [self.first_room, self.second_room]
        return rooms if self.first_leads else rooms[::-1]

    @property
    def settlement(self) -> str:
        return ", then ".join(room or "no label" for room in self.settled_as or [])

    @property
    def effect(self) -> str:
        if self.makes_transition:
            return "Adds, removes or reroutes a transition"
        return (
            f"Changes a transition by {self.stake_s:.1f} s"
            if self.stake_s
            else "Changes no transition"
        )
