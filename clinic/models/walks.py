"""The walk with which a member of staff teaches a home."""

from datetime import datetime, timedelta
from itertools import combinations

from django.db import models
from django.utils import timezone

from clinic import storage
from clinic.models.audited import Audited, Trail
from clinic.models.homes import Home, Setup
from clinic.models.participants import Assignment, Participant
from clinic.models.studies import User
from clinic.models.uploads import Segment, SegmentQuerySet, Upload
from localisation.home import find_name, fold
from localisation.recording import Recording
from localisation.walk import FURTHEST_OFFSET_S

_MARGIN = timedelta(minutes=5)  # she has the band before her first tap, and after her last


class Walk(Audited):
    TRAIL = Trail("home__study", name="home__name", omit=("taps", "revision"))

    class State(models.TextChoices):
        WALKING = "walking", "Not finished"
        FINISHED = "finished"
        DISCARDED = "discarded"

    class Clock(models.TextChoices):
        TYPED = "typed"
        SIGNALS = "signals"
        OTHER_WALK = "walk"

    TAPS = "Taps of the walk"  # the name of the labels that they make

    home = models.ForeignKey(Home, models.CASCADE, related_name="walks")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    wearables = models.JSONField(help_text="The names of the bands that were worn for it.")
    # Whose they were. That is asked only when two people's bands have one name.
    lender = models.ForeignKey(Participant, models.SET_NULL, null=True, related_name="+")
    on_spare_band = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.WALKING)
    taps = models.JSONField(default=list, help_text="Rows of Unix ms, by the phone, and room.")
    revision = models.PositiveIntegerField(default=0, help_text="Each change on the phone adds 1.")
    start = models.DateTimeField(null=True, help_text="By the phone's clock, as is the end.")
    end = models.DateTimeField(null=True)
    # Each is what to add to the phone's time to get the recording's.
    found_offset_s = models.FloatField(null=True)
    typed_offset_s = models.FloatField(null=True)
    offset_s = models.FloatField(default=0, help_text="The one that its labels have.")
    clock = models.CharField(max_length=10, choices=Clock, blank=True, help_text="Its source.")
    corrected_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        began = self.start and self.start.astimezone(self.home.zone)
        return f"Walk in {self.home}" + (f", {began.day} {began:%b %Y, %H:%M}" if began else "")

    @property
    def setup(self) -> Setup:
        return self.home.setup_at(self.start or timezone.now())

    @property
    def period(self) -> tuple[datetime, datetime] | None:
        """When it was, by the recording's clock. None of this time counts for any resident."""
        if not self.start or not self.end:
            return None
        offset = timedelta(seconds=self.offset_s)
        return self.start + offset - _MARGIN, self.end + offset + _MARGIN

    @property
    def searched(self) -> tuple[datetime, datetime]:
        """When it may have been, if the clocks differ."""
        assert self.start and self.end
        offset = timedelta(seconds=self.typed_offset_s or 0)
        reach = timedelta(seconds=FURTHEST_OFFSET_S)
        return self.start + offset - reach, self.end + offset + reach

    def borrowed(self) -> list[Assignment]:
        """Return the assignments that had one of its bands on someone in another home."""
        start, end = self.period or (timezone.now(),) * 2
        others = Assignment.objects.filter(
            models.Q(end=None) | models.Q(end__gt=start),
            participant__study=self.home.study_id,
            start__lte=end,
        ).exclude(participant__home=self.home)
        return [one for one in others if find_name(one.wearable, self.wearables)]

    def nearby(self) -> SegmentQuerySet:
        """Return what was recorded around then, by any band that may have been in the home."""
        unowned = Segment.objects.filter(
            models.Q(upload__home=None) | models.Q(upload__home=self.home),
            participant=None,
            upload__study=self.home.study_id,
            upload__state=Upload.State.STORED,
        )
        residents = Segment.objects.filter(participant__home=self.home)
        return (unowned | residents).overlapping(*self.searched)

    def is_recorded(self) -> bool:
        heard = self.segments().filter(has_strengths=True)
        return bool(self.period and heard.overlapping(*self.period).exists())

    def segments(self) -> SegmentQuerySet:
        """Return its bands' recordings. While it is not known whose those are, there are none."""
        return Segment.objects.none() if self.has_namesake_bands() else self._named()

    def has_namesake_bands(self) -> bool:
        """Tell whether two bands that may have been worn for it recorded at once under one name."""
        return any(
            fold(one.wearable) == fold(other.wearable)
            and max(one.start, other.start) < min(one.end, other.end)
            and _are_two_bands(one, other)
            for one, other in combinations(self._named() if self.start else [], 2)
        )

    def _named(self) -> SegmentQuerySet:
        nearby = self.nearby()
        if self.lender_id or self.on_spare_band:
            nearby = nearby.filter(participant=self.lender_id)
        names = set(nearby.values_list("wearable", flat=True))
        return nearby.filter(wearable__in=[n for n in names if find_name(n, self.wearables)])


def _are_two_bands(one: Segment, other: Segment) -> bool:
    """A participant's files are checked against each other as they come, but nobody's are not."""
    if one.participant_id or other.participant_id:
        return one.participant_id != other.participant_id
    return one.contradicts(other, lambda checksum: Recording.from_bytes(storage.read(checksum)))
