"""People who are nothing but log-normal durations, so that years of them take a moment."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import permutations
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from benchmarks.states.spells import sound_windows, spell_of
from medstate.history import History

ZONE, FIRST_DAY = ZoneInfo("Europe/London"), date(2026, 1, 5)
WAYS = np.array(list(permutations(["dining", "kitchen", "living"], 2)))
WINDOW_MS = 4 * 3_600_000


@dataclass(frozen=True)
class Walker:
    """Spreads are standard deviations of logarithms, and slowdowns are shares of time added."""

    days: int = 6
    crossings: float = 15  # in a window
    spread: float = 0.25
    day_spread: float = 0.1
    activity_spread: float = 0.15  # from day to day
    off_slowdown: float = 0.25
    changes_on_day: int = 0  # from then on, these three apply
    off_share: float = 0
    lasting_slowdown: float = 0
    lasting_activity: float = 1

    def history(self, code: str, rng: np.random.Generator, *, diary: bool = False) -> History:
        windows = sound_windows([FIRST_DAY + timedelta(n) for n in range(self.days)], ZONE)
        day = windows.index.to_numpy() // 4
        changed = day >= self.changes_on_day
        off = np.zeros(len(day), bool)
        off[changed] = rng.permutation(changed.sum()) < round(self.off_share * changed.sum())
        pace = rng.lognormal(0, self.day_spread, self.days)[day]
        pace *= (1 + self.off_slowdown * off) * (1 + self.lasting_slowdown * changed)
        activity = rng.lognormal(0, self.activity_spread, self.days)[day]
        counts = rng.poisson(self.crossings * activity * self.lasting_activity**changed)
        window = np.repeat(windows.index, counts)
        way = rng.integers(len(WAYS), size=len(window))
        usual_s = rng.uniform(6, 14, len(WAYS))
        into = pd.to_timedelta(rng.integers(WINDOW_MS, size=len(window)), "ms")
        crossings = pd.DataFrame(WAYS[way], columns=["origin", "destination"]).assign(
            start=windows.start.array[window] + into,
            confidence=1.0,
            duration_s=usual_s[way] * pace[window] * rng.lognormal(0, self.spread, len(window)),
        )
        states = windows[["start", "end"]].assign(state=np.where(off, "OFF", "ON"))
        return History(code, True, ZONE, [spell_of(windows, crossings)], states[: len(day) * diary])
