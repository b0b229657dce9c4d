"""The stage that turns a finished walk into labels, once its recording is in."""

from typing import Any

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

TAPS = "Taps of the walk"


class WalkStage(Stage[float | None]):
    """Its result is the offset of the clocks, if the signals show it."""

    version = 1

    def __init__(self, job: Job) -> None:
        assert job.walk
        self.walk, self.home = job.walk, job.walk.setup.describe()
        self.stays = stays_of(self.walk.taps)
        self.signals = queries.signals_in(self.walk.segments(), *self.walk.searched)

    def inputs(self) -> dict[str, Any]:
        return {
            "walk": [self.walk.state, self.stays, self.walk.typed_offset_s],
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
        if self.walk.state != Walk.State.FINISHED:
            return ""
        with walks.changing(self.walk) as walk:
            before_s, walk.found_offset_s = walk.offset_s, result
            if walk.typed_offset_s is not None:
                walk.offset_s = walk.typed_offset_s
            elif result is not None and abs(result - before_s) > CLOCKS_AGREE_S:
                walk.offset_s = result if abs(result) > CLOCKS_AGREE_S else 0
            if self.stays and walk.is_recorded():
                self._label(walk, before_s)
            else:
                walk.offset_s = walk.offset_s if not walk.label_sets.exists() else before_s
        marking.mark_candidates(walk.home)
        return ""

    def _label(self, walk: Walk, before_s: float) -> None:
        """Whoever finished the walk has approved its labels, unless that takes a second person."""
        alone = not walk.home.study.needs_second_person
        approval = "Approved by finishing the walk" * alone
        if label_set := walk.label_sets.filter(name=TAPS).first():
            latest = label_set.latest()
            if walk.offset_s != before_s and latest.status in Labels.STANDING:
                rows = intervals.shifted(latest.intervals, round(1000 * (walk.offset_s - before_s)))
                change = f"Moved to a clock offset of {walk.offset_s:+g} s"
                approval *= latest.status == Labels.Status.APPROVED
                labels.add_version(label_set, rows, walk.author, change, approval=approval)
        else:
            rows = intervals.shifted(self.stays, round(1000 * walk.offset_s))
            label_set = labels.new_set(walk, TAPS, rows[0][0])
            labels.add_version(label_set, rows, walk.author, "Tapped on a phone", approval=approval)
