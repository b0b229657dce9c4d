"""Whether a home's localiser can be trusted, judged on parts of its walk that it did not learn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from localisation import agreement
from localisation.clips import without_slivers
from localisation.home import Home
from localisation.localiser import Lesson, Method
from localisation.steps import STEP_S, runs, steps_in
from localisation.track import UNKNOWN, Crossing, timed_crossings

FOLDS = 3
_APPROACH_STEPS = steps_in(5)  # of a stay, which go with the crossing that ends it


@dataclass
class HeldOut:
    """What was made of each labelled moment by a localiser that was not told its room."""

    confusion_s: list[list[float]]  # by true and inferred room; a last column for no room
    visited_once: list[str]  # these were tested on the stay that taught them
    heard_share: dict[str, float]  # of the labelled time, by gateway
    crossings: int = 0
    false_crossings: int = 0
    errors_s: list[float] = field(default_factory=list)  # of those found: inferred less labelled


def hold_out(
    method: Callable[[], Method], home: Home, lessons: Sequence[Lesson], cap_s: float
) -> HeldOut:
    """Train FOLDS times, each without the labels of some whole stays and the walks to them."""
    lessons = [lesson for lesson in lessons if (lesson.room != UNKNOWN).any()]
    truths = [np.where(one.grid.heard, without_slivers(one.room), UNKNOWN) for one in lessons]
    is_hub, size = np.isin(home.rooms, home.hubs), len(home.rooms)
    folds, once = _folds(truths, is_hub)
    counts = np.zeros((size, size + 1))
    result = HeldOut([], [home.rooms[room] for room in once], _heard_share(home, lessons))
    for number in range(FOLDS):
        tested = [fold == number for fold in folds]
        taught = [
            Lesson(one.grid, replace(one.labels, start=one.grid.start, room=room))
            for one, truth, hidden in zip(lessons, truths, tested, strict=True)
            if (room := np.where(hidden, UNKNOWN, truth)).max() != UNKNOWN
        ]
        learner = method()
        learner.fit(home, taught, seed=0)
        for lesson, truth, hidden in zip(lessons, truths, tested, strict=True):
            room = np.where(lesson.grid.heard, learner.predict(home, lesson.grid)[0], UNKNOWN)
            counts += agreement.confusion(truth[hidden], room[hidden], size)
            real, claimed = (timed_crossings(one, is_hub, cap_s) for one in (truth, room))
            _score(real, claimed, hidden & (truth != UNKNOWN), result)
    result.confusion_s = (counts * STEP_S).round(1).tolist()
    return result


def _score(
    real: Sequence[Crossing],
    claimed: Sequence[Crossing],
    tested: np.ndarray,
    result: HeldOut,
) -> None:
    finders = agreement.match(real, claimed)
    for one, finder in zip(real, finders, strict=True):
        if tested[steps_in(one.start_s)]:
            result.crossings += 1
            if finder != agreement.NOT_FOUND:
                result.errors_s.append(round(claimed[finder].duration_s - one.duration_s, 1))
    unmatched = (one for position, one in enumerate(claimed) if position not in finders)
    result.false_crossings += sum(bool(tested[steps_in(one.start_s)]) for one in unmatched)


def _folds(truths: Sequence[np.ndarray], is_hub: np.ndarray) -> tuple[list[np.ndarray], list[int]]:
    """Deal each room's stays round the folds, and cut up a room's only stay so that it is learnt.

    Return each step's fold, and the rooms that had only one stay.
    """
    stays = [
        (lesson, start, stop, int(truth[start]))
        for lesson, truth in enumerate(truths)
        for start, stop in zip(*runs(truth), strict=True)
        if truth[start] != UNKNOWN
    ]
    visits = np.bincount([room for *_, room in stays], minlength=len(is_hub))
    folds, dealt = [np.zeros(len(truth), int) for truth in truths], np.arange(len(is_hub))
    lone = 0
    for lesson, start, stop, room in reversed(stays):
        fold, truth = folds[lesson], truths[lesson]
        leads_on = stop < len(truth) and truth[stop] != UNKNOWN
        if visits[room] == 1:
            # Not all from the first fold, which would then have every walk to such rooms.
            thirds = np.arange(stop - start) * FOLDS // (stop - start)
            fold[start:stop], lone = (thirds + lone) % FOLDS, lone + 1
        elif is_hub[room] and leads_on:
            fold[start:stop] = fold[stop]
        else:
            fold[start:stop], dealt[room] = dealt[room] % FOLDS, dealt[room] + 1
            if leads_on and stop - start > 2 * _APPROACH_STEPS:
                fold[stop - _APPROACH_STEPS : stop] = fold[stop]
    return folds, np.flatnonzero((visits == 1) & ~is_hub).tolist()


def _heard_share(home: Home, lessons: Sequence[Lesson]) -> dict[str, float]:
    heard = [~np.isnan(one.grid.strongest_dbm[one.room != UNKNOWN]) for one in lessons]
    return dict(zip(home.gateways, np.concatenate(heard).mean(axis=0).tolist(), strict=True))
