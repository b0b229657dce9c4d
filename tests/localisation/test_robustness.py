"""The default localiser in daily life, on the simulator."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.localiser import folds
from localisation import catalogue
from medstate.simulation import Person, flat

PLAN = flat()
HOME = PLAN.home


@pytest.fixture(scope="module")
def localiser():
    return catalogue.train(HOME, [folds.simulate_walk(Person("HC1", PLAN, speed_m_s=1.0))])


@pytest.fixture(scope="module")
def day():
    return folds.simulate_day(Person("PD1", PLAN, speed_m_s=0.7), hours=8, seed=1)


def test_it_never_jumps_between_rooms_that_share_no_door(localiser, day):
    rng = np.random.default_rng(0)
    lengths = rng.integers(1, 200, size=300)
    spliced = np.concatenate([rng.integers(len(day.grid) - 200) + np.arange(n) for n in lengths])
    grid = replace(
        day.grid,
        rssi_dbm=day.grid.rssi_dbm[spliced],
        acceleration_g=day.grid.acceleration_g[spliced],
        has_row=day.grid.has_row[spliced],
    )
    room = localiser.locate(grid).room
    assert (room[1:] != room[:-1]).sum() > 50
    assert HOME.adjacency()[room[:-1], room[1:]].all()
