"""What a recording covers and which gateways heard it, for someone who checks an upload."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from localisation.recording import Recording
from localisation.steps import STEP_MS, merged, runs, steps_in

_SECOND = steps_in(1)
_MOST_BINS = 96
_BIN_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440)
_ROWS, _MOVEMENT = " rows", " movement"  # no gateway's name starts with a space


@dataclass(frozen=True)
class Survey:
    """One wearable's recording. Each list has the seconds with data in each bin of time."""

    start_ms: int
    end_ms: int
    first_bin_ms: int
    bin_s: int
    recorded_s: list[int]
    acceleration_s: list[int]
    heard_s: dict[str, list[int]]  # by gateway

    @classmethod
    def of(cls, minutes: Sequence[pd.DataFrame], start: int, stop: int) -> Self:
        """Join what `each_minute` gave for the parts of a recording between two steps."""
        table = pd.concat(minutes).fillna(0)
        first, last = table.index.min(), table.index.max()
        size = next((n for n in _BIN_MINUTES if (last - first) / n < _MOST_BINS), 7 * 1440)
        bins = table.groupby(table.index // size).sum()
        bins = bins.reindex(range(first // size, last // size + 1), fill_value=0).astype(int)
        return cls(
            start * STEP_MS,
            stop * STEP_MS,
            int(bins.index[0]) * size * 60_000,
            size * 60,
            bins.pop(_ROWS).tolist(),
            bins.pop(_MOVEMENT).tolist(),
            {name: bins[name].tolist() for name in bins if bins[name].any()},
        )

    @property
    def coverage(self) -> float:
        """The share of the time from the first row to the last that has rows."""
        return min(1.0, 1000 * sum(self.recorded_s) / (self.end_ms - self.start_ms))


def each_minute(recording: Recording) -> pd.DataFrame:
    """Count, for each minute since the epoch, the seconds with any row and with each signal."""
    strengths, felt = recording.strengths, recording.samples.time_ms // 1000
    listened, felt = strengths.steps // _SECOND, felt[runs(felt)[0]]
    first = recording.span[0] // _SECOND // 60
    size = (recording.span[1] - 1) // _SECOND // 60 - first + 1

    def count(seconds: np.ndarray) -> np.ndarray:
        return np.bincount(seconds[runs(seconds)[0]] // 60 - first, minlength=size)

    heard = ~np.isnan(strengths.dbm.T)
    columns = {name: count(listened[heard[i]]) for i, name in enumerate(strengths.gateways)}
    either = np.sort(np.concatenate([listened[runs(listened)[0]], felt]))
    columns |= {_ROWS: count(either), _MOVEMENT: count(felt)}
    return pd.DataFrame(columns, range(first, first + size))


def stretches(recording: Recording, longest_gap_s: float) -> list[tuple[int, int]]:
    """Return the steps from and to which a recording runs with no longer gap than this."""
    spans: list[tuple[int, int]] = []
    for steps in (recording.strengths.steps, recording.samples.time_ms // STEP_MS):
        if len(steps):
            gaps = np.flatnonzero(np.diff(steps) > steps_in(longest_gap_s))
            spans += zip(
                steps[[0, *gaps + 1]].tolist(), (steps[[*gaps, -1]] + 1).tolist(), strict=True
            )
    return merged(spans, steps_in(longest_gap_s))
