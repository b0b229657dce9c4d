"""The stage that finds the offset of a walk's clock, and turns its taps into labels."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet

from clinic import queries
from clinic.models import Job, Labels, Walk
from clinic.pipeline import marking
from clinic.pipeline.stage import Stage
from clinic.services import labels, walks
from localisation import intervals
from localisation.grid import build_grid
from localisation.steps import step_at
from localisation.track import label_steps, labelled_track
from localisation.walk import CLOCKS_AGREE_S, clock_offset_s, stays_of

_SAME_VISIT = timedelta(hours=12)
_UNCONFIRMED = Labels.Origin.UNCONFIRMED


class WalkStage(Stage[float | None]):
    """Its result is the offset of the clocks, if the signals show it.

    A walk that was discarded or abandoned needs that too, to be kept out of the residents' days.
    """

    version = 1

    def __init__(self, job: Job) -> None:
        assert job.walk
        self.walk = walk = job.walk
        self.home, self.stays = walk.setup.describe(), stays_of(walk.taps)
        self.signals = queries.signals_in(walk.segments(), *walk.searched) if walk.start else []
        self.visit = _same_visit(walk)
        known = self.visit.filter(clock__in=[Walk.Clock.TYPED, Walk.Clock.SIGNALS])
        self.others_offset_s = known.values_list("offset_s", flat=True).order_by("start").last()

    def inputs(self) -> dict[str, Any]:
        return {
            "walk": [self.walk.state, self.stays, self.walk.typed_offset_s, self.others_offset_s],
            "home": [self.home.rooms, self.home.gateways],
            "signals": self.signals,
        }

    def compute(self) -> float | None:
        if not self.signals or not self.stays:
            return None
        recordings = queries.load_recordings(self.signals)
        grid = build_grid(recordings, self.home.gateways, *map(step_at, self.walk.searched))
        table = intervals.table_of(self.stays)
        starts, stops = label_steps(table)
        return clock_offset_s(grid, labelled_track(table, self.home, starts.min(), stops.max()))

    def store(self, result: float | None) -> str:
        with walks.changing(self.walk) as walk:
            before_s, walk.found_offset_s = walk.offset_s, result
            walk.clock, walk.offset_s = self._clock(walk)
            if walk.state == Walk.State.FINISHED and self.stays:
                self._label(walk, round(1000 * (walk.offset_s - before_s)))
        if walk.clock in (Walk.Clock.TYPED, Walk.Clock.SIGNALS):
            for other in self.visit.filter(clock__in=["", Walk.Clock.OTHER_WALK]):
                marking.mark_walk(other)
        marking.mark_candidates(walk.home, only_assessed=walk.state != Walk.State.FINISHED)
        return ""

    def _clock(self, walk: Walk) -> tuple[str, float]:
        if walk.typed_offset_s is not None:
            return Walk.Clock.TYPED, walk.typed_offset_s
        if (found_s := walk.found_offset_s) is not None:
            near = (one for one in (walk.offset_s, 0) if abs(found_s - one) <= CLOCKS_AGREE_S)
            return Walk.Clock.SIGNALS, next(near, found_s)
        if self.others_offset_s is not None:
            return Walk.Clock.OTHER_WALK, self.others_offset_s
        # A recording that is retracted does not unsay what it showed of the clocks.
        shown = walk.clock == Walk.Clock.SIGNALS and not self.signals
        return (walk.clock, walk.offset_s) if shown else ("", 0)

    def _label(self, walk: Walk, moved_ms: int) -> None:
        """Finishing approves them, unless that takes a second person or the clock is unsure."""
        trusted = bool(walk.clock) and not walk.home.study.needs_second_person
        if label_set := walk.label_sets.filter(name=Walk.TAPS).first():
            last = label_set.standing() or label_set.latest()
            waited = last.origin == _UNCONFIRMED and last.status == Labels.Status.SUBMITTED
            if not moved_ms and not (waited and walk.clock):
                return
            trusted &= waited or last.status == Labels.Status.APPROVED
            rows = intervals.shifted(last.intervals, moved_ms)
            author = walk.corrected_by or walk.author
            change = f"Set to a clock offset of {walk.offset_s:+g} s"
        elif walk.is_recorded():
            rows = intervals.shifted(self.stays, round(1000 * walk.offset_s))
            label_set = labels.new_set(walk, Walk.TAPS, rows[0][0])
            author, change = walk.author, "Tapped on a phone"
        else:
            return
        if walk.clock:
            approval = "Approved by finishing the walk" * trusted
            labels.add_version(label_set, rows, author, change, approval=approval)
        else:
            labels.add_version(label_set, rows, author, _UNCONFIRMED.label, origin=_UNCONFIRMED)


def _same_visit(walk: Walk) -> QuerySet[Walk]:
    if not walk.start:
        return Walk.objects.none()
    around = walk.start - _SAME_VISIT, walk.start + _SAME_VISIT
    return walk.home.walks.filter(author=walk.author_id, start__range=around).exclude(pk=walk.pk)
