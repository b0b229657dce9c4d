"""What one wearable sent, in a form that can be cut and joined without changing it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from localisation import bundle
from localisation.home import fold
from localisation.steps import STEP_MS, runs

MAX_ACCELERATION_G = 32  # what 16 bits hold in mg; wrist sensors stop at 16 g or less
_SAME_WEARABLE_G = 0.1  # two wrists seldom point the same way to within six degrees
_SAME_WEARABLE_DB = 1
_SAME_PACKET_MS = 2000  # gateways stamp one packet this close together; its number may recur later


@dataclass(frozen=True)
class Strengths:
    """The strongest reading of each gateway in each step that has a row. NaN is not heard.

    The strongest, unlike the mean, is the same however often a row is repeated.
    """

    gateways: tuple[str, ...] = ()
    steps: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    dbm: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))

    @classmethod
    def from_readings(
        cls, gateways: Sequence[str], time_ms: np.ndarray, gateway: np.ndarray, dbm: np.ndarray
    ) -> Self:
        """Reduce readings, each with its gateway's index, to one for each step and gateway."""
        step = time_ms // STEP_MS
        starts, stops = runs(step)  # a step's readings tend to come together, and count once here
        row, steps = pd.factorize(step[starts], sort=True)
        row = np.repeat(row, stops - starts)
        strongest = np.full(len(steps) * len(gateways), np.nan, np.float32)
        np.fmax.at(strongest, row * len(gateways) + gateway, dbm)
        return cls(tuple(gateways), steps, strongest.reshape(len(steps), len(gateways)))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        parts = [part for part in parts if len(part.steps)]
        if not parts:
            return cls()
        names = {fold(name): name for part in parts for name in part.gateways}
        columns = sorted(names)
        all_steps = np.sort(np.concatenate([part.steps for part in parts]))
        steps = all_steps[np.diff(all_steps, prepend=all_steps[:1] - 1) > 0]
        dbm = np.full((len(steps), len(columns)), np.nan, np.float32)
        for part in parts:
            rows = np.searchsorted(steps, part.steps)
            block = dbm[rows]
            at = [columns.index(fold(name)) for name in part.gateways]
            block[:, at] = np.fmax(block[:, at], part.dbm)
            dbm[rows] = block
        return cls(tuple(names[column] for column in columns), steps, dbm)

    def contradicts(self, other: Self) -> bool:
        """Tell whether the two, where they overlap, cannot have come from one wearable."""
        mine, theirs = (
            pd.DataFrame(s.dbm, s.steps, [fold(name) for name in s.gateways]) for s in (self, other)
        )
        apart_db = (mine - theirs).abs().to_numpy(float)
        apart_db = apart_db[~np.isnan(apart_db)]
        return len(apart_db) >= 100 and bool(np.median(apart_db) > _SAME_WEARABLE_DB)


@dataclass(frozen=True)
class Samples:
    """Acceleration, sample by sample. A step's mean can only be taken once all files are joined."""

    time_ms: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    g: np.ndarray = field(default_factory=lambda: np.empty((0, 3), np.float32))
    serial: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))  # only in packets

    def take(self, index: np.ndarray | slice) -> Self:
        serial = self.serial[index] if len(self.serial) else self.serial
        return type(self)(self.time_ms[index], self.g[index], serial)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Return each sample once, in order of time."""
        parts = sorted(parts, key=lambda part: part.time_ms[:1].tolist())
        joined = cls(
            np.concatenate([part.time_ms for part in parts]),
            np.concatenate([part.g for part in parts]),
        )
        if any(len(part.serial) for part in parts):
            serials = [p.serial if len(p.serial) else np.full(len(p.time_ms), -1) for p in parts]
            joined = replace(joined, serial=np.concatenate(serials))._without_echoes()
        if (np.diff(joined.time_ms) > 0).all():
            return joined
        joined = joined.take(np.lexsort((*joined.g.T, joined.time_ms)))
        differs = (np.diff(joined.time_ms) > 0) | np.diff(joined.g, axis=0).any(axis=1)
        return joined.take(np.concatenate([[True], differs]))

    def contradicts(self, other: Self) -> bool:
        """Tell whether the two, where they overlap, cannot have come from one wearable."""
        mine, theirs = (pd.DataFrame(s.g).groupby(s.time_ms // 1000).mean() for s in (self, other))
        apart_g = np.linalg.norm((mine - theirs).dropna(), axis=1)
        return len(apart_g) >= 60 and bool(np.median(apart_g) > _SAME_WEARABLE_G)

    def _without_echoes(self) -> Self:
        """Keep the first report of each numbered sample: every gateway in range repeats it."""
        ordered = self.take(np.lexsort((self.time_ms, self.serial)))
        echo = (np.diff(ordered.serial) == 0) & (np.diff(ordered.time_ms) < _SAME_PACKET_MS)
        return ordered.take(~np.concatenate([[False], echo & (ordered.serial[1:] >= 0)]))


@dataclass(frozen=True)
class Recording:
    """The signal strength and acceleration of one wearable, in order. Either may be empty."""

    wearable: str
    strengths: Strengths = field(default_factory=Strengths)
    samples: Samples = field(default_factory=Samples)

    @property
    def span(self) -> tuple[int, int]:
        """The first step with data, and the one after the last."""
        steps, times = self.strengths.steps, self.samples.time_ms
        ends = [*steps[:1], *steps[-1:], *times[:1] // STEP_MS, *times[-1:] // STEP_MS]
        return int(min(ends)), int(max(ends)) + 1

    def between(self, start: int, stop: int, lead_ms: int = 0) -> Self:
        """Return the steps from `start` to `stop`, and any samples just before them."""
        strengths, time_ms = self.strengths, self.samples.time_ms
        rows = slice(*np.searchsorted(strengths.steps, [start, stop]))
        edges_ms = [start * STEP_MS - lead_ms, stop * STEP_MS]
        return type(self)(
            self.wearable,
            Strengths(strengths.gateways, strengths.steps[rows], strengths.dbm[rows]),
            self.samples.take(slice(*np.searchsorted(time_ms, edges_ms))),
        )

    def around(self, start: int, stop: int) -> Self:
        """Return the steps from `start` to `stop`, with the samples that they may be echoes of."""
        return self.between(start, stop, _SAME_PACKET_MS)

    def contradicts(self, other: Self) -> bool:
        return self.samples.contradicts(other.samples) or self.strengths.contradicts(
            other.strengths
        )

    @property
    def is_empty(self) -> bool:
        return not len(self.strengths.steps) and not len(self.samples.time_ms)

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        """Join parts of one wearable's recording, in any order. What they share counts once."""
        return cls(
            parts[0].wearable,
            Strengths.join([part.strengths for part in parts]),
            Samples.join([part.samples for part in parts]),
        )

    def to_bytes(self) -> bytes:
        """Store the recording in whole dBm and mg, which is as fine as wearables measure."""
        counters = {
            "steps": self.strengths.steps,
            "time_ms": self.samples.time_ms,
            "serial": self.samples.serial,
        }
        return bundle.pack(
            {
                "wearable": self.wearable,
                "gateways": self.strengths.gateways,
                "first": {name: values[:1].tolist() for name, values in counters.items()},
            },
            {
                "dbm": np.rint(np.fmin(self.strengths.dbm, 0)).astype(np.int8),  # 0 is not heard
                "mg": np.rint(self.samples.g * 1000).astype(np.int16),
                **{name: _narrowed(np.diff(values)) for name, values in counters.items()},
            },
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        description, arrays = bundle.unpack(data)
        steps, time_ms, serial = (
            np.concatenate([np.array(description["first"][name], np.int64), arrays[name]]).cumsum()
            for name in ("steps", "time_ms", "serial")
        )
        dbm = np.where(arrays["dbm"] == 0, np.float32(np.nan), arrays["dbm"])
        return cls(
            description["wearable"],
            Strengths(tuple(description["gateways"]), steps, dbm),
            Samples(time_ms, arrays["mg"] / np.float32(1000), serial),
        )


def _narrowed(integers: np.ndarray) -> np.ndarray:
    return integers.astype(np.min_scalar_type(-int(np.abs(integers).max(initial=0)) - 1))
