"""How well one day stands for a person, and so how many days of wear are enough.

The ICC is the one-way ICC(1,1), with the usual allowance for unequal numbers of days and its
interval from the F distribution. The days needed follow from the Spearman-Brown formula.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
lazy from scipy.special import fdtri, stdtrit

from medstate.endpoints import DURATION, Endpoint

TARGET = 0.8  # the reliability that is wanted of a period's mean
MIN_PEOPLE = 5
TOO_FEW_PEOPLE = f"It takes {MIN_PEOPLE} people with two valid days"
NO_VARIATION = "The days do not vary"
NO_DIFFERENCE = "People differ no more than their days do, so no number of days is enough"
MAY_BE_ZERO = "The ICC may be zero, so the days needed have no upper limit"


@dataclass(frozen=True)
class Reliability:
    people: int
    days: int
    icc: float | None = None
    icc_low: float | None = None
    icc_high: float | None = None
    days_needed: int | None = None
    days_needed_at_most: int | None = None  # at the lower end of the interval
    day_to_day_percent: float | None = None
    detectable_change_percent: float | None = None
    note: str = ""


def reliability_of(endpoints: Sequence[Endpoint]) -> Reliability:
    """Take one measure in one period, of each person of a group."""
    people = [one.days for one in endpoints if len(one.daily) > 1]
    counts = len(people), sum(map(len, people))
    if len(people) < MIN_PEOPLE:
        return Reliability(*counts, note=TOO_FEW_PEOPLE)
    if not any(np.ptp(days) for days in people):
        return Reliability(*counts, note=NO_VARIATION)
    # A longer hall multiplies durations, and their spread with them.
    in_logs = endpoints[0].measure == DURATION
    icc, low, high = intraclass_correlation([np.log(one) if in_logs else one for one in people])
    spread, freedom = _day_to_day(people)
    margin = stdtrit(freedom, 0.975) * spread * np.sqrt(2 / endpoints[0].period.min_valid_days)
    return Reliability(
        *counts,
        *(icc, low, high),
        days_needed(icc),
        days_needed(low),
        day_to_day_percent=100 * spread,
        detectable_change_percent=float(100 * np.expm1(margin)),
        note=NO_DIFFERENCE if icc <= 0 else MAY_BE_ZERO if low <= 0 else "",
    )


def intraclass_correlation(people: Sequence[np.ndarray]) -> tuple[float, float, float]:
    """Return the ICC of single days, and the ends of its 95% interval."""
    sizes, means, squares = _moments(people)
    between_df, within_df = len(sizes) - 1, sizes.sum() - len(sizes)
    between = sizes @ (means - np.average(means, weights=sizes)) ** 2 / between_df
    within = squares.sum() / within_df
    size = (sizes.sum() - sizes @ sizes / sizes.sum()) / between_df
    f = between / within / np.array([1, *fdtri(between_df, within_df, [0.975, 0.025])])
    icc, low, high = ((f - 1) / (f - 1 + size)).tolist()
    return icc, low, high


def days_needed(icc: float) -> int | None:
    return max(1, ceil(round(TARGET * (1 - icc) / (1 - TARGET) / icc, 9))) if icc > 0 else None


def _day_to_day(people: Sequence[np.ndarray]) -> tuple[float, int]:
    """Return the pooled coefficient of variation within people, and its degrees of freedom."""
    sizes, means, squares = _moments([days for days in people if days.any()])
    freedom = int(sizes.sum()) - len(sizes)
    return float(np.sqrt((squares / means**2).sum() / freedom)), freedom


def _moments(people: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each person's number of days, their mean, and their sum of squares about it."""
    sizes, days = np.array([len(one) for one in people]), np.concatenate(people)
    whose = np.repeat(np.arange(len(people)), sizes)
    means = np.bincount(whose, days) / sizes
    return sizes, means, np.bincount(whose, (days - means[whose]) ** 2)
