from dataclasses import replace

import numpy as np
import pytest

from benchmarks.localiser import folds
from localisation.acceptance import FOLDS, HeldOut, hold_out
from localisation.home import Home
from localisation.track import UNKNOWN
from localisation.verdict import Grade, Verdict
from medstate.simulation import Person, bungalow

PLAN = bungalow()
HOME = Home.describe("UTC", ["hall", "a", "b"], ["hall"], ["g", "h"])
GOOD = HeldOut(
    [[40, 5, 5, 0], [0, 200, 0, 0], [1, 0, 199, 0]], [], {"g": 1, "h": 0.3}, 12, 0, [1] * 12
)


@pytest.fixture(scope="module")
def walk():
    return folds.simulate_walk(Person("HC1", PLAN), minutes=12, wrists=1)


def test_each_moment_is_judged_once_by_a_method_that_was_not_told_it(walk):
    told = []

    class Parrot:
        def fit(self, home, lessons, seed):
            told.append(lessons[0].room)

        def predict(self, home, grid):
            return told[-1], None

    held = hold_out(Parrot, PLAN.home, [walk], cap_s=60)
    labelled = walk.room != UNKNOWN
    assert (np.sum(np.array(told) != UNKNOWN, axis=0)[labelled] == FOLDS - 1).all()
    assert all(set(room) >= set(walk.room) for room in told)
    assert np.sum(held.confusion_s) == pytest.approx(labelled.sum() / 5, abs=2)
    assert (np.trace(held.confusion_s), held.errors_s) == (0, [])
    assert Verdict(PLAN.home, held).grade == Grade.POOR


def test_a_method_that_is_late_at_each_exit_gets_that_error(walk):
    in_hall = walk.room == PLAN.home.rooms.index("hall")
    late = np.where(np.roll(in_hall, 10), np.roll(walk.room, 10), walk.room)

    class Late:
        def fit(self, home, lessons, seed):
            pass

        def predict(self, home, grid):
            return late, None

    held = hold_out(Late, PLAN.home, [walk], cap_s=60)
    assert held.crossings > 10
    assert (held.errors_s, held.false_crossings) == ([2] * held.crossings, 0)


@pytest.mark.parametrize(
    ("change", "grade", "words"),
    [
        ({}, Grade.GOOD, ""),
        ({"heard_share": {"g": 1, "h": 0}}, Grade.POOR, "gateway h heard next to nothing"),
        ({"confusion_s": [[9, 0, 0, 0], [0, 90, 110, 0], [0, 0, 99, 0]]}, Grade.POOR, "b for 55%"),
        ({"confusion_s": [[9, 0, 0, 0], [0, 99, 0, 0], [0, 0, 0, 0]]}, Grade.LIMITED, "time in b"),
        ({"visited_once": ["a"]}, Grade.LIMITED, "only once"),
        ({"crossings": 3, "errors_s": [0, 0, 0]}, Grade.POOR, "the labels have 3"),
        ({"errors_s": [1] * 9}, Grade.LIMITED, "9 of 12"),
        ({"false_crossings": 6}, Grade.POOR, "6 crossings were claimed"),
        ({"errors_s": [-4, 4] * 6}, Grade.LIMITED, "out by 4.0 s"),
    ],
)
def test_each_fault_is_named_and_graded(change, grade, words):
    verdict = Verdict(HOME, replace(GOOD, **change))
    assert verdict.grade == grade
    assert [words in one.finding for one in verdict.concerns] == [True] * bool(words)
