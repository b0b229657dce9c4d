"""Whether people walk more slowly OFF than ON: Table 4 of Jovan et al. 2023."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from medstate.recorded_states import OFF, ON

ALL_PAIRS = "all"


@dataclass(frozen=True)
class SignedRank:
    n: int  # differences that are not zero
    w: float | None = None  # the sum of the positive ranks
    z: float | None = None  # with no continuity correction
    p: float | None = None  # exact and one-sided, for differences above zero


def signed_rank(differences: np.ndarray) -> SignedRank:
    """Zeros are dropped and ties share their mean rank, after rounding away float noise."""
    differences = np.round(differences, 9)
    differences = differences[differences != 0]
    if not len(differences):
        return SignedRank(0)
    ranks = pd.Series(differences).abs().rank().to_numpy()
    w = ranks[differences > 0].sum()
    # SciPy's exact test assumes no ties, so count the sums that all choices of signs can give.
    chance = np.ones(1)
    for half_ranks in np.rint(2 * ranks).astype(int):
        chance = (np.pad(chance, (0, half_ranks)) + np.pad(chance, (half_ranks, 0))) / 2
    z = (w - ranks.sum() / 2) / np.sqrt((ranks**2).sum() / 4)
    return SignedRank(len(ranks), float(w), float(z), float(chance[round(2 * w) :].sum()))


def compare_states(transitions: pd.DataFrame) -> dict[str, SignedRank]:
    """Test each pair on each person's mean OFF minus mean ON duration.

    `transitions` have a participant, localiser, pair, duration_s and recorded_state. Durations
    are compared only within one localiser. Homes differ, so ALL_PAIRS takes log ratios.
    """
    keys = ["pair", "participant", "localiser"]
    on, off = (
        transitions[transitions.recorded_state == state].groupby(keys).duration_s.mean()
        for state in (ON, OFF)
    )
    differences = (off - on).dropna().groupby(["pair", "participant"]).mean()
    tests = {pair: signed_rank(values.to_numpy()) for pair, values in differences.groupby("pair")}
    if tests:
        log_ratios = np.log(off / on).dropna().groupby("participant").mean()
        tests[ALL_PAIRS] = signed_rank(log_ratios.to_numpy())
    return tests
