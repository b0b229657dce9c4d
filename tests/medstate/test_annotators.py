import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from localisation.home import Home
from localisation.track import UNKNOWN
from medstate.annotators import Agreement, disputes

HOME = Home.describe("UTC", ["hall", "a", "b"], ["hall"], ["g"])
HALL, A, B = range(3)
tracks = st.lists(st.integers(UNKNOWN, B), min_size=40, max_size=40).map(np.array)


def track(*stays):
    return np.concatenate([np.full(round(5 * seconds), room) for room, seconds in stays])


@given(tracks, tracks)
def test_kappa_is_cohens_and_the_disputes_are_all_the_differences(first, second):
    both = (first != UNKNOWN) & (second != UNKNOWN)
    if len({*first[both], *second[both]}) > 1:
        expected = cohen_kappa_score(first[both], second[both])
        assert Agreement.of(first, second).kappa == pytest.approx(expected, abs=1e-9)
    for one in disputes(first, second, HOME, 60):
        first[one.start : one.stop] = one.second
    assert (first == second).all()


def test_a_dispute_weighs_what_it_does_to_a_transition():
    first = track((A, 20), (HALL, 5), (B, 20), (HALL, 4), (A, 50), (B, 30), (A, 9))
    second = track((A, 20), (HALL, 7), (B, 22), (A, 89))
    found = disputes(first, second, HOME, 60)
    assert [(one.stake_s, one.makes_transition) for one in found] == [
        (2, False),
        (64, True),
        (0, False),
    ]
    agreement = Agreement.of(first, second)
    assert (agreement.differences_s, agreement.unmatched) == ([0, 2], 5)
