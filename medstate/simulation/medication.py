"""Doses of levodopa, and the OFF periods when one is late, withheld or wears off."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from medstate.simulation.cohort import Cohort
from medstate.simulation.person import DOSE_INTERVALS, Person

Period = tuple[float, float]  # start and end, in Unix seconds

DOSE_HOURS = (6, 10, 14, 18, 22)  # all but the last open a 4-hour window
DOSE_INTERVAL_H = 4
JITTER_MIN = 8
LATE_MIN = (60, 120)
EAGER_MIN = 20  # someone who is OFF takes the next dose this much early
ONSET_MIN = 25  # from taking a dose to being ON again

# Wearing-off, fitted to the diaries of Victorino et al. 2021.
DIARY_OFFS_PER_DAY = 2.3
SHORT_OFF_MIN = (15, 360)  # the shortest is also the median
SHORT_OFF_SPREAD = 1.3
LATENESS = 3  # the power law of the start, as a share of the interval between doses


@dataclass(frozen=True)
class Medication:
    doses_s: tuple[float, ...] = ()
    off_periods_s: tuple[Period, ...] = ()

    def states(self, start_s: float, end_s: float) -> list[tuple[float, float, str]]:
        """Return the ON and OFF periods that fill the time from `start_s` to `end_s`."""
        edges_s = np.clip([start_s, *np.ravel(self.off_periods_s), end_s], start_s, end_s).tolist()
        return [
            (from_s, to_s, "OFF" if index % 2 else "ON")
            for index, (from_s, to_s) in enumerate(pairwise(edges_s))
            if from_s < to_s
        ]


def simulate_medication(person: Person, cohort: Cohort, rng: np.random.Generator) -> Medication:
    """Return a person's doses, and their OFF periods. A missed dose's ends when the next works."""
    if person.group != "PD":
        return Medication()
    schedule = [(day, hour) for day in cohort.dates[person.joins_on_day :] for hour in DOSE_HOURS]
    withheld, late = _choose_missed([hour for _, hour in schedule], cohort, rng)
    daytime_doses_s: list[float] = []
    doses_s: list[float] = []
    off_periods_s: list[Period] = []
    off_since_s: float | None = None
    for index, (day, hour) in enumerate(schedule):
        due_s = person.plan.clock_s(day, hour) + 60 * int(rng.integers(-JITTER_MIN, JITTER_MIN))
        if off_since_s is None and index in withheld | late:
            off_since_s = due_s
        if index in withheld:
            continue
        if off_since_s is None:
            doses_s.append(due_s)
        else:
            delay_min = int(rng.integers(*LATE_MIN)) if index in late else -EAGER_MIN
            doses_s.append(due_s + 60 * delay_min)
            off_periods_s.append((off_since_s, doses_s[-1] + 60 * ONSET_MIN))
            off_since_s = None
        if hour != DOSE_HOURS[-1]:
            daytime_doses_s.append(doses_s[-1])
    off_periods_s += _wearing_off(daytime_doses_s, person.short_offs_per_day / DOSE_INTERVALS, rng)
    if lasts_h := person.wears_off_after_h:
        worn_off_s = ((one + 3600 * lasts_h, after) for one, after in pairwise(doses_s))
        off_periods_s += [(at, after + 60 * ONSET_MIN) for at, after in worn_off_s if at < after]
    return Medication(tuple(doses_s), _merged(off_periods_s))


def _wearing_off(doses_s: list[float], chance: float, rng: np.random.Generator) -> list[Period]:
    """Return a short OFF period after some of the doses, mostly as the next comes due."""
    worn_off_s = np.array(doses_s)[rng.random(len(doses_s)) < chance]
    after_min = 60 * DOSE_INTERVAL_H * rng.power(LATENESS, len(worn_off_s))
    starts_s = worn_off_s + 60 * np.rint(after_min)
    lengths_min = SHORT_OFF_MIN[0] * rng.lognormal(0, SHORT_OFF_SPREAD, len(starts_s))
    ends_s = starts_s + 60 * np.rint(lengths_min.clip(*SHORT_OFF_MIN))
    return list(zip(starts_s.tolist(), ends_s.tolist(), strict=True))


def _merged(periods_s: list[Period]) -> tuple[Period, ...]:
    merged: list[Period] = []
    for start_s, end_s in sorted(periods_s):
        if merged and start_s <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end_s)
        else:
            merged.append((start_s, end_s))
    return tuple(merged)


def _choose_missed(
    hours: list[int], cohort: Cohort, rng: np.random.Generator
) -> tuple[set[int], set[int]]:
    """Return the indices of the withheld doses and of the late ones."""
    first_hour, last_hour = cohort.hours
    recorded = [
        index
        for index, hour in enumerate(hours)
        if first_hour - DOSE_INTERVAL_H < hour < min(last_hour, DOSE_HOURS[-1])
    ]
    withheld = round(cohort.withheld_share * len(recorded))
    late = round(cohort.late_share * len(recorded))
    # The first is never missed, so that the calibration walk is at the person's usual pace.
    shuffled = rng.permutation(recorded[1:]).tolist()
    return set(shuffled[:withheld]), set(shuffled[withheld : withheld + late])
