"""A person's signals on the 5 Hz grid: what every localiser takes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from localisation.compiled import compiled
from localisation.home import find_name
from localisation.recording import Recording, Samples
from localisation.steps import STEP_MS, bridge, runs, steps_in

MAX_GAP_S = 5.0  # packets lost for this long do not end a visit

MEAN, DEVIATION, MINIMUM, MAXIMUM = range(4)
_STEPS_AT_ONCE = steps_in(3600)  # an hour of samples fits in the cache


@dataclass(frozen=True)
class SignalGrid:
    """Consecutive steps of one person's wearables. What was not heard or measured is NaN."""

    start: int  # the first step, counted from the epoch
    wearables: tuple[str, ...]
    gateways: tuple[str, ...]
    rssi_dbm: np.ndarray  # step, wearable, gateway
    acceleration_g: np.ndarray  # step, wearable, (MEAN, DEVIATION, MINIMUM, MAXIMUM), axis
    has_row: np.ndarray  # step, wearable: some file says something of it, if only "not heard"

    def __len__(self) -> int:
        return len(self.rssi_dbm)

    @property
    def stop(self) -> int:
        return self.start + len(self)

    @cached_property
    def strongest_dbm(self) -> np.ndarray:
        """For each step and gateway, the stronger of the wearables."""
        silence = np.full((len(self), len(self.gateways)), np.nan, np.float32)
        return reduce(np.fmax, self.rssi_dbm.swapaxes(0, 1), silence)  # far quicker than an axis

    @cached_property
    def heard(self) -> np.ndarray:
        """The steps in which some gateway hears some wearable, lost packets aside."""
        return bridge(~np.isnan(self.strongest_dbm).all(axis=1), steps_in(MAX_GAP_S))

    @property
    def recorded(self) -> np.ndarray:
        """The steps that some file covers, lost packets aside."""
        return bridge(np.any(self.has_row, axis=1), steps_in(MAX_GAP_S))

    def between(self, start: int, stop: int) -> Self:
        """Return the part that lies between two steps."""
        first = min(max(start, self.start), self.stop)
        part = slice(first - self.start, max(stop, first) - self.start)
        return replace(
            self,
            start=first,
            rssi_dbm=self.rssi_dbm[part],
            acceleration_g=self.acceleration_g[part],
            has_row=self.has_row[part],
        )

    def without(self, hidden: np.ndarray) -> Self:
        """Return the grid with no signals where `hidden` (step, wearable) is true."""
        if not hidden.any():
            return self
        rssi_dbm, acceleration_g = self.rssi_dbm.copy(), self.acceleration_g.copy()
        rssi_dbm[hidden] = acceleration_g[hidden] = np.nan
        return replace(self, rssi_dbm=rssi_dbm, acceleration_g=acceleration_g)


def build_grid(
    recordings: Iterable[Recording], gateways: Sequence[str], start: int, stop: int
) -> SignalGrid:
    """Put one person's recordings on the steps from `start` to `stop`.

    The grid is the same however the recordings are cut, ordered or repeated. Gateways that are
    not asked for are left out.
    """
    by_wearable = defaultdict(list)
    for recording in recordings:
        by_wearable[recording.wearable].append(recording)
    wearables = tuple(sorted(by_wearable))
    shape = (stop - start, len(wearables))
    grid = SignalGrid(
        start,
        wearables,
        tuple(gateways),
        np.full((*shape, len(gateways)), np.nan, np.float32),
        np.full((*shape, 4, 3), np.nan, np.float32),
        np.zeros(shape, bool),
    )
    for wrist, wearable in enumerate(wearables):
        for first in range(start, stop, _STEPS_AT_ONCE):
            part = grid.between(first, first + _STEPS_AT_ONCE)
            parts = [one.around(part.start, part.stop) for one in by_wearable[wearable]]
            _fill(part, wrist, Recording.join(parts))
    _pair_up(grid, [by_wearable[wearable] for wearable in wearables])
    return grid


def _pair_up(grid: SignalGrid, recordings: Sequence[Sequence[Recording]]) -> None:
    """Lend acceleration that came alone to strengths that did: files may name one band apart."""
    heard = np.array([any(len(one.strengths.steps) for one in all_) for all_ in recordings], bool)
    felt = np.array([any(len(one.samples.g) for one in all_) for all_ in recordings], bool)
    if (felt & ~heard).sum() == 1:
        grid.acceleration_g[:, heard & ~felt] = grid.acceleration_g[:, felt & ~heard]


def _fill(grid: SignalGrid, wrist: int, recording: Recording) -> None:
    strengths, samples = recording.strengths, recording.samples
    rows = strengths.steps - grid.start
    grid.has_row[rows, wrist] = True
    for column, name in enumerate(strengths.gateways):
        if gateway := find_name(name, grid.gateways):
            grid.rssi_dbm[rows, wrist, grid.gateways.index(gateway)] = strengths.dbm[:, column]

    first = np.searchsorted(samples.time_ms, grid.start * STEP_MS)
    steps, summary = _summarise(samples.take(slice(first, None)))
    grid.has_row[steps - grid.start, wrist] = True
    grid.acceleration_g[steps - grid.start, wrist] = summary


def _summarise(samples: Samples) -> tuple[np.ndarray, np.ndarray]:
    """Return the steps that have samples, and the mean, deviation and extremes of each."""
    steps = samples.time_ms // STEP_MS
    starts, stops = runs(steps)
    summary = np.empty((len(starts), 4, 3), np.float32)
    for axis in range(3):
        summary[:, MEAN, axis] = np.add.reduceat(samples.g[:, axis], starts) / (stops - starts)
    _add_spread(summary, samples.g, starts, stops)
    return steps[starts], summary


@compiled
def _add_spread(summary: np.ndarray, g: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> None:
    for step in range(len(starts)):
        for axis in range(3):
            squares, low, high = 0.0, np.inf, -np.inf
            for sample in range(starts[step], stops[step]):
                value = g[sample, axis]
                squares += (value - summary[step, MEAN, axis]) ** 2
                low, high = min(low, value), max(high, value)
            summary[step, DEVIATION, axis] = (squares / (stops[step] - starts[step])) ** 0.5
            summary[step, MINIMUM, axis], summary[step, MAXIMUM, axis] = low, high
