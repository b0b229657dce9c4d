"""One simulated person."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from medstate.simulation.floor_plan import FloorPlan

Wrist = Literal["left", "right"]

GAIT_SPREAD = 0.25  # how much walking itself varies; any more is pauses
USUAL_CROSSINGS = 12  # in 4 hours
DOSE_INTERVALS = 4  # in a waking day


@dataclass(frozen=True)
class Demographics:
    """Columns of participants.csv. They change nothing in the simulation."""

    age: int
    sex: str
    years_since_diagnosis: float | None = None
    updrs3_on: int | None = None
    updrs3_off: int | None = None


@dataclass(frozen=True)
class Person:
    """A spread is the standard deviation of a logarithm. A slowdown is a share of time added."""

    code: str
    plan: FloorPlan
    group: Literal["PD", "HC"] = "PD"
    speed_m_s: float = 0.8  # when ON
    off_slowdown: float = 0.3
    keeps_diary: bool = True  # whether the study has this person's ON and OFF periods
    tremor_g: float = 0.0  # amplitude at rest, on the first wrist
    walk_spread: float = GAIT_SPREAD  # of the durations of one way on one day
    day_spread: float = 0.0  # of the pace from day to day
    decline_per_day: float = 0.0
    lasting_slowdown: float = 0.0
    slower_from_day: int = 0  # when that begins; the first day is 0
    crossings_per_window: float = USUAL_CROSSINGS  # roughly, in 4 hours ON
    short_offs_per_day: float = 0.0
    wears_off_after_h: float | None = None  # OFF from then, after every dose, until the next works
    joins_on_day: int = 0
    night_visits: float = 0.0  # to the bathroom, in 8 hours of sleep
    partner: str = ""  # another person's code
    demographics: Demographics | None = None

    def __post_init__(self) -> None:
        slowdowns = (self.off_slowdown, self.decline_per_day, self.lasting_slowdown)
        rules = {
            "a speed and crossings above 0": min(self.speed_m_s, self.crossings_per_window) > 0,
            "no slowdown or decline below 0": min(slowdowns) >= 0,
            "no spread below 0": min(self.walk_spread, self.day_spread) >= 0,
            f"0 to {DOSE_INTERVALS} short OFF periods a day": (
                0 <= self.short_offs_per_day <= DOSE_INTERVALS
            ),
            "a dose that lasts over an hour": self.wears_off_after_h is None
            or self.wears_off_after_h > 1,
            "0 or more night visits": self.night_visits >= 0,
        }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise ValueError(f"{self.code} needs {'; '.join(broken)}")

    def wearable(self, wrist: Wrist) -> str:
        return f"{self.code}-{wrist}"

    def draw_pace(self, day: int, rng: np.random.Generator) -> float:
        """Return the factor on the duration of every walk of a day, counted from 0."""
        lasting = self.lasting_slowdown if day >= self.slower_from_day else 0
        return (1 + self.decline_per_day * day) * (1 + lasting) * rng.lognormal(0, self.day_spread)
