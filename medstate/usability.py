"""Whether a span of a day can be used and, if not, why."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from localisation.gateways import GatewayTest, Health
from localisation.steps import STEP_S, runs, step_at, steps_in
from localisation.track import UNKNOWN, RoomTrack
from medstate import coverage as causes
from medstate.coverage import CAUSES, OBSERVED, Coverage

# What is at fault in an unusable window, for the technical alerts.
EXCLUDED, NO_DATA, NOT_WORN, NO_LOCALISER = "excluded", "no data", "not worn", "no localiser"
GATEWAY, DRIFT, BROKEN_UP = "gateway", "drift", "broken up"
_NO_SIGNAL = (causes.NOT_RECORDED, causes.NOT_WORN, causes.NOT_HEARD)
_FAULT_OF = {causes.NOT_WORN: NOT_WORN, causes.UNCLEAR: DRIFT, causes.UNFAMILIAR: DRIFT}
_MOST_UNFAMILIAR = 0.25
_SHORT_STRETCH_S, _MOST_IN_SHORT_STRETCHES = 120, 0.25

Exclusion = tuple[datetime, datetime, str]  # start, end and reason


@dataclass(frozen=True)
class Inspection:
    """All that is known of a day's quality. With no localiser there is no track or gateway test."""

    coverage: Coverage
    track: RoomTrack | None
    gateways: GatewayTest | None
    excluded: Sequence[Exclusion]
    min_usable_share: float

    def window(self, begins: datetime, ends: datetime) -> dict[str, Any]:
        """Describe a span. Its `fault` and `unusable_reason` are empty if it is usable."""
        start, stop = step_at(begins), step_at(ends)
        steps = slice(start - self.coverage.start, stop - self.coverage.start)
        counts = np.bincount(self.coverage.cause[steps], minlength=len(CAUSES))
        health = self.gateways.between(start, stop) if self.gateways else {}
        fault, reason = self._fault(steps, counts, health)
        if why := [
            reason for first, last, reason in self.excluded if first < ends and last > begins
        ]:
            fault, reason = EXCLUDED, f"Excluded: {why[0]}"
        return {
            "start": begins,
            "end": ends,
            "observed_s": _seconds(counts[OBSERVED]),
            "unfamiliar_s": _seconds(counts[causes.UNFAMILIAR]),
            "worn_s": {k: _seconds(v[steps].sum()) for k, v in self.coverage.carried_by.items()},
            "gateways": {name: asdict(one) for name, one in health.items()},
            "room_s": {} if fault else self._time_in_rooms(steps),
            "fault": fault,
            "unusable_reason": reason,
        }

    def _fault(
        self, steps: slice, counts: np.ndarray, health: dict[str, Health]
    ) -> tuple[str, str]:
        enough = max(1, self.min_usable_share * counts.sum())
        missing = _FAULT_OF.get(int(counts[1:].argmax()) + 1, NO_DATA), _what_is_missing(counts)
        heard = counts[[OBSERVED, causes.UNCLEAR, causes.UNFAMILIAR]].sum()
        faults = [f"{name} {one}" for name, one in health.items() if one.is_faulty]
        broken = any(one.is_broken for one in health.values())
        if heard < enough:  # a broken gateway may be why
            return missing[0], missing[1] + f"; gateway {'; '.join(faults)}" * broken
        if self.track is None:
            return NO_LOCALISER, "The home has no localiser yet"
        unshown = 2 * self.coverage.wear_shown[steps].sum() < heard
        if unshown and len(set(np.unique(self.track.room[steps])) - {UNKNOWN}) < 2:
            return NOT_WORN, (
                "Perhaps not worn: no acceleration was recorded, and the room never changed"
            )
        if faults:
            return GATEWAY if broken else DRIFT, f"Gateway {'; '.join(faults)}"
        # A gap cuts a crossing, and cuts slow ones most: the rest would look few and quick.
        starts, stops = runs(np.isin(self.coverage.cause[steps], _NO_SIGNAL))
        lengths = (stops - starts)[~np.isin(self.coverage.cause[steps][starts], _NO_SIGNAL)]
        if lengths[lengths < steps_in(_SHORT_STRETCH_S)].sum() > _MOST_IN_SHORT_STRETCHES * heard:
            return (
                BROKEN_UP,
                f"The signal broke off {len(lengths) - 1} times, too often to time walks",
            )
        # So much of the unfamiliar may be a room that has changed, and the rest is then suspect.
        changed = counts[causes.UNFAMILIAR] > _MOST_UNFAMILIAR * heard
        return missing if changed or counts[OBSERVED] < enough else ("", "")

    def _time_in_rooms(self, steps: slice) -> dict[str, float]:
        assert self.track is not None
        counts = np.bincount(self.track.room[steps] + 1, minlength=len(self.track.rooms) + 1)
        return dict(zip(self.track.rooms, map(_seconds, counts[1:]), strict=True))


def _seconds(steps: int) -> float:
    return round(float(steps) * STEP_S, 1)


def _what_is_missing(counts: np.ndarray) -> str:
    shares = pd.Series(counts / max(1, counts.sum()), CAUSES).drop("").sort_values(ascending=False)
    named = [f"{cause} for {share:.0%}" for cause, share in shares.items() if share >= 0.005]
    return f"{' and '.join(named or shares.index[:1])} of the window".capitalize()
