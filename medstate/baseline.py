"""Each walk against the person's own first days, because people and homes differ so much.

A slowdown is the logarithm of a ratio of durations. `as_percent` words it.
"""

from dataclasses import dataclass
from datetime import date
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from medstate.pace import PaceModel, Walks

PROVISIONAL_DAYS = 3
FROZEN_DAYS = 14  # a baseline that kept moving would make a slow decline the new normal
MIN_TRANSITIONS = 10
_MIN_FOR_A_WAY = 3
_MAX_SLOWDOWN = np.log(3)
_TRUST_POWER = 3  # a crossing that the localiser is unsure of is timed much worse
_TRUST_RANGE = (0.05, 2)
_PRIOR_DAY_SPREAD, _PRIOR_DAYS = 0.1, 8  # until a person's own days say otherwise


class NoBaseline(Exception):
    """The person has too little data for a baseline. The message says how."""


def baseline_days(usable: pd.DataFrame) -> list[date]:
    return sorted(set(usable.date))[:FROZEN_DAYS]


def as_percent(slowdown: ArrayLike) -> Any:
    """Return how much longer walks took."""
    return 100 * np.expm1(slowdown)


def mean_slowdown(walks: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """Return each group's slowdown, and how many ordinary walks it is `worth`."""
    sums = walks[["weight", "worth"]].assign(total=walks.weight * walks.slowdown)
    sums = sums.dropna().groupby(groups).sum()
    return pd.DataFrame({"worth": sums.worth, "slowdown": sums.total / sums.weight})


@dataclass(frozen=True)
class Baseline:
    """Its zero is the median window, which a few OFF windows among its days hardly move."""

    days: list[date]
    walks: pd.DataFrame  # slowdown, weight and worth, early or late, if the way is not too rare
    walk_variance: float
    day_variance: float  # of the true pace, from day to day
    own_variance: float  # of its zero
    walks_per_s: float

    @classmethod
    def of(cls, usable: pd.DataFrame, walks: pd.DataFrame, days: list[date]) -> Self:
        """`usable` windows and their `walks` are one spell's, and both have a date."""
        if len(days) < PROVISIONAL_DAYS:
            raise NoBaseline(
                f"A baseline needs {PROVISIONAL_DAYS} usable days, and has {len(days)}"
            )
        first = usable[usable.date.isin(days)]
        counts = walks.window.value_counts().reindex(first.index, fill_value=0)
        walks = walks.assign(early=walks.date.isin(days))
        walks["known"] = walks.groupby(["origin", "destination"]).early.transform("sum")
        walks = walks[walks.known >= _MIN_FOR_A_WAY]
        if walks.early.sum() < MIN_TRANSITIONS:
            raise NoBaseline("The baseline days hold too few walks between the same rooms")

        compared, walk_variance = _compare(walks)
        early = compared[walks.early]
        compared["slowdown"] -= mean_slowdown(early, walks.window).slowdown.median()
        daily = mean_slowdown(early, walks.date)
        chance = (walk_variance / daily.worth).median()
        beyond, known = np.fmax(daily.slowdown.var() - chance, 0), len(daily) - 1
        day_variance = (beyond * known + _PRIOR_DAYS * _PRIOR_DAY_SPREAD**2) / (known + _PRIOR_DAYS)
        own_variance = np.pi / 2 * (day_variance + chance) / len(daily)  # that of a median
        rate = (counts / first.observed_s).median()
        return cls(days, compared, walk_variance, day_variance, own_variance, rate)


def _compare(walks: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    """Each direction of each pair is a way of its own: going upstairs is slower than down."""
    early = walks.early.to_numpy()
    trust = walks.confidence.to_numpy() ** _TRUST_POWER
    trust = (trust / trust[early].mean()).clip(*_TRUST_RANGE)
    way = walks.groupby(["origin", "destination"]).ngroup().to_numpy()
    columns = np.log(walks.duration_s.to_numpy()), way, pd.factorize(walks.window)[0], trust
    model = PaceModel.fit(Walks(*(column[early] for column in columns)))
    every = Walks(*columns)
    settled = walks.known / (walks.known + 1)  # a rare way's usual time is itself uncertain
    compared = {
        "slowdown": (every.log_s - model.usual[way]).clip(-_MAX_SLOWDOWN, _MAX_SLOWDOWN),
        "weight": settled * model.paces(every)[1],
        "worth": settled * trust,
    }
    return pd.DataFrame(compared), model.walk_variance
