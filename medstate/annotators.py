"""How far two sets of labels of the same time agree, and where it matters that they do not."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from localisation.home import Home
from localisation.steps import STEP_S, runs, steps_in
from localisation.track import UNKNOWN, Crossing, timed_crossings

_SAME_DOOR_STEPS = steps_in(15)


@dataclass(frozen=True)
class Agreement:
    """On the time that both label. A difference is the second's time less the first's."""

    shared_s: float
    same_share: float
    kappa: float | None  # Cohen's; none if both give one room throughout
    differences_s: list[float]  # of each change of room that both have
    unmatched: int  # changes of room that only one has

    @classmethod
    def of(cls, first: np.ndarray, second: np.ndarray) -> Self:
        both = (first != UNKNOWN) & (second != UNKNOWN)
        one, other, rooms = first[both], second[both], max(first.max(), second.max()) + 1
        steps = max(1, len(one))
        same = float((one == other).sum() / steps)
        shares = (np.bincount(room, minlength=rooms) / steps for room in (one, other))
        chance = float(np.dot(*shares))
        kappa = (same - chance) / (1 - chance) if len(one) and chance < 1 else None
        return cls(round(len(one) * STEP_S, 1), same, kappa, *_boundaries(first, second))


@dataclass(frozen=True)
class Dispute:
    """Steps to which the two give different rooms, or to which only one gives any."""

    start: int
    stop: int
    first: int
    second: int
    stake_s: float  # the most by which the choice changes a transition
    makes_transition: bool  # whether one exists, or which rooms it joins, rests on the choice


def disputes(first: np.ndarray, second: np.ndarray, home: Home, cap_s: float) -> list[Dispute]:
    """A transition that the choice makes or unmakes counts as the cap and all its length."""
    is_hub, reach, found = np.isin(home.rooms, home.hubs), steps_in(cap_s) + 1, []
    edges = runs((first.astype(int) + 1) * (len(home.rooms) + 1) + second + 1)
    for start, stop in zip(*map(np.ndarray.tolist, edges), strict=True):
        if first[start] == second[start]:
            continue
        around, stakes = slice(max(0, start - reach), stop + reach), []
        for own, other in ((first, second), (second, first)):
            yielded = own[around].copy()
            yielded[start - around.start : stop - around.start] = other[start]
            before, after = (
                timed_crossings(room, is_hub, cap_s) for room in (own[around], yielded)
            )
            stakes.append(_change_s(before, after, cap_s))
        stake_s = round(max(stakes), 1)
        found.append(Dispute(start, stop, first[start], second[start], stake_s, stake_s > cap_s))
    return found


def _change_s(before: list[Crossing], after: list[Crossing], cap_s: float) -> float:
    if [walk[:2] for walk in before] != [walk[:2] for walk in after]:
        return cap_s + max(walk.duration_s for walk in {*before} ^ {*after})
    pairs = zip(before, after, strict=True)
    return max((abs(one.duration_s - other.duration_s) for one, other in pairs), default=0.0)


def _boundaries(first: np.ndarray, second: np.ndarray) -> tuple[list[float], int]:
    """Pair each change of room with the nearest of the other's between the same rooms."""

    def changes(room: np.ndarray) -> list[tuple[int, tuple[int, int]]]:
        ways = ((step, (room[step - 1], room[step])) for step in runs(room)[0][1:].tolist())
        return [(step, way) for step, way in ways if UNKNOWN not in way]

    mine, theirs, differences_s = changes(first), dict(changes(second)), []
    for step, way in mine:
        nearby = range(step - _SAME_DOOR_STEPS, step + _SAME_DOOR_STEPS + 1)
        if apart := [other - step for other in nearby if theirs.get(other) == way]:
            nearest = min(apart, key=abs)
            differences_s.append(round(nearest * STEP_S, 1))
            del theirs[step + nearest]
    return differences_s, len(mine) - len(differences_s) + len(theirs)
