"""One participant's windows, days and walks, each against their baseline."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from medstate.baseline import Baseline, NoBaseline, baseline_days, mean_slowdown
from medstate.daily import daily_measures
from medstate.drift import without_drift
from medstate.history import History, Spell
from medstate.recorded_states import recorded_state
from medstate.rules import Rules
from medstate.windows import in_usable_windows

NO_WALKS = "No walk in the window can be compared with the baseline"
Z_95 = 1.96
_NOT_COMPARED = pd.DataFrame(columns=["slowdown", "weight", "worth"], dtype=float)
_MOST = 0.5


@dataclass(frozen=True)
class Measures:
    """Of one period: the days that share a baseline. A window's `reason` says why it has none."""

    spell: int  # periods of one spell were timed by the same localiser
    windows: pd.DataFrame  # all, with the fault of those that have drifted
    days: pd.DataFrame  # those with a usable window, by date
    daily: pd.DataFrame  # from `daily_measures`
    walks: pd.DataFrame  # in usable windows, and between reported rooms
    baseline: Baseline | None
    why_no_baseline: str

    @property
    def first_date(self) -> date:
        return self.windows.date.iloc[0]


def measure(history: History, rules: Rules) -> Iterator[Measures]:
    """Yield each period in order. A spell starts one, and so does a renewal."""
    for number, spell in enumerate(history.spells):
        # Drift is judged over the whole spell, or a renewal would make it the new normal.
        windows = without_drift(spell.windows)
        windows = windows.assign(drifted=windows.fault != spell.windows.fault)
        for _, part in windows.groupby(windows.date.map(lambda day: bisect(history.renewals, day))):
            yield _period(number, replace(spell, windows=part), history, rules)


def _period(number: int, spell: Spell, history: History, rules: Rules) -> Measures:
    usable = spell.windows[spell.windows.fault == ""]
    walks = in_usable_windows(spell.crossings, usable)
    walks = walks[walks.pair.isin(() if spell.untimed else spell.pairs)]
    # A crossing over the cap took at least that long. Leaving it out would hide the worst.
    walks = walks.assign(
        date=walks.window.map(usable.date),
        over_cap=walks.duration_s > rules.max_transition_s,
        duration_s=walks.duration_s.clip(upper=rules.max_transition_s),
    )
    try:
        baseline, why_none = Baseline.of(usable, walks, baseline_days(usable)), ""
    except NoBaseline as why:
        baseline, why_none = None, spell.untimed or str(why)
    walks = walks.join(baseline.walks if baseline else _NOT_COMPARED)

    def state(starts: pd.Series, ends: pd.Series) -> np.ndarray:
        return recorded_state(starts, ends, history.states, unrecorded_is_on=rules.unrecorded_is_on)

    by_window = summed(usable.observed_s, walks, "window", baseline)
    days = summed(usable.observed_s.groupby(usable.date).sum(), walks, "date", baseline)
    if spell.untimed:
        by_window[["walks", "over_cap"]] = days[["walks", "over_cap"]] = np.nan
    windows = spell.windows.join(by_window.drop(columns="observed_s"))
    unmeasured = windows.slowdown.isna() & (windows.fault == "")
    return Measures(
        number,
        windows.assign(
            recorded_state=state(windows.start, windows.end),
            reason=np.where(unmeasured, why_none or NO_WALKS, ""),
            note=_wrist_notes(usable).reindex(windows.index, fill_value=""),
        ),
        days,
        daily_measures(windows, baseline),
        walks.assign(recorded_state=state(walks.start, walks.start + pd.Timedelta("1ms"))),
        baseline,
        why_none,
    )


def margin_of(worth: Any, walk_variance: Any, own_variance: Any) -> Any:
    """Return half the width of the 95% interval of a slowdown, given the baseline's variances."""
    return Z_95 * np.sqrt(walk_variance / worth + own_variance)


def summed(
    observed_s: pd.Series, walks: pd.DataFrame, by: str, baseline: Baseline | None
) -> pd.DataFrame:
    """Return the counts, the slowdown with its 95% interval, and the activity of each span."""
    counts = walks.groupby(by).over_cap.agg(walks="size", over_cap="sum")
    table = counts.reindex(observed_s.index, fill_value=0).assign(observed_s=observed_s)
    table = table.join(mean_slowdown(walks, walks[by]))
    if not baseline:
        return table.assign(low=np.nan, high=np.nan, activity=np.nan)
    margin = margin_of(table.worth, baseline.walk_variance, baseline.own_variance)
    return table.assign(
        low=table.slowdown - margin,
        high=table.slowdown + margin,
        activity=np.log((table.walks + 1) / (observed_s * baseline.walks_per_s + 1)),
    )


def _wrist_notes(usable: pd.DataFrame) -> pd.Series:
    """Say where one band carried on alone, for someone who has worn two at once."""
    worn = [
        sorted(name for name, seconds in worn_s.items() if seconds >= _MOST * observed_s)
        for worn_s, observed_s in zip(usable.worn_s, usable.observed_s, strict=True)
    ]
    wears_two = any(len(names) > 1 for names in worn)
    notes = [
        f"Only {names[0]} was worn and heard for most of it"
        if wears_two and len(names) == 1
        else ""
        for names in worn
    ]
    return pd.Series(notes, usable.index, dtype=str)
