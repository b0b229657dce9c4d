"""A value and its variance for each day, by which days are compared.

Each window is set against the same hours of the baseline. Evenings may be slower or quieter for
good, and a day on which only the evening was usable must not look like a change.
"""

import numpy as np
import pandas as pd

from medstate.baseline import Baseline

COLUMNS = ["pace", "pace_variance", "activity", "activity_variance"]
_ACTIVITY_DAY_SPREAD = 0.15  # the least that is assumed, beyond the chance in a count
_MOST_UNFAMILIAR = 0.1  # of the time observed; beyond it, walks may have gone uncounted


def daily_measures(windows: pd.DataFrame, baseline: Baseline | None) -> pd.DataFrame:
    """Return the COLUMNS by date. NaN is not measured."""
    if not baseline:
        return pd.DataFrame(columns=COLUMNS, dtype=float)
    windows = _usable(windows)
    return _pace(windows, baseline).join(_activity(windows, baseline), how="outer")


def _pace(windows: pd.DataFrame, baseline: Baseline) -> pd.DataFrame:
    windows = windows.dropna(subset="slowdown")
    days = _summed(windows, windows.slowdown * windows.worth, windows.worth, baseline)
    return pd.DataFrame(
        {
            "pace": (days.total - days.usual) / days.exposure,
            "pace_variance": baseline.day_variance + baseline.walk_variance / days.exposure,
        }
    )


def _activity(windows: pd.DataFrame, baseline: Baseline) -> pd.DataFrame:
    windows = windows[windows.unfamiliar_s <= _MOST_UNFAMILIAR * windows.observed_s]
    days = _summed(windows, windows.walks, windows.observed_s, baseline)
    value, chance = np.log((days.total + 1) / (days.usual + 1)), 1 / (days.usual + 1)
    early = days.index.isin(baseline.days)
    beyond = np.fmax(value[early].var() - chance[early].mean(), _ACTIVITY_DAY_SPREAD**2)
    return pd.DataFrame({"activity": value, "activity_variance": chance + beyond})


def _usable(windows: pd.DataFrame) -> pd.DataFrame:
    return windows.assign(slot=windows.groupby("date").cumcount())[windows.fault == ""]


def _summed(
    windows: pd.DataFrame, total: pd.Series, exposure: pd.Series, baseline: Baseline
) -> pd.DataFrame:
    """Return each day's total and exposure, and the `usual` total for those hours."""
    sums = pd.DataFrame({"total": total, "exposure": exposure}, dtype=float)
    early = sums[windows.date.isin(baseline.days)].groupby(windows.slot).sum()
    sums["usual"] = sums.exposure * windows.slot.map(early.total / early.exposure)
    return sums.dropna().groupby(windows.date).sum()
