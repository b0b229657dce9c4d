"""Whether people walk more slowly OFF than ON: Table 4 of Jovan et al. 2023."""

from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from medstate.baseline import as_percent
from medstate.recorded_states import OFF, ON

ALL_PAIRS = "all"
ALPHA = 0.05
TOO_FEW = "Too few to reach significance"
_EFFECT = ["effect", "effect_low", "effect_high"]


@dataclass(frozen=True)
class SignedRank:
    n: int  # differences that are not zero
    w: float | None = None  # the sum of the positive ranks
    z: float | None = None  # with no continuity correction
    p: float | None = None  # exact and one-sided, for differences above zero
    p_two_sided: float | None = None


def signed_rank(differences: np.ndarray) -> SignedRank:
    """Zeros are dropped and ties share their mean rank, after rounding away float noise."""
    differences = np.round(differences, 9)
    differences = differences[differences != 0]
    if not len(differences):
        return SignedRank(0)
    ranks = pd.Series(differences).abs().rank().to_numpy()
    w = ranks[differences > 0].sum()
    # SciPy's exact test assumes no ties. Doubled, mean ranks are whole numbers.
    chance = _chance_of_each_sum(np.rint(2 * ranks).astype(int))
    above, below = chance[round(2 * w) :].sum(), chance[: round(2 * w) + 1].sum()
    z = (w - ranks.sum() / 2) / np.sqrt((ranks**2).sum() / 4)
    two_sided = min(1, 2 * min(above, below))
    return SignedRank(len(ranks), float(w), float(z), float(above), float(two_sided))


def hodges_lehmann(differences: np.ndarray) -> tuple[float, float, float]:
    """Return the shift that the test is about, and its exact 95% interval. That takes six."""
    one, other = np.triu_indices(len(differences))
    averages = np.sort(differences[one] + differences[other]) / 2
    outside = (_chance_of_each_sum(np.arange(len(differences)) + 1).cumsum() <= ALPHA / 2).sum()
    low, high = (averages[outside - 1], averages[-outside]) if outside else (np.nan, np.nan)
    return float(np.median(averages)), low, high


def holm(p: pd.Series) -> pd.Series:
    ordered = p.dropna().sort_values()
    return (ordered * np.arange(len(ordered), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def state_means(transitions: pd.DataFrame) -> pd.DataFrame:
    """Return each person's mean ON and OFF durations, by pair and participant.

    `transitions` have a participant, spell, pair, duration_s and recorded_state. Durations are
    compared only within one spell. ALL_PAIRS has their geometric means over pairs.
    """
    keys = ["pair", "participant", "spell"]
    means = {
        state: transitions[transitions.recorded_state == state].groupby(keys).duration_s.mean()
        for state in (ON, OFF)
    }
    both = pd.DataFrame(means).dropna()
    if both.empty:
        return both
    pooled = np.exp(np.log(both).groupby("participant").mean())
    by_pair = both.groupby(["pair", "participant"]).mean()
    return pd.concat([by_pair, pd.concat({ALL_PAIRS: pooled}, names=["pair"])])


def compare_states(means: pd.DataFrame) -> pd.DataFrame:
    """Test each pair of `state_means` on OFF minus ON, and return a row for each.

    Homes differ, so ALL_PAIRS takes log ratios. It is one test, and stands outside the family
    that Holm's method adjusts.
    """
    if means.empty:
        return pd.DataFrame()
    people, overall = means.drop(ALL_PAIRS, level="pair"), means.xs(ALL_PAIRS)
    pairs = pd.DataFrame(
        _row(pair, one[OFF] - one[ON])
        | {"mean_on_s": one[ON].mean(), "mean_off_s": one[OFF].mean()}
        for pair, one in people.groupby("pair")
    )
    pooled = pd.DataFrame([_row(ALL_PAIRS, np.log(overall[OFF] / overall[ON]))])
    pooled[_EFFECT] = pooled[_EFFECT].apply(as_percent)
    return pd.concat([_adjusted(pairs, "s"), _adjusted(pooled, "%")], ignore_index=True)


def _row(pair: str, differences: pd.Series) -> dict[str, object]:
    effect = dict(zip(_EFFECT, hodges_lehmann(differences.to_numpy()), strict=True))
    return {"pair": pair} | asdict(signed_rank(differences.to_numpy())) | effect


def _adjusted(family: pd.DataFrame, unit: str) -> pd.DataFrame:
    p = family.p.astype(float)
    at_best = holm((0.5**family.n).where(p.notna()))
    note = np.where(at_best < ALPHA, "", TOO_FEW)
    return family.assign(p_holm=holm(p), effect_unit=unit, note=note)


def _chance_of_each_sum(ranks: np.ndarray) -> np.ndarray:
    """Count the sums that all choices of signs can give."""
    chance = np.ones(1)
    for rank in ranks:
        chance = (np.pad(chance, (0, rank)) + np.pad(chance, (rank, 0))) / 2
    return chance
