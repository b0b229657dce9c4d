"""What every method in the catalogue must do. Networks get a few epochs, which is enough here."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import cycle

import numpy as np
import pytest

from benchmarks.localiser.folds import simulate_walk
from localisation import catalogue
from localisation.fusion import CLASSIFIERS, FUSIONS
from localisation.grid import build_grid
from localisation.localiser import CannotLearn, Lesson, Localiser
from localisation.track import UNKNOWN
from medstate.simulation import Person, bungalow

PERSON = Person("HC1", bungalow())
HOME = PERSON.plan.home
BRIEFLY = {
    "epochs": 12,
    "widths": (16,),
    "sizes": (30,),
    "trees": 5,
    "folds": 3,
    "batch_frames": 8,
    "width": 16,
    "shortcut_batches": 80,
    "whole_batches": 10,
}

# What takes further training tries each fusion once, with the classifiers taking turns.
IN_TURN = {"-".join(parts) for parts in zip(FUSIONS, cycle(CLASSIFIERS), strict=False)}
each_method = pytest.mark.parametrize("name", catalogue.METHODS)
each_kind = pytest.mark.parametrize(
    "name", [x for x in catalogue.METHODS if x in IN_TURN or x not in catalogue.FUSION_PAPER]
)


@cache
def walk(wrists=1, seed=0):
    return simulate_walk(PERSON, minutes=5, seed=seed, wrists=wrists)


def train(name, *lessons, seed=0):
    method = catalogue.METHODS[name]()
    for setting in BRIEFLY.keys() & vars(method).keys():
        setattr(method, setting, BRIEFLY[setting])
    return Localiser.train(name, method, HOME, lessons, seed)


@cache
def trained(name, wrists=(1,)):
    return train(name, *(walk(count, seed) for seed, count in enumerate(wrists)))


def accuracy(localiser, lesson):
    return (localiser.locate(lesson.grid).room == lesson.room).mean()


def assert_learnt(localiser, lesson):
    """Acceleration alone cannot tell these rooms apart, but it must still name one."""
    if localiser.name.startswith("accel-"):
        assert (localiser.locate(lesson.grid).room[lesson.grid.heard] != UNKNOWN).all()
    else:
        assert accuracy(localiser, lesson) > 0.5


def assert_same(one, other):
    np.testing.assert_array_equal(one.room, other.room)
    np.testing.assert_array_equal(one.confidence, other.confidence)


def without_acceleration(lesson):
    nothing = np.full_like(lesson.grid.acceleration_g, np.nan)
    return replace(lesson, grid=replace(lesson.grid, acceleration_g=nothing))


@each_kind
def test_the_seed_decides_the_result(name):
    grid = walk(seed=9).grid
    first, again, other = trained(name), train(name, walk()), train(name, walk(), seed=1)
    assert_same(first.locate(grid), again.locate(grid))
    if not name.endswith(("knn", "lda", "svm")):  # these leave nothing to chance
        assert (first.locate(grid).confidence != other.locate(grid).confidence).any()


@each_method
def test_it_survives_being_stored(name):
    grid, loaded = walk(seed=9).grid, catalogue.load(trained(name).to_bytes())
    assert (loaded.name, loaded.home) == (name, HOME)
    assert_same(loaded.locate(grid), trained(name).locate(grid))


@each_method
def test_gaps_stay_gaps_but_lost_packets_do_not_make_one(name):
    grid = walk(seed=9).grid
    hidden = np.zeros(grid.has_row.shape, bool)
    hidden[301:452] = hidden[800:810] = True
    track = trained(name).locate(grid.without(hidden))
    assert (track.room[301:452] == UNKNOWN).all()
    assert (track.confidence[301:452] == 0).all()
    assert (track.room[460:-20] != UNKNOWN).all()
    assert ((track.confidence >= 0) & (track.confidence <= 1)).all()


@pytest.mark.parametrize("taught", [(1,), (2,), (1, 2)])
@pytest.mark.parametrize("worn", [1, 2])
@each_kind
def test_any_wrists_may_teach_and_any_be_worn(name, taught, worn):
    assert_learnt(trained(name, taught), walk(worn, seed=9))


@pytest.mark.parametrize("steps", [0, 1, 2, 26])
@each_method
def test_a_tiny_grid(name, steps):
    grid = walk(seed=9).grid
    tiny = grid.between(grid.start + 103, grid.start + 103 + steps)
    track = trained(name).locate(tiny)
    assert (track.start, len(track)) == (tiny.start, steps)
    assert (track.room != UNKNOWN).all()
    assert len(track.visits()) <= steps


@each_method
def test_a_grid_with_no_wearable(name):
    track = trained(name).locate(build_grid([], HOME.gateways, 100, 200))
    assert (track.room == UNKNOWN).all()
    assert track.visits().empty


@each_kind
def test_acceleration_is_optional(name):
    unseen = without_acceleration(walk(seed=9))
    assert_learnt(train(name, without_acceleration(walk())), unseen)
    assert_learnt(trained(name), unseen)


@each_kind
def test_a_room_with_no_labels_is_never_predicted(name):
    lesson, kitchen = walk(), HOME.rooms.index("kitchen")
    room = np.where(lesson.labels.room == kitchen, UNKNOWN, lesson.labels.room)
    localiser = train(name, Lesson(lesson.grid, replace(lesson.labels, room=room)))
    assert kitchen not in localiser.locate(lesson.grid).room


@each_method
def test_too_few_labels_are_refused(name):
    lesson = walk()
    few = Lesson(lesson.grid.between(lesson.grid.start, lesson.grid.start + 50), lesson.labels)
    with pytest.raises(CannotLearn):
        train(name, few)


@each_method
def test_where_the_grid_starts_does_not_matter(name):
    grid = walk(seed=9).grid
    middle = grid.start + 500, grid.stop - 500
    whole = trained(name).locate(grid).between(*middle)
    cut = trained(name).locate(grid.between(grid.start + 37, grid.stop - 41)).between(*middle)
    np.testing.assert_array_equal(whole.room, cut.room)
    np.testing.assert_allclose(whole.confidence, cut.confidence, atol=1e-3)


@each_kind
def test_threads_may_share_a_localiser(name):
    localiser, grids = trained(name), [walk(seed=seed).grid for seed in (0, 9)] * 2
    with ThreadPoolExecutor(4) as pool:
        for grid, track in zip(grids, pool.map(localiser.locate, grids), strict=True):
            assert_same(track, localiser.locate(grid))
