import json
import subprocess
import sys
from dataclasses import asdict, replace
from functools import cache

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_score

from benchmarks.localiser.folds import simulate_walk
from localisation import agreement
from localisation.advisor import F1_TOLERANCE, advise, best_gateways
from localisation.agreement import Crossing
from localisation.localiser import Lesson
from localisation.track import UNKNOWN
from medstate.simulation import Person, bungalow

PERSON = Person("HC1", bungalow())
HOME = PERSON.plan.home


@cache
def walk():
    return simulate_walk(PERSON, minutes=16, wrists=1)


def with_a_gateway(name, rssi_dbm):
    grid = walk().grid
    home = replace(HOME, gateways=(name, *HOME.gateways))
    heard = np.concatenate([rssi_dbm.astype(np.float32), grid.rssi_dbm], axis=2)
    return home, [replace(walk(), grid=replace(grid, gateways=home.gateways, rssi_dbm=heard))]


def test_a_dead_gateway_adds_nothing_and_is_not_kept():
    home, lessons = with_a_gateway("dead", np.full((len(walk().grid), 1, 1), np.nan))
    advice = advise(home, lessons)
    worth = {one.name: one for one in advice.gateways}
    assert (worth["dead"].f1_lost, worth["dead"].crossings_lost) == (0, 0)
    assert advice.gateways[0].f1_lost > 0.005
    assert "dead" not in advice.smallest + best_gateways(home, lessons, 3)
    assert advice.smallest_f1 >= advice.f1 - F1_TOLERANCE > 0.85
    assert advice.crossings >= advice.found > 0.7 * advice.crossings
    assert json.loads(json.dumps(asdict(advice))) == asdict(advise(home, lessons))


def test_a_gateway_that_tells_every_room_makes_others_needless():
    home, lessons = with_a_gateway("oracle", -95 + 10 * walk().room[:, None, None])
    assert best_gateways(home, lessons, 1) == ["oracle"]
    assert len(advise(home, lessons).smallest) < 4
    grid = lessons[0].grid
    brief = advise(home, [Lesson(grid.between(grid.start, grid.start + 1500), walk().labels)])
    assert brief.crossings < 20
    assert brief.smallest == list(home.gateways)  # too few to say that any can go


def test_labels_that_the_radio_cannot_explain_score_badly():
    labels = walk().labels
    rooms = np.random.default_rng(0).integers(len(HOME.rooms), size=len(labels))
    shuffled = replace(labels, room=rooms[np.arange(len(labels)) // 100])
    assert advise(HOME, [Lesson(walk().grid, shuffled)]).f1 < 0.4


def test_too_little_gets_no_advice():
    grid, labels = walk().grid, walk().labels
    assert advise(HOME, []) is None
    assert advise(HOME, [Lesson(grid.between(grid.start, grid.start + 500), labels)]) is None
    assert advise(HOME, [Lesson(grid, replace(labels, room=labels.room * 0))]) is None


def test_advice_needs_no_large_library():
    code = "import sys, localisation.advisor; sys.exit(bool({'torch', 'sklearn'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(UNKNOWN, 3)), min_size=1))
def test_scores_are_scikit_learns(steps):
    truth, room = np.array(steps).T
    scores = agreement.overall_scores(agreement.confusion(truth, room, 4))
    options = {"average": "weighted", "zero_division": 0}
    assert np.isclose(scores["f1"], f1_score(truth, room, **options))
    assert np.isclose(scores["precision"], precision_score(truth, room, **options))
    assert np.isclose(scores["accuracy"], (truth == room).mean())


def test_specificity_is_the_share_of_other_rooms_time_that_is_not_claimed():
    counts = agreement.confusion(np.array([0, 0, 1, 1, 1, 1]), np.array([0, 1, 0, 1, 1, -1]), 2)
    scores = agreement.room_scores(counts)
    assert scores["sensitivity"].tolist() == [0.5, 0.5]
    assert scores["specificity"].tolist() == [0.75, 0.5]


def test_a_claim_finds_one_crossing_nearby_between_the_same_rooms():
    real = [Crossing("a", "b", 10, 14), Crossing("a", "b", 15, 18), Crossing("b", "a", 50, 55)]
    claims = [Crossing("a", "b", 50, 55), Crossing("a", "b", 12, 16), Crossing("b", "a", 61, 65)]
    assert agreement.match(real, claims).tolist() == [1, -1, -1]
