"""The clock that everything shares: steps of 200 ms since the epoch, in half-open intervals."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

STEP_MS = 200
STEP_S = STEP_MS / 1000


def steps_in(duration_s: float) -> int:
    return round(duration_s / STEP_S)


def step_at(moment: datetime) -> int:
    """Return the step that holds a moment."""
    return round(moment.timestamp() * 1000) // STEP_MS


def time_of(step: int) -> datetime:
    """Return the moment, in UTC, at which a step begins."""
    return times_of(np.array([step]))[0].to_pydatetime()


def times_of(steps: np.ndarray) -> pd.DatetimeIndex:
    return pd.to_datetime(np.asarray(steps, dtype=np.int64) * STEP_MS, unit="ms", utc=True)


def unix_ms(times: pd.Series) -> np.ndarray:
    return times.to_numpy("M8[ms]").astype(np.int64)


def runs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the starts and stops of the runs of equal values."""
    changes = np.flatnonzero(values[1:] != values[:-1]) + 1
    edges = np.concatenate([[0], changes, [len(values)]]) if len(values) else changes
    return edges[:-1], edges[1:]


def true_runs(mask: np.ndarray) -> list[tuple[int, int]]:
    """Return the start and stop of each run of True."""
    starts, stops = runs(mask)
    return list(zip(starts[mask[starts]].tolist(), stops[mask[starts]].tolist(), strict=True))


def merged[T: (int, datetime)](spans: Iterable[tuple[T, T]], gap: Any = None) -> list[tuple[T, T]]:
    """Join spans that overlap, touch, or lie within `gap` of each other."""
    joined: list[tuple[T, T]] = []
    for start, stop in sorted(spans):
        if joined and (start - gap if gap else start) <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(stop, joined[-1][1]))
        else:
            joined.append((start, stop))
    return joined


def outside[T: (int, datetime)](
    start: T, stop: T, holes: Iterable[tuple[T, T]]
) -> list[tuple[T, T]]:
    """Return the parts of a span that lie in none of the holes."""
    parts: list[tuple[T, T]] = []
    for first, last in sorted(holes):
        parts.append((start, min(first, stop)))
        start = max(start, last)
    parts.append((start, stop))
    return [(first, last) for first, last in parts if first < last]


def bridge(mask: np.ndarray, max_gap_steps: int) -> np.ndarray:
    """Return the mask with its short gaps filled. Gaps at either end stay."""
    starts, stops = runs(mask)
    short = (stops - starts <= max_gap_steps) & (starts > 0) & (stops < len(mask))
    return np.repeat(mask[starts] | short, stops - starts)
