"""Changes in the radio that are too small for one window to show against the labelled walk.

A few decibels at one gateway move the doors enough to pass for a slowdown. People carry a band
differently, so each is compared with their own first days, which is a finer test.
"""

import pandas as pd

from medstate.baseline import baseline_days
from medstate.usability import DRIFT

WINDOW_DB, DAY_DB = 6.0, 4.0
_MIN_FOR_A_DAY, _ANCHOR = 2, 12  # windows


def without_drift(windows: pd.DataFrame) -> pd.DataFrame:
    """Return one spell's windows, with those in which a gateway has drifted made unusable."""
    usable = windows[windows.fault == ""]
    shifts = [{name: one["shift_db"] for name, one in row.items()} for row in usable.gateways]
    shift_db = pd.DataFrame(shifts, usable.index, dtype=float)
    if shift_db.empty:
        return windows
    change_db = shift_db - shift_db[usable.date.isin(baseline_days(usable))].apply(_usual_db)
    by_day = change_db.groupby(usable.date)
    daily_db = by_day.transform("median").where(by_day.transform("count") >= _MIN_FOR_A_DAY)
    drift_db = change_db.where(change_db.abs() >= WINDOW_DB)
    drift_db = drift_db.fillna(daily_db.where(daily_db.abs() >= DAY_DB)).dropna(how="all")
    if drift_db.empty:
        return windows
    windows = windows.copy()
    for label, name in drift_db.abs().idxmax(axis=1).items():
        db = drift_db.at[label, name]
        way = "stronger" if db > 0 else "weaker"
        reason = f"Gateway {name} read {abs(db):.0f} dB {way} than on the baseline days"
        windows.loc[label, ["fault", "unusable_reason"]] = DRIFT, reason
    return windows


def _usual_db(shift_db: pd.Series) -> float:
    """The first windows decide, or a fault early in the baseline would become the standard."""
    anchor_db = shift_db.dropna()[:_ANCHOR].quantile(interpolation="lower")
    return float(shift_db[(shift_db - anchor_db).abs() < DAY_DB].median())
