"""One set of days against another, with an interval."""

from dataclasses import dataclass
from math import ceil, floor
from typing import Self

import numpy as np
import pandas as pd
lazy from scipy.special import stdtrit

MIN_DAYS = 3  # for an interval, and nothing is said without one


@dataclass(frozen=True)
class Effect:
    """A difference in percent, with its 95% interval."""

    percent: float
    low: float
    high: float

    @classmethod
    def of(cls, log_ratio: float, margin: float) -> Self:
        return cls(*(100 * np.expm1(log_ratio + np.array([0, -margin, margin]))).tolist())

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0

    @property
    def interval(self) -> str:
        return interval_text(self.low, self.high)

    def worded(self, more: str, less: str) -> str:
        return f"{abs(self.percent):.0f}% {more if self.percent > 0 else less}"


def interval_text(low: float, high: float) -> str:
    """Round outwards, so that an interval never looks narrower than it is."""
    return f"{floor(low):+}% to {ceil(high):+}%"


def compare(days: pd.DataFrame, reference: pd.DataFrame, measure: str) -> Effect | None:
    """Compare the columns `measure` and `measure`_variance, as `medstate.daily` gives them.

    Days count as independent. None means that either side has too few.
    """
    sides = [level(side, measure) for side in (days, reference)]
    if sides[0] is None or sides[1] is None:
        return None
    mean, variance, count = np.array(sides).T
    return Effect.of(mean[0] - mean[1], stdtrit(count.sum() - 2, 0.975) * np.sqrt(variance.sum()))


def usual_range(values: np.ndarray) -> tuple[float, float]:
    """Return where 95 in 100 further days like these would lie. Few days give a wide range."""
    values = values[np.isfinite(values)]
    if len(values) < MIN_DAYS:
        return np.nan, np.nan
    margin = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) * np.sqrt(1 + 1 / len(values))
    return values.mean() - margin, values.mean() + margin


def level(days: pd.DataFrame, measure: str) -> tuple[float, float, int] | None:
    """Return the weighted mean, its variance, and the number of days."""
    values, variances = days[measure], days[f"{measure}_variance"]
    known = values.notna().to_numpy()
    value, weight = values.to_numpy(float)[known], 1 / variances.to_numpy(float)[known]
    if len(value) < MIN_DAYS:
        return None
    mean = np.average(value, weights=weight)
    # Days that differ more than the baseline's did widen the interval. Calm ones never narrow it.
    unrest = max(1, weight @ (value - mean) ** 2 / (len(value) - 1))
    return mean, unrest / weight.sum(), len(value)
