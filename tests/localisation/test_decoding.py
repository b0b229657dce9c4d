from itertools import product

import numpy as np
import pytest

from localisation.decoding import marginals, viterbi


@pytest.mark.parametrize("steps", [1, 2, 5])
@pytest.mark.parametrize("seed", range(4))
def test_the_best_path_and_the_marginals_match_brute_force(steps, seed):
    rng = np.random.default_rng(seed)
    scores, moves = 2 * rng.normal(size=(steps, 4)), rng.normal(size=(4, 4))
    moves[0, 2] = moves[2, 1] = scores[:, 3] = -np.inf
    paths = np.array(list(product(range(4), repeat=steps)))
    totals = scores[range(steps), paths].sum(axis=1) + moves[paths[:, :-1], paths[:, 1:]].sum(
        axis=1
    )
    expected = np.einsum("p,psr->sr", np.exp(totals), np.eye(4)[paths]) / np.exp(totals).sum()

    assert viterbi(scores, moves).tolist() == paths[totals.argmax()].tolist()
    np.testing.assert_allclose(marginals(scores, moves), expected, atol=1e-12)


def test_a_day_of_strong_scores_does_not_underflow():
    scores = np.random.default_rng(0).normal(-500, 30, size=(86_400, 3))
    moves = np.array([[0, -20, -np.inf], [-20, 0, -20], [-np.inf, -20, 0]])
    np.testing.assert_allclose(marginals(scores, moves).sum(axis=1), 1)
