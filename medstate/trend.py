"""Duration and count over time, against the range of the baseline's days."""

from datetime import date

import numpy as np
import pandas as pd

from medstate.baseline import as_percent
from medstate.comparison import usual_range
from medstate.course import Course
from medstate.measures import margin_of

_MOST_POINTS = 100
_STEPS_DAYS = (1, 7, 28)


def step_days(first: date, last: date) -> int:
    """Return how many days share one point."""
    days = (last - first).days + 1
    return next((step for step in _STEPS_DAYS if days <= step * _MOST_POINTS), _STEPS_DAYS[-1])


def trend(course: Course, first: date, last: date, pair: str = "") -> pd.DataFrame:
    """Return a row for each step that has a usable day. No row spans two baselines.

    `value` is a pair's mean duration in seconds or, with no pair, the slowdown of all walks in
    percent, from `low` to `high`. `rate` is walks an hour. Each has a usual range for single days.
    """
    days = course.days
    sums = _daily_sums(course, pair)
    period, starts = pd.factorize(days.baseline_from)
    ordinal = np.array([day.toordinal() for day in days.index], int)
    shown = np.flatnonzero((ordinal >= first.toordinal()) & (ordinal <= last.toordinal()))
    step = (last.toordinal() - ordinal[shown]) // step_days(first, last)
    begins = np.flatnonzero(np.diff(step, prepend=-1) | np.diff(period[shown], prepend=-1))
    ends = np.append(begins[1:], len(shown))[: len(begins)] - 1
    pooled = {name: np.add.reduceat(values[shown], begins) for name, values in sums.items()}
    opening = days.iloc[shown[begins]]

    baselines = [days.in_baseline.to_numpy() & (period == n) for n in range(len(starts))]
    usual_log, usual_rate = (
        np.reshape([usual_range(daily[one]) for one in baselines], (-1, 2))[period[shown[begins]]]
        for daily in _measures(sums, pair)
    )
    log, rate = _measures(pooled, pair)
    with np.errstate(divide="ignore"):
        variances = opening.walk_variance.to_numpy(), opening.own_variance.to_numpy()
        margin = np.nan if pair else margin_of(pooled["worth"], *variances)
    worded = np.exp if pair else as_percent
    return pd.DataFrame(
        {
            "first": opening.index,
            "last": days.index[shown[ends]],
            "baseline_from": opening.baseline_from.to_numpy(),
            **{name: pooled[name] for name in ("observed_s", "walks", "over_cap")},
            "value": worded(log),
            "low": worded(log - margin),
            "high": worded(log + margin),
            "usual_low": worded(usual_log[:, 0]),
            "usual_high": worded(usual_log[:, 1]),
            "rate": rate,
            "usual_rate_low": usual_rate[:, 0].clip(0),
            "usual_rate_high": usual_rate[:, 1],
        }
    )


def _daily_sums(course: Course, pair: str) -> dict[str, np.ndarray]:
    days = course.days
    walks = course.walks[course.walks.pair == pair] if pair else course.walks
    day, over_cap = days.index.get_indexer(walks.date), walks.over_cap.to_numpy(bool)
    values = {
        "walks": np.ones(len(walks)),
        "over_cap": over_cap,
        "timed_s": walks.duration_s.to_numpy() * ~over_cap,
        "weight": walks.weight,
        "worth": walks.worth,
        "total": walks.weight * walks.slowdown,
    }
    untimed = np.where(days.walks.isna(), np.nan, 0)  # such a day has no count, and not one of 0
    sums = {
        name: np.bincount(day, np.nan_to_num(np.asarray(one, float)), len(days)) + untimed
        for name, one in values.items()
    }
    return sums | {"observed_s": days.observed_s.to_numpy(float)}


def _measures(sums: dict[str, np.ndarray], pair: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the logarithm of the value, and the rate."""
    with np.errstate(invalid="ignore"):
        mean_s = sums["timed_s"] / (sums["walks"] - sums["over_cap"])
        log = np.log(mean_s) if pair else sums["total"] / sums["weight"]
    return log, 3600 * sums["walks"] / sums["observed_s"]
