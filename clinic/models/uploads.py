"""Recording files as they came, and whose each part of them is."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Self

from django.db import models

from clinic.models.audited import Audited, Trail
from clinic.models.homes import Home
from clinic.models.participants import Participant
from clinic.models.studies import Study, User
from clinic.models.tokens import Token
from localisation.recording import Recording
from localisation.steps import step_at
from localisation.survey import Survey


class Upload(Audited):
    """A recording file, which never changes. It may hold several people's wearables."""

    TRAIL = Trail(
        "study", "participant", "name", omit=("stamp", "report", "surveys", "labels", "history")
    )

    class State(models.TextChoices):
        RECEIVING = "receiving", "Not all here yet"
        CHECKING = "checking", "Being checked"
        REFUSED = "refused"
        REPEAT = "repeat", "Already here"
        STORED = "stored"
        RETRACTED = "retracted"

    study = models.ForeignKey(Study, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=500)
    size = models.PositiveBigIntegerField()
    stamp = models.CharField(max_length=100, blank=True, help_text="Finds it again, to resume.")
    uploaded_at = models.DateTimeField(auto_now_add=True)
    uploaded_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    token = models.ForeignKey(Token, models.SET_NULL, null=True, related_name="uploads")

    # What its sender said of it.
    timezone = models.CharField(max_length=64, help_text="Reads its times that have no offset.")
    start = models.DateTimeField(null=True, help_text="What its times in seconds count from.")
    home = models.ForeignKey(Home, models.RESTRICT, null=True, related_name="+")
    participant = models.ForeignKey(Participant, models.SET_NULL, null=True, related_name="+")
    wearable = models.CharField(max_length=100, blank=True)

    state = models.CharField(max_length=10, choices=State, default=State.STORED)
    problem = models.TextField(blank=True, help_text="Why it, or a part of it, is not used.")
    original = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    checksum = models.CharField(max_length=64, db_index=True)
    report = models.JSONField(default=dict)
    # The next three are by source: what the file calls a wearable, or "" if it names none.
    surveys = models.JSONField(default=dict)
    labels = models.JSONField(default=dict, help_text="The intervals of its column true_room.")
    owners = models.JSONField(
        default=dict,
        help_text="A wearable's name and its participant, or null. Without that, by assignment.",
    )
    history = models.JSONField(default=list, help_text="Rows of time, user and what they did.")

    class Meta:
        indexes = [models.Index(fields=["uploaded_at", "state"])]  # each night seeks unused ones

    def __str__(self) -> str:
        return self.name

    @property
    def received(self) -> int:
        return self.chunks.aggregate(end=models.Max("end", default=0))["end"]

    def surveyed(self) -> dict[str, Survey]:
        return {source: Survey(**fields) for source, fields in sorted(self.surveys.items())}


class Chunk(models.Model):
    """Bytes of an upload that has not been stored yet. See clinic.services.chunks."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    start = models.PositiveBigIntegerField()
    end = models.PositiveBigIntegerField()
    checksum = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"{self.upload} from byte {self.start}"


class SegmentQuerySet(models.QuerySet["Segment"]):
    def of(self, participant: Participant) -> Self:
        return self.filter(participant=participant)

    def overlapping(self, start: datetime, end: datetime) -> Self:
        # The first bound lets the index pass over years of them.
        return self.filter(start__gt=start - Segment.LONGEST, start__lt=end, end__gt=start)


class Segment(models.Model):
    """One wearable's time on one person, or on nobody, within a stored piece of an upload.

    A piece holds up to six hours, and has several segments if it has long gaps or changes hands.
    """

    LONGEST = timedelta(hours=7)

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="segments")
    source = models.CharField(max_length=100, help_text="What the file calls the wearable.")
    checksum = models.CharField(max_length=64, help_text="Of the piece.")
    start = models.DateTimeField()
    end = models.DateTimeField()
    has_strengths = models.BooleanField()
    has_acceleration = models.BooleanField()
    wearable = models.CharField(max_length=100)
    participant = models.ForeignKey(
        Participant, models.CASCADE, null=True, related_name="segments", db_index=False
    )

    objects = SegmentQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["participant", "start"])]

    def __str__(self) -> str:
        return f"{self.upload} from {self.start}"

    def contradicts(self, other: Self, piece: Callable[[str], Recording]) -> bool:
        """Tell whether one wearable cannot have made both. `piece` opens one by its checksum."""
        if not (
            (self.has_acceleration and other.has_acceleration)
            or (self.has_strengths and other.has_strengths)
        ):
            return False
        mine, theirs = (
            piece(one.checksum).between(step_at(one.start), step_at(one.end))
            for one in (self, other)
        )
        return mine.contradicts(theirs)
