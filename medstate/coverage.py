"""For each step of a day, whether the person could be observed, and if not, why."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from localisation.grid import MAX_GAP_S, MEAN, SignalGrid
from localisation.steps import bridge, runs, steps_in, times_of
from localisation.track import UNKNOWN, RoomTrack

CAUSES = ("", "not recorded", "not worn", "not heard", "room unclear")
OBSERVED, NOT_RECORDED, NOT_WORN, NOT_HEARD, UNCLEAR = range(len(CAUSES))


@dataclass(frozen=True)
class Coverage:
    start: int
    cause: np.ndarray  # an index into CAUSES
    wear_shown: np.ndarray  # acceleration shows that a band was on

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
        cause, wear_shown = np.full(stop - start, NOT_RECORDED), np.zeros(stop - start, bool)
        first, last = max(start, grid.start), min(stop, grid.stop)
        source, target = (
            slice(first - grid.start, last - grid.start),
            slice(first - start, last - start),
        )
        cause[target], wear_shown[target] = on_grid[source], measured[source]
        return cls(start, cause, wear_shown)

    def located(self, track: RoomTrack) -> Self:
        """Leave out the steps that were heard, but that the day's track gives no room."""
        unclear = (self.cause == OBSERVED) & (track.room == UNKNOWN)
        return replace(self, cause=np.where(unclear, UNCLEAR, self.cause))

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
