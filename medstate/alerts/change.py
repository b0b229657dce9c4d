"""Whether the last few days differ from the baseline by more than days usually do."""

import numpy as np
import pandas as pd

from medstate.baseline import PROVISIONAL_DAYS

RECENT_DAYS = 5
MIN_RECENT_DAYS = 3


def recent_change(daily: pd.Series, variance: pd.Series, baseline_days: int) -> pd.DataFrame:
    """For each date, compare the mean of the RECENT_DAYS up to it with the baseline days before.

    `daily` is in order, by date, and its first `baseline_days` are the baseline. `variance` is
    each day's, by chance. The result has the days that can be judged: the `first` of the recent
    days, their number, the number `before`, the `change`, its `error`,
    and the change of the `middle` day.
    """
    number = np.array([day.toordinal() for day in daily.index], int)
    stop = np.arange(len(daily)) + 1
    start = np.searchsorted(number, number - RECENT_DAYS, "right")
    before = np.minimum(start, baseline_days)
    judged = (stop - start >= MIN_RECENT_DAYS) & (before >= PROVISIONAL_DAYS)
    start, stop, before = start[judged], stop[judged], before[judged]

    weight, weighted = (np.append(0, (one / variance).cumsum()) for one in (1, daily))
    usual, recent_weight = weighted[before] / weight[before], weight[stop] - weight[start]
    by_time = pd.Series(daily.to_numpy(), pd.DatetimeIndex(daily.index))
    middle = by_time.rolling(f"{RECENT_DAYS}D").quantile(0.5, interpolation="lower")
    return pd.DataFrame(
        {
            "first": daily.index[start],
            "days": stop - start,
            "before": before,
            "change": (weighted[stop] - weighted[start]) / recent_weight - usual,
            "error": np.sqrt(1 / recent_weight + 1 / weight[before]),
            "middle": middle.to_numpy()[judged] - usual,
        },
        daily.index[judged],
    )
