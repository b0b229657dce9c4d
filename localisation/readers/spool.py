"""Sorts the rows of a file into segments on disk, so that memory does not follow its length."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import IO

import numpy as np
import pandas as pd

from localisation.errors import InputError
from localisation.readers.layouts import Rows
from localisation.recording import MAX_ACCELERATION_G, Recording, Samples, Strengths
from localisation.steps import runs

SEGMENT_MS = 6 * 3_600_000
MAX_SEGMENTS = 20_000
_STRAY_SEGMENTS = 366 * 86_400_000 // SEGMENT_MS
_UNITS_IN_G = {"g": 1.0, "m/s²": 9.80665, "mg": 1000.0}

Index = slice | np.ndarray
Key = tuple[int, int]  # the wearable's code, and the segment's number since the epoch


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.rows: Counter[Key] = Counter()
        self.heard: set[int] = set()  # the codes of the gateways that heard anything
        self._offsets: dict[Key, list[int]] = defaultdict(list)
        self._gravity: dict[int, list[np.ndarray]] = defaultdict(list)

    def add(
        self,
        rows: Rows,
        keep: np.ndarray,
        time_ms: np.ndarray,
        wearable: np.ndarray,
        names: list[str],
    ) -> None:
        """Write the rows that `keep` marks. `names` are the gateways' names so far."""
        groups = _groups(np.where(keep, time_ms // SEGMENT_MS * 256 + wearable, -1))
        if len(groups) + len(self.rows) > MAX_SEGMENTS:
            raise InputError("has times scattered over more days than a recording can cover")
        for packed, index in groups.items():
            if packed >= 0:
                key = (int(packed % 256), int(packed // 256))
                strengths = _strengths(rows, index, time_ms[index], names)
                self._write(key, strengths, _samples(rows, index, time_ms[index]))
                self.rows[key] += len(time_ms[index])

    def drop_strays(self) -> int:
        """Forget segments over a year from the middle row, and return how many rows they had."""
        in_order = sorted(self.rows, key=lambda key: key[1])
        counted = np.cumsum([self.rows[key] for key in in_order])
        _, middle = in_order[np.searchsorted(counted, counted[-1] / 2)]
        strays = [key for key in in_order if abs(key[1] - middle) > _STRAY_SEGMENTS]
        return sum(self.rows.pop(key) for key in strays)

    def unit(self, wearable: int) -> str | None:
        """Tell the unit of acceleration from gravity, which a wrist feels nearly all the time."""
        magnitudes = np.concatenate([np.empty(0), *self._gravity[wearable]])
        if not len(magnitudes):
            return None
        gravity = float(np.median(magnitudes))
        for unit, size in _UNITS_IN_G.items():
            if 0.6 < gravity / size < 1.6:
                return unit
        raise InputError(
            f"has acceleration of typical size {gravity:.3g}, which is not gravity in g, m/s² or mg"
        )

    def segments(self, wearable: int, name: str, gateways: Collection[str]) -> Iterator[Recording]:
        """Yield one wearable's recording, a few hours at a time, in order and in g."""
        scale = np.float32(_UNITS_IN_G[self.unit(wearable) or "g"])
        for key in sorted(key for key in self.rows if key[0] == wearable):
            whole = Recording.join([self._read(at, name, gateways) for at in self._offsets[key]])
            g = np.clip(whole.samples.g / scale, -MAX_ACCELERATION_G, MAX_ACCELERATION_G)
            if len(g) or len(whole.strengths.steps):
                yield replace(whole, samples=replace(whole.samples, g=g))

    def _write(self, key: Key, strengths: Strengths, samples: Samples) -> None:
        self.heard.update(np.flatnonzero(~np.isnan(strengths.dbm).all(axis=0)).tolist())
        magnitudes = np.linalg.norm(samples.g[::256].astype(float), axis=1)
        self._gravity[key[0]].append(magnitudes.astype(np.float32))
        self._offsets[key].append(self.file.tell())
        for array in (strengths.steps, strengths.dbm, samples.time_ms, samples.g, samples.serial):
            np.save(self.file, array)

    def _read(self, offset: int, wearable: str, gateways: Collection[str]) -> Recording:
        self.file.seek(offset)
        steps, dbm, time_ms, g, serial = (np.load(self.file) for _ in range(5))
        strengths = Strengths(tuple(gateways)[: dbm.shape[1]], steps, dbm)
        return Recording(wearable, strengths, Samples(time_ms, g, serial))


def _groups(keys: np.ndarray) -> dict[int, Index]:
    """Return the rows of each key: as slices, which copy nothing, if they come in order."""
    starts, stops = runs(keys)
    if (np.diff(keys[starts]) > 0).all():
        return dict(zip(keys[starts], map(slice, starts, stops, strict=True), strict=True))
    return pd.Series(keys).groupby(keys).indices


def _strengths(rows: Rows, index: Index, time_ms: np.ndarray, names: list[str]) -> Strengths:
    if rows.dbm is None or rows.gateway is None:
        return Strengths()
    readings = np.repeat(time_ms, rows.dbm.shape[1])
    gateway, dbm = rows.gateway[index].ravel(), rows.dbm[index].ravel()
    return Strengths.from_readings(names, readings, gateway, dbm)


def _samples(rows: Rows, index: Index, time_ms: np.ndarray) -> Samples:
    if rows.acceleration is None:
        return Samples()
    times = (time_ms[:, None] + rows.sample_offsets_ms).ravel()
    serial = np.empty(0, np.int64) if rows.serial is None else rows.serial[index].ravel()
    samples = Samples(times, rows.acceleration[index].reshape(-1, 3), serial)
    missing = np.isnan(samples.g)
    return samples.take(~missing.any(axis=1)) if missing.any() else samples
