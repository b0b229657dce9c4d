from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from benchmarks.localiser.folds import sphere
from benchmarks.states.splicing import WINDOW, as_recording, spliced_day
from localisation import features, quality
from localisation.grid import DEVIATION, MEAN, build_grid
from localisation.steps import step_at
from localisation.track import UNKNOWN
from medstate.rules import day_bounds
from medstate.transitions import find_transitions

WAY = ["origin", "destination"]


@pytest.fixture(scope="module")
def folds(datasets):
    return sphere()


def spliced(fold, off=(False,) * 4, seed=0, **options):
    start = step_at(day_bounds(date(2025, 6, 2), fold.home.zone)[0])
    return spliced_day(fold.teacher, fold.home, start, off, np.random.default_rng(seed), **options)


def transitions(lesson, fold):
    return find_transitions(lesson.labels.visits(), fold.home, max_duration_s=np.inf)


def test_every_person_gives_a_whole_day_with_about_the_crossings_asked_for(folds):
    counts = []
    for seed, fold in enumerate(folds):
        day = spliced(fold, seed=seed)
        assert len(day.grid) == len(day.labels) == 4 * WINDOW
        assert (day.labels.room != UNKNOWN).all()
        found = transitions(day, fold)
        assert len(found) == (~day.labels.visits().room.isin(fold.home.hubs)).sum() - 1
        counts.append(len(found) / 4)
    assert np.mean(counts) == pytest.approx(15, abs=2)


def test_durations_are_log_normal_about_each_ways_own_median(folds):
    fold = folds[0]
    found = transitions(spliced(fold, crossings=200, spread=0.4), fold)
    real_s = transitions(fold.teacher, fold).groupby(WAY).duration_s.median().rename("real_s")
    found = found.join(real_s, on=WAY, how="inner")
    logs = np.log(found.duration_s / found.real_s)
    assert (logs.mean(), logs.std()) == pytest.approx((0, 0.4), abs=0.05)


def test_off_and_pace_lengthen_only_their_own_crossings(folds):
    fold = folds[2]
    day = spliced(fold, [False, True], crossings=100, spread=0, slowdown=0.5, pace=2)
    found = transitions(day, fold)
    is_off = found.start.map(step_at) >= day.grid.start + WINDOW
    usual_s = transitions(spliced(fold, crossings=100, spread=0), fold).groupby(WAY).duration_s
    expected_s = found.join(usual_s.first().rename("usual_s"), on=WAY).usual_s
    assert np.allclose(found.duration_s, expected_s * np.where(is_off, 3, 2), atol=0.5)


def test_signals_come_from_the_labelled_room_and_a_slow_wrist_keeps_moving(folds):
    fold = folds[0]
    source = fold.teacher
    numbered = np.broadcast_to(
        np.arange(len(source.grid))[:, None, None], source.grid.rssi_dbm.shape
    )
    marked = replace(source, grid=replace(source.grid, rssi_dbm=numbered))
    moved_g = []
    for pace in (1, 2):
        day = spliced(replace(fold, teacher=marked), crossings=100, spread=0, pace=pace)
        came_from = day.grid.rssi_dbm[:, 0, 0]
        assert (source.room[came_from] == day.room).mean() > 0.995
        in_hub = np.isin(fold.home.rooms, fold.home.hubs)[day.room]
        assert np.diff(came_from)[in_hub[1:]].all()
        moved_g.append(np.nanmean(features.movement_g(day.grid)[in_hub]))
    assert moved_g[1] == pytest.approx(moved_g[0], rel=0.1)


def test_slivers_and_jumps_between_rooms_are_left_out(folds):
    fold = folds[1]  # its labels go straight from bed1 to bath
    room = fold.teacher.labels.room.copy()
    toilet = fold.home.rooms.index("toilet")
    entered = np.argmax(room == toilet)
    room[entered - 24 : entered] = toilet  # leaves two steps of stairs after bed2
    broken = replace(fold.teacher, labels=replace(fold.teacher.labels, room=room))
    found = transitions(spliced(replace(fold, teacher=broken), crossings=100), fold)
    pairs = set(map(frozenset, found[WAY].to_numpy()))
    assert pairs and not pairs & {frozenset(["bed1", "bath"]), frozenset(["bed2", "toilet"])}


def test_the_recording_gives_the_grid_back_and_looks_worn(folds):
    day = spliced(folds[4], [False])
    grid = build_grid([as_recording(day)], day.grid.gateways, day.grid.start, day.grid.stop)
    np.testing.assert_array_equal(grid.rssi_dbm, day.grid.rssi_dbm)
    kept = np.s_[:, :, [MEAN, DEVIATION]]
    np.testing.assert_allclose(grid.acceleration_g[kept], day.grid.acceleration_g[kept], atol=1e-5)
    assert not quality.not_worn(grid).any()
