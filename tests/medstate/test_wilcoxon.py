from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata, wilcoxon

from medstate.wilcoxon import TOO_FEW, compare_states, hodges_lehmann, signed_rank, state_means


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


def compared(walks):
    return compare_states(state_means(walks))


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
        columns=["participant", "spell", "recorded_state", "duration_s"],
    )
    tests = compared(walks.assign(pair="a-b"))
    assert tests[["pair", "n", "w"]].to_numpy().tolist() == [["a-b", 1, 0], ["all", 1, 0]]


def walks_with(**differences):
    rows = [
        (pair, person, state, 20 + difference * (state == "OFF"))
        for pair, people in differences.items()
        for person, difference in enumerate(people)
        for state in ("ON", "OFF")
    ]
    columns = ["pair", "participant", "recorded_state", "duration_s"]
    return pd.DataFrame(rows, columns=columns).assign(spell=0)


def signed(*negative):
    return [-rank if rank in negative else rank for rank in range(1, 13)]


def test_table_4_with_two_sided_and_adjusted_p():
    tests = compared(walks_with(a=signed(3), b=signed(2), c=signed(2, 12))).set_index("pair")
    assert tests.w[:3].tolist() == [75, 76, 64]
    assert tests.p_two_sided["c"] == pytest.approx(0.052, abs=0.001)
    assert tests.p_holm.tolist() == pytest.approx((tests.p * [2, 3, 1, 1]).tolist())
    assert (tests.mean_on_s["a"], tests.mean_off_s["a"]) == (20, 26)
    assert set(tests.note) == {""}


def test_remap_sit_to_stand(datasets):
    rows = pd.read_csv(datasets / "remap/sit_to_stand.csv")
    walks = pd.DataFrame(
        {
            "participant": rows["Participant ID number"],
            "duration_s": pd.to_numeric(rows.sts_whole_episode_duration, errors="coerce"),
            "recorded_state": rows.On_or_Off_medication.str.split().str[0].str.upper(),
        }
    )
    test = compared(walks.assign(pair="chair", spell=0)).iloc[0]
    assert (test.n, test.w, round(test.p, 4)) == (11, 54, 0.0337)


@pytest.mark.parametrize(
    ("people", "pairs", "too_few"), [(4, 1, 1), (5, 1, 0), (5, 2, 1), (6, 3, 0)]
)
def test_too_few_people_give_the_figures_and_say_so(people, pairs, too_few):
    test = compared(walks_with(**{f"p{n}": range(1, people + 1) for n in range(pairs)})).iloc[0]
    assert test.p == 0.5**people
    assert (test.note == TOO_FEW) == too_few == (test.p_holm >= 0.05)


@pytest.mark.parametrize("count", [6, 9, 15])
def test_interval_holds_the_shifts_that_the_test_does_not_reject(count):
    differences = np.random.default_rng(count).normal(1, 1, count)
    effect, low, high = hodges_lehmann(differences)
    inside, outside = [low + 1e-6, effect, high - 1e-6], [low - 1e-6, high + 1e-6]
    assert all(wilcoxon(differences - shift).pvalue > 0.05 for shift in inside)
    assert all(wilcoxon(differences - shift).pvalue <= 0.05 for shift in outside)
    assert np.isnan(hodges_lehmann(differences[:5])[1])
