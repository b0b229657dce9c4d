"""For each step of a day, whether the person could be observed, and if not, why."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from localisation.grid import MAX_GAP_S, MEAN, SignalGrid
from localisation.steps import bridge, runs, steps_in, times_of
from localisation.track import UNKNOWN, RoomTrack

CAUSES = ("", "not recorded", "not worn", "not heard", "room unclear", "in an unfamiliar place")
OBSERVED, NOT_RECORDED, NOT_WORN, NOT_HEARD, UNCLEAR, UNFAMILIAR = range(len(CAUSES))


@dataclass(frozen=True)
class Coverage:
    start: int
    cause: np.ndarray  # an index into CAUSES
    wear_shown: np.ndarray  # acceleration shows that a band was on
    carried_by: dict[str, np.ndarray]  # for each wearable, whether it was worn and heard

    @classmethod
    def of(
        cls, grid: SignalGrid, worn: SignalGrid, still: np.ndarray, start: int, stop: int
    ) -> Self:
        """`worn` is `grid` without the steps in which a wearable lay `still`."""
        measured = np.any(~np.isnan(worn.acceleration_g[:, :, MEAN, 0]), axis=1)
        measured = bridge(measured, steps_in(MAX_GAP_S))
        on_grid = np.select(
            [worn.heard, ~grid.recorded, still.any(axis=1) & ~measured],
            [OBSERVED, NOT_RECORDED, NOT_WORN],
            NOT_HEARD,
        )
        first, last = max(start, grid.start), min(stop, grid.stop)

        def in_the_day(values: np.ndarray, otherwise: int = 0) -> np.ndarray:
            part = values[first - grid.start : last - grid.start]
            return np.pad(part, (first - start, stop - last), constant_values=otherwise)

        heard, ever = (~np.isnan(one.rssi_dbm).all(axis=2) for one in (worn, grid))
        carried_by = {
            name: in_the_day(bridge(heard[:, wrist], steps_in(MAX_GAP_S)))
            for wrist, name in enumerate(grid.wearables)
            if ever[:, wrist].any()
        }
        return cls(start, in_the_day(on_grid, NOT_RECORDED), in_the_day(measured), carried_by)

    def without(self, track: RoomTrack, cause: int) -> Self:
        """Leave out the steps that count as observed, but that this track gives no room."""
        lost = (self.cause == OBSERVED) & (track.between(self.start, self.stop).room == UNKNOWN)
        return replace(self, cause=np.where(lost, cause, self.cause))

    @property
    def stop(self) -> int:
        return self.start + len(self.cause)

    def gaps(self) -> pd.DataFrame:
        starts, stops = runs(self.cause)
        gap = self.cause[starts] != OBSERVED
        return pd.DataFrame(
            {
                "start": times_of(self.start + starts[gap]),
                "end": times_of(self.start + stops[gap]),
                "cause": np.array(CAUSES)[self.cause[starts[gap]]],
            }
        )
