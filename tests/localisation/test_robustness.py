"""The default localiser in daily life, on the simulator."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from benchmarks.localiser import alterations, folds, measures
from benchmarks.localiser.trials import MISHAPS, Trial
from localisation.compact import CompactMethod
from localisation.track import UNKNOWN
from medstate.simulation import Person, flat

PLAN = flat()
HOME = PLAN.home


@pytest.fixture(scope="module")
def day():
    return folds.simulate_day(Person("PD1", PLAN, speed_m_s=0.7), hours=8, seed=1)


@pytest.fixture(scope="module")
def trial(day):
    teacher = folds.simulate_walk(Person("HC1", PLAN, speed_m_s=1.0))
    return Trial.train(CompactMethod, [folds.Fold(HOME, teacher, [day])], seed=0)


def assert_works(outcomes, error_s=2):
    figures = measures.accuracy(outcomes)
    assert figures["room F1"] > 97
    assert min(figures["found, %"], figures["real, %"]) > 90
    assert figures["error, s"] < error_s


def test_another_persons_crossings_are_found_and_timed(trial):
    assert_works(trial.outcomes())


@pytest.mark.parametrize("mishap", MISHAPS.values(), ids=MISHAPS)
def test_a_mishap_costs_little(trial, mishap):
    before, after = (measures.accuracy(o) for o in (trial.outcomes(), trial.outcomes(mishap)))
    assert after["room F1"] > before["room F1"] - 2
    assert after["real, %"] > 90
    assert after["found, %"] > 70  # a crossing that meets an outage is not timed
    assert after["error, s"] < before["error, s"] + 1.5


def test_one_wrist_is_enough(trial):
    one_wrist = trial.outcomes(partial(alterations.on_one_wrist, wearable="right"))
    assert_works(one_wrist, error_s=4)  # from 2 to 3.5 s, by the seed


def test_bands_may_be_swapped_between_the_wrists(trial, day):
    assert not np.array_equal(alterations.swapped(day).grid.rssi_dbm, day.grid.rssi_dbm, True)
    assert_works(trial.outcomes(alterations.swapped))


def test_a_route_needs_no_doors(trial):
    unaware = [replace(one, home=replace(HOME, doors=())) for one in trial.localisers]
    assert_works(replace(trial, localisers=unaware).outcomes())


def test_trials_of_doors_and_wrists_learn_the_home_again(trial):
    hasty = replace(trial, method=partial(CompactMethod, shortcut_batches=1, whole_batches=0))
    (unaware,), (left,) = hasty.without_doors().localisers, hasty.taught_on("left").folds
    assert unaware.method is not trial.localisers[0].method
    assert not unaware.home.doors
    assert np.isnan(left.teacher.grid.rssi_dbm).all(axis=(0, 2)).tolist() == [False, True]


@pytest.mark.parametrize("factor", [1.25, 1.5, 2])
def test_a_slower_crossing_stays_slower(trial, factor):
    assert measures.time_kept(trial.outcomes(), trial.stretched(factor))["kept, %"] > 75


def test_hours_of_sitting_give_no_transitions(trial):
    figures = trial.sitting(alterations.with_tremor)
    assert figures["hours"] >= 6
    assert figures["transitions"] == 0


def test_confidence_is_lower_for_wrong_visits(trial):
    figures = measures.separation(trial.outcomes(alterations.with_wild_gains))
    assert figures["AUROC, visit is right"] > 0.65  # from 0.70 to 0.78, by the seed
    assert figures["AUROC, transition is real"] > 0.7


def test_it_neither_jumps_nor_darts_between_rooms(trial, day):
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 400, size=300)
    spliced = np.concatenate([rng.integers(len(day.grid) - 400) + np.arange(n) for n in lengths])
    lesson = alterations.replayed(day, spliced)
    (outcome,) = replace(trial, folds=[replace(trial.folds[0], scored=[lesson])]).outcomes()
    before, after = outcome.track.room[:-1], outcome.track.room[1:]
    assert (before != after).sum() > 50
    assert HOME.adjacency()[before, after][(before != UNKNOWN) & (after != UNKNOWN)].all()
    assert outcome.claimed.duration_s.min() >= 1.5
