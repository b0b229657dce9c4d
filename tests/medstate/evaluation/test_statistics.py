from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from medstate.evaluation import durations, states
from medstate.evaluation.ranking import Ranking


def scores_of(leads, folds=12, seed=0):
    noise = np.random.default_rng(seed).normal(size=(folds, len(leads)))
    return pd.DataFrame(noise + leads, columns=list("abcdef")[: len(leads)])


def test_a_method_that_always_wins_stands_apart():
    scores = scores_of([0, 10, 0])
    ranking = Ranking.of(scores)
    assert ranking.mean_ranks["b"] == 1
    assert ranking.cliques() == [(1, 2)]
    assert ranking.p == pytest.approx(stats.friedmanchisquare(scores.a, scores.b, scores.c).pvalue)
    assert ranking.pairs.p.iloc[-1] == pytest.approx(stats.wilcoxon(scores.a, scores.c).pvalue)
    assert ranking.pairs.p_holm[0] == pytest.approx(3 * 2 / 2**12)


@pytest.mark.parametrize("methods", [2, 3, 6])
def test_the_folds_needed_are_just_enough(methods):
    leads = 100 * np.arange(methods)
    needed = Ranking.of(scores_of(leads)).folds_needed
    assert Ranking.of(scores_of(leads, needed)).cliques() == []
    assert Ranking.of(scores_of(leads, needed - 1)).cliques() == [(0, methods - 1)]


def test_methods_that_tie_do_not_differ_and_one_alone_is_not_ranked():
    ranking = Ranking.of(pd.DataFrame(np.ones((8, 3))))
    assert (ranking.p, ranking.cliques()) == (1, [(0, 2)])
    assert Ranking.of(scores_of([0])) is Ranking.of(scores_of([0, 1], folds=1)) is None


@given(st.lists(st.integers(0, 4), min_size=2, max_size=6), st.integers(0, 99))
def test_a_clique_holds_no_pair_that_differs_and_cannot_grow(leads, seed):
    ranking = Ranking.of(scores_of(leads, seed=seed))
    names, differ = ranking.mean_ranks.index, ranking.pairs.set_index(["one", "other"]).differ

    def alike(first, last):
        return not any(differ[pair] for pair in combinations(names[first : last + 1], 2))

    for first, last in ranking.cliques():
        assert alike(first, last)
        assert first == 0 or not alike(first - 1, last)
        assert last == len(names) - 1 or not alike(first, last + 1)


def study(slowdown, people=6):
    """Ten windows a person, of which two are OFF, and each person tested by their own fold."""
    rng = np.random.default_rng(0)
    windows = pd.DataFrame(
        ("loo", "m", "", f"P{p}", f"P{p}", f"{p} {w}", "OFF" if w < 2 else "ON")
        for p in range(people)
        for w in range(10)
    ).set_axis([*states.KEYS, "participant", "window", "recorded_state"], axis=1)
    walks = windows.loc[windows.index.repeat(6)].reset_index(drop=True)
    usual_s = 5 + 3 * walks.participant.str[1:].astype(int)
    slowed = np.where(walks.recorded_state == "OFF", 1 + slowdown, 1)
    walks = walks.assign(
        pair="a-b", duration_s=usual_s * slowed * rng.lognormal(0, 0.1, len(walks))
    )
    facts = {"age": 60, "sex": "F", "years_since_diagnosis": 5, "updrs3_on": 20, "updrs3_off": 40}
    return windows, walks, pd.DataFrame(facts, windows.participant.unique())


def test_states_are_told_by_pace_and_by_a_leak_but_not_by_demographics():
    table = states.state_table(*study(0.3)).set_index("method")
    assert table.auroc.round(1).to_dict() == {
        "m": 1,
        states.DEMOGRAPHICS: 0.5,
        states.LEAKY_DEMOGRAPHICS: 1,
    }
    assert table.loc["m", ["fold", "people", "off_windows"]].tolist() == ["all", 6, 12]
    assert states.state_table(*study(0)).auroc[0] < 0.7


def test_no_walks_or_one_person_give_counts_but_no_score():
    windows, walks, people = study(0.3)
    assert np.isnan(states.state_table(windows, walks[:0], people).auroc[0])
    assert states.state_table(*study(0.3, people=1)).auroc.isna().all()


def test_the_labels_and_the_localiser_are_tested_side_by_side():
    table = durations.wilcoxon_table(study(0.3)[1], study(-0.3)[1]).query("pair == 'a-b'")
    assert table[["method", "n", "w", "p"]].to_numpy().tolist() == [
        ["labels", 6, 21, 1 / 64],
        ["m", 6, 0, 1],
    ]


def test_errors_that_cancel_in_the_mean_still_count():
    crossings = pd.DataFrame({"true_s": [10, 10, 10, None], "claimed_s": [13, 7, None, 10]})
    crossings = crossings.assign(protocol="p", method="m", ablation="", pair="a-b")
    row = durations.duration_table(crossings.eval("error_s = claimed_s - true_s")).iloc[0]
    assert (row.labelled, row.claimed, row.found) == (3, 3, 2)
    assert (row.true_mean_s, row.claimed_mean_s) == (10, 10)
    assert (row.bias_s, row.mean_absolute_error_s) == (0, 3)
