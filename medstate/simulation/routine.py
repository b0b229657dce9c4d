"""What people do: an ordinary day, and the walk that teaches a home's localiser."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from medstate.simulation.person import USUAL_CROSSINGS
from medstate.simulation.trajectory import Activity
from medstate.simulation.walker import Walker

CALIBRATION_S = 22 * 60
RISING_HOURS = (6.2, 6.6)
BED_HOURS = (22.2, 23.0)
STAY_SPREAD = 0.5  # standard deviation of the logarithm of a stay's duration
OFF_STAY_FACTOR = 1.2  # longer stays make fewer trips
CHORE_S = (10, 90)
SITTING_S = (120, 900)
NIGHT_S = 8 * 3600
NIGHT_VISIT_S = (60, 240)
BACK_IN_BED_S = 600  # no visit starts this near the end of a sleep, so that days join up in bed


@dataclass(frozen=True)
class Habit:
    """How a room is used."""

    appeal: float  # weight in the choice of the next room
    median_stay_s: float
    chore_chance: float  # that the next thing done there is a chore and not sitting


HABITS = {
    "living": Habit(4, 28 * 60, 0.3),
    "kitchen": Habit(4, 11 * 60, 0.95),
    "bathroom": Habit(1.2, 4 * 60, 0.8),
    "bedroom": Habit(1, 12 * 60, 0.6),
}
OTHER_HABIT = Habit(1.8, 18 * 60, 0.4)


def calibration_walk(walker: Walker, duration_s: float = CALIBRATION_S) -> None:
    """Tour all rooms again and again in a new order, moving about and pausing in each."""
    end_s = walker.now_s + duration_s
    tour: list[str] = []
    while walker.now_s < end_s:
        for _ in range(2):
            walker.stay(walker.rng.uniform(2, 8), Activity.CHORES)
            walker.move_about()
        walker.stay(walker.rng.uniform(4, 12), Activity.REST)
        tour = tour or walker.rng.permutation(_other_rooms(walker)).tolist()
        walker.go_to(tour.pop())


def daily_routine(walker: Walker, day: date, until_s: float) -> None:
    """Sleep, get up, go from room to room and go to bed, as far as `until_s` or just beyond."""
    plan = walker.person.plan
    rising_s = round(plan.clock_s(day, walker.rng.uniform(*RISING_HOURS)))
    bedtime_s = round(plan.clock_s(day, walker.rng.uniform(*BED_HOURS)))
    _sleep(walker, min(rising_s, until_s))
    end_s = min(bedtime_s, until_s)
    while walker.now_s < end_s:
        _pass_time(walker, end_s)
        if walker.now_s < end_s:
            rooms = _other_rooms(walker)
            appeal = np.array([HABITS.get(room, OTHER_HABIT).appeal for room in rooms])
            walker.go_to(rooms[walker.rng.choice(len(rooms), p=appeal / appeal.sum())])
    _sleep(walker, until_s)


def _pass_time(walker: Walker, latest_s: float) -> None:
    """Fill one stay in the present room with chores and sitting."""
    habit, rng = HABITS.get(walker.room.name, OTHER_HABIT), walker.rng
    stay_s = habit.median_stay_s * rng.lognormal(0, STAY_SPREAD)
    stay_s *= USUAL_CROSSINGS / walker.person.crossings_per_window
    end_s = min(walker.now_s + stay_s * (OFF_STAY_FACTOR if walker.is_off else 1), latest_s)
    while True:
        is_chore = rng.random() < habit.chore_chance
        duration_s = rng.uniform(*(CHORE_S if is_chore else SITTING_S))
        left_s = end_s - walker.now_s
        walker.stay(min(duration_s, left_s), Activity.CHORES if is_chore else Activity.REST)
        if duration_s >= left_s:
            return
        walker.move_about()


def _sleep(walker: Walker, until_s: float) -> None:
    plan, visits = walker.person.plan, walker.person.night_visits
    if walker.now_s < until_s and walker.room.name != plan.bedroom:
        walker.go_to(plan.bedroom)
    while visits:
        asleep_s = walker.rng.exponential(NIGHT_S / visits)
        if walker.now_s + asleep_s > until_s - BACK_IN_BED_S:
            break
        walker.stay(asleep_s, Activity.SLEEP)
        walker.go_to(plan.bathroom)
        walker.stay(walker.rng.uniform(*NIGHT_VISIT_S), Activity.CHORES)
        walker.go_to(plan.bedroom)
    walker.stay(until_s - walker.now_s, Activity.SLEEP)


def _other_rooms(walker: Walker) -> list[str]:
    rooms = walker.person.plan.rooms
    return [room.name for room in rooms if not room.is_hub and room != walker.room]
