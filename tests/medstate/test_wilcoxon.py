from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

from medstate.wilcoxon import compare_states, signed_rank


@pytest.mark.parametrize(
    ("negative", "w", "z", "p"),
    [([3], 75, 2.824, 0.00122), ([2], 76, 2.903, 0.00073), ([2, 12], 64, 1.961, 0.0261)],
)
def test_table_4_of_the_paper(negative, w, z, p):
    test = signed_rank(np.array([-rank if rank in negative else rank for rank in range(1, 13)]))
    assert (test.n, test.w, round(test.z, 3)) == (12, w, z)
    assert test.p == pytest.approx(p, rel=0.01)


@given(st.lists(st.integers(-3, 3).filter(bool), min_size=1, max_size=9))
def test_p_counts_every_choice_of_signs_even_with_ties(differences):
    test, ranks = signed_rank(np.array(differences)), rankdata(np.abs(differences))
    sums = np.array(list(product([0, 1], repeat=len(ranks)))) @ ranks
    assert test.p == pytest.approx((sums >= test.w).mean())


def test_float_noise_neither_breaks_a_tie_nor_makes_a_difference():
    test = signed_rank(np.array([0.3 - 0.2, 0.1 - 0.2, 0.1 + 0.2 - 0.3]))
    assert (test.n, test.w) == (2, 1.5)


def test_durations_from_different_localisers_are_not_compared():
    walks = pd.DataFrame(
        [
            ("P1", "old", "ON", 5),
            ("P1", "new", "OFF", 9),
            ("P2", "old", "ON", 5),
            ("P2", "old", "OFF", 4),
        ],
        columns=["participant", "localiser", "recorded_state", "duration_s"],
    )
    tests = compare_states(walks.assign(pair="a-b"))
    assert {pair: (test.n, test.w) for pair, test in tests.items()} == {
        "a-b": (1, 0),
        "all": (1, 0),
    }
