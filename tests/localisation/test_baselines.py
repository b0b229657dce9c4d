from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks.localiser.folds import simulate_walk
from localisation import catalogue
from localisation.ablation import Ablated
from localisation.localiser import Localiser
from localisation.networks.published import PublishedMethod
from localisation.networks.tener import RelativeAttention
from localisation.track import UNKNOWN
from medstate.simulation import Person, bungalow

PERSON = Person("HC1", bungalow())
HOME = PERSON.plan.home


@pytest.fixture(scope="module")
def walk():
    return simulate_walk(PERSON, minutes=4, wrists=1)


def test_teners_attention_is_relative_directed_and_unscaled():
    torch.manual_seed(0)
    attend, x = RelativeAttention(width=8, steps=3), torch.randn(1, 3, 8)
    torch.nn.init.normal_(attend.u), torch.nn.init.normal_(attend.v)
    query, key, value = (one[0, :, :2] for one in (attend.query(x), x, attend.value(x)))
    scores = torch.empty(3, 3)
    for t, j in np.ndindex(3, 3):
        offset = torch.tensor([np.sin(t - j), np.cos(t - j)], dtype=torch.float32)
        scores[t, j] = (query[t] + attend.u[0, 0]) @ key[j] + (query[t] + attend.v[0, 0]) @ offset
    torch.testing.assert_close(attend(x)[0, :, :2], scores.softmax(dim=1) @ value)


@pytest.mark.parametrize(("name", "has_crf"), [("dtml", False), ("alt-dtml", True)])
def test_only_the_altered_dtml_learns_how_rooms_follow_each_other(walk, name, has_crf):
    method = PublishedMethod(name, widths=(8,), epochs=3)
    method.fit(HOME, [walk], 0)
    assert method.network.moves.any() == has_crf


def test_the_search_keeps_the_settings_that_validate_best(walk):
    published = catalogue.AS_PUBLISHED["tener"]()
    assert (published.widths, published.epochs) == ((128, 256), 300)
    method = replace(published, widths=(8,), epochs=8, batch_frames=8)
    method.fit(HOME, [walk], 0)
    assert method.choices() == {"width": 8, "learning_rate": 0.01}
    forest = replace(catalogue.AS_PUBLISHED["rf"](), sizes=(10,), leaf_frames=(40, 1))
    forest.fit(HOME, [walk], 0)
    assert forest.choices() == {"trees": 10, "leaf_frames": 1}


def test_an_ablated_method_sees_nothing_that_was_taken_away(walk):
    method = Ablated(catalogue.METHODS["early-lda"](), HOME.gateways[:2], acceleration=False)
    localiser = Localiser.train("", method, HOME, [walk], 0)
    rssi_dbm = walk.grid.rssi_dbm.copy()
    rssi_dbm[:, :, 2:] += 20
    other = replace(walk.grid, rssi_dbm=rssi_dbm, acceleration_g=walk.grid.acceleration_g * 3)
    track = localiser.locate(walk.grid)
    np.testing.assert_array_equal(track.confidence, localiser.locate(other).confidence)

    rssi_dbm[:, :, :2] = np.nan  # out of their range, but not a gap
    assert (localiser.locate(replace(other)).room[walk.grid.heard] != UNKNOWN).all()
