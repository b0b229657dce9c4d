"""Slowdown by time of day and by time since a dose, pooled over days.

Wearing-off is often much shorter than a window. It shows here if it keeps to a pattern.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from medstate.baseline import as_percent
from medstate.doses import since_last_dose
from medstate.history import History
from medstate.measures import Z_95

TIME_OF_DAY, SINCE_DOSE = "time of day", "time since dose"
LATEST_DAYS = 28
MIN_DAYS = 3  # for an interval, and nothing is shown without one
_EDGES_H = {TIME_OF_DAY: np.arange(0, 25, 2), SINCE_DOSE: np.array([0, 1, 2, 3, 4, 6, 16])}


def find_patterns(
    walks: pd.DataFrame, control: pd.DataFrame | None, history: History
) -> pd.DataFrame:
    """Return a row for each span of hours that has walks, over the latest days.

    The walks of a `control` on the same days are sorted by the same doses. A pattern that both
    show belongs to the household's routine.
    """
    days = sorted(set(walks.date))[-LATEST_DAYS:]
    own = _binned(walks[walks.date.isin(days)], history)
    theirs = own[:0] if control is None else _binned(control[control.date.isin(days)], history)
    return own.join(theirs.filter(like="slowdown").add_prefix("control_")).reset_index()


def _binned(walks: pd.DataFrame, history: History) -> pd.DataFrame:
    walks = walks.dropna(subset="slowdown")
    dose = since_last_dose(walks.start, history)
    hours = {TIME_OF_DAY: walks.start.dt.tz_convert(history.zone).dt.hour, SINCE_DOSE: dose.hours}
    sums = walks[["date", "weight"]].assign(total=walks.weight * walks.slowdown, walks=1)
    parts = []
    for by, edges in _EDGES_H.items():
        known = hours[by].notna()
        span = np.searchsorted(edges, hours[by][known], "right")
        assumed = dose.assumed & (by == SINCE_DOSE)
        parts.append(
            sums[known].assign(
                by=by, from_h=edges[span - 1], to_h=edges[span], assumed=assumed[known]
            )
        )
    spans = ["by", "from_h", "to_h"]
    daily = pd.concat(parts).groupby([*spans, "date"]).sum()
    return _over_days(daily, spans, (sums.total * walks.slowdown).sum() / max(sums.weight.sum(), 1))


def _over_days(daily: pd.DataFrame, spans: list[str], walk_variance: float) -> pd.DataFrame:
    """Walks of one day share its pace, so the interval resamples days: it is the jackknife's."""
    by_span = daily.groupby(spans)
    others, pooled, days = by_span.transform("sum") - daily, by_span.sum(), by_span.size()
    without_a_day = (others.total / others.weight.where(others.walks > 0)).groupby(spans)
    margin = stdtrit(days - 1, 0.975) * np.sqrt(without_a_day.var(ddof=0) * (days - 1))
    # A few days can agree by chance, more closely than their walks could show.
    margin = np.maximum(margin, Z_95 * np.sqrt(walk_variance / pooled.walks))
    mean = (pooled.total / pooled.weight).where(days >= MIN_DAYS)
    return pd.DataFrame(
        {
            "days": days,
            "walks": pooled.walks,
            "assumed_walks": pooled.assumed,
            "slowdown_percent": as_percent(mean),
            "slowdown_low_percent": as_percent(mean - margin),
            "slowdown_high_percent": as_percent(mean + margin),
        }
    )
