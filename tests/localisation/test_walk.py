from dataclasses import replace

import pytest

from benchmarks.localiser import folds
from localisation.home import Home
from localisation.steps import steps_in
from localisation.walk import LONGEST_STAY_S, clock_offset_s, planned_pairs, stays_of
from medstate.simulation import Person, bungalow

PERSON = Person("HC1", bungalow())


@pytest.fixture(scope="module")
def walk():
    return folds.simulate_walk(PERSON, minutes=12, wrists=1)


@pytest.mark.parametrize("offset_s", [0, 7.4, -93, 3600])
def test_the_signals_show_how_far_the_clocks_differ(walk, offset_s):
    by_the_phone = replace(walk.labels, start=walk.labels.start - steps_in(offset_s))
    assert clock_offset_s(walk.grid, by_the_phone) == pytest.approx(offset_s, abs=1)


def test_someone_elses_signals_show_no_offset(walk):
    assert clock_offset_s(folds.simulate_day(PERSON, hours=2).grid, walk.labels) is None


def test_real_walks_give_their_offset_or_none(datasets):
    for fold in folds.sphere():
        assert abs(clock_offset_s(fold.teacher.grid, fold.teacher.labels)) <= 1
    # These have a minute of each room, and no door.
    assert {clock_offset_s(f.teacher.grid, f.teacher.labels) for f in folds.shib()} == {None}


def test_pauses_and_forgotten_stays_are_not_labelled():
    late = 9000 + 1000 * LONGEST_STAY_S + 1
    taps = [(0, "hall"), (3000, ""), (5000, "hall"), (9000, "kitchen"), (late, "")]
    assert stays_of(taps) == [(0, 3000, "hall"), (5000, 9000, "hall")]


def test_the_plan_passes_every_door_of_a_hub_and_asks_for_nothing_impossible():
    doors = ["hall a", "hall b", "hall stairs", "stairs c", "c suite", "b porch", "porch d"]
    rooms, hubs = ["a", "b", "c", "d", "suite"], ["hall", "stairs", "porch"]
    home = Home.describe("UTC", rooms + hubs, hubs, ["g"], [door.split() for door in doors])
    assert set(planned_pairs(home)) == {("a", "b"), ("b", "c"), ("a", "c"), ("b", "d")}
    assert planned_pairs(replace(home, hubs=())) == []
