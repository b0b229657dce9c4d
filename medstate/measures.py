"""One participant's windows, days and walks, each against their baseline."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from medstate.baseline import Baseline, NoBaseline, mean_slowdown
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
    """Of one spell. Slowdowns are NaN where a window's `reason` says why."""

    windows: pd.DataFrame  # all, with the fault of those that have drifted
    days: pd.DataFrame  # those with a usable window, by date
    walks: pd.DataFrame  # in usable windows, and between reported rooms
    baseline: Baseline | None

    @classmethod
    def of(cls, spell: Spell, history: History, rules: Rules) -> Self:
        windows = without_drift(spell.windows)
        usable = windows[windows.fault == ""]
        walks = in_usable_windows(spell.crossings, usable)
        walks = walks[walks.pair.isin(() if spell.untimed else spell.pairs)]
        # A crossing over the cap took at least that long. Leaving it out would hide the worst.
        walks = walks.assign(
            date=walks.window.map(usable.date),
            over_cap=walks.duration_s > rules.max_transition_s,
            duration_s=walks.duration_s.clip(upper=rules.max_transition_s),
        )
        try:
            baseline, reason = Baseline.of(usable, walks), NO_WALKS
        except NoBaseline as why:
            baseline, reason = None, spell.untimed or str(why)
        walks = walks.join(baseline.walks if baseline else _NOT_COMPARED)

        def state(starts: pd.Series, ends: pd.Series) -> np.ndarray:
            on = rules.unrecorded_is_on
            return recorded_state(starts, ends, history.states, unrecorded_is_on=on)

        by_window = _summed(usable.observed_s, walks, "window", baseline)
        days = _summed(usable.observed_s.groupby(usable.date).sum(), walks, "date", baseline)
        if spell.untimed:
            by_window[["walks", "over_cap"]] = days[["walks", "over_cap"]] = np.nan
        windows = windows.join(by_window.drop(columns="observed_s"))
        return cls(
            windows.assign(
                recorded_state=state(windows.start, windows.end),
                drifted=windows.fault != spell.windows.fault,
                reason=np.where(windows.slowdown.isna() & (windows.fault == ""), reason, ""),
                note=_wrist_notes(usable).reindex(windows.index, fill_value=""),
            ),
            days,
            walks.assign(recorded_state=state(walks.start, walks.start + pd.Timedelta("1ms"))),
            baseline,
        )


def _summed(
    observed_s: pd.Series, walks: pd.DataFrame, by: str, baseline: Baseline | None
) -> pd.DataFrame:
    """Return the counts, the slowdown with its 95% interval, and the activity of each span."""
    counts = walks.groupby(by).over_cap.agg(walks="size", over_cap="sum")
    table = counts.reindex(observed_s.index, fill_value=0).assign(observed_s=observed_s)
    table = table.join(mean_slowdown(walks, walks[by]))
    if not baseline:
        return table.assign(low=np.nan, high=np.nan, activity=np.nan)
    margin = Z_95 * np.sqrt(baseline.walk_variance / table.worth + baseline.own_variance)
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
