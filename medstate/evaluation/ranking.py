"""Whether methods differ by more than chance: appendix A of Jovan et al. 2023.

Friedman's test comes first, and then a two-sided signed-rank test of each pair with Holm's
correction. Folds share people, so they are less independent than these tests assume.
"""

from dataclasses import dataclass
from itertools import combinations, product
from typing import Self

import numpy as np
import pandas as pd
lazy from scipy.stats import friedmanchisquare

from medstate.wilcoxon import ALPHA, holm, signed_rank


@dataclass(frozen=True)
class Ranking:
    folds: int
    mean_ranks: pd.Series  # by method, the best and lowest first
    statistic: float  # NaN with two methods, which need only their own test
    p: float
    pairs: pd.DataFrame  # one, other, n, w, p, p_holm, differ

    @classmethod
    def of(cls, scores: pd.DataFrame) -> Self | None:
        """`scores` has a column for each method and a row for each fold. Higher is better."""
        scores = scores.dropna().round(9)
        if min(scores.shape) < 2:
            return None
        ranks = scores.rank(axis=1, ascending=False).mean().sort_values(kind="stable")
        statistic, p = np.nan, np.nan
        if len(ranks) > 2:
            all_tied = (scores.nunique(axis=1) == 1).all()
            statistic, p = (0, 1) if all_tied else friedmanchisquare(*scores.to_numpy().T)
        pairs = pd.DataFrame(
            {"one": one, "other": other, "n": test.n, "w": test.w or 0, "p": test.p_two_sided or 1}
            for one, other in combinations(ranks.index, 2)
            for test in [signed_rank(scores[one].to_numpy() - scores[other].to_numpy())]
        )
        pairs["p_holm"] = holm(pairs.p)
        pairs["differ"] = (pairs.p_holm < ALPHA) & (not p >= ALPHA)
        return cls(len(scores), ranks, float(statistic), float(p), pairs)

    @property
    def folds_needed(self) -> int:
        """With fewer, no pair could differ even if one method won every fold."""
        return int(np.log2(2 * len(self.pairs) / ALPHA)) + 1

    def cliques(self) -> list[tuple[int, int]]:
        """Return the first and last places of each longest run in which no two methods differ."""
        names, differing = list(self.mean_ranks.index), self.pairs[self.pairs.differ]
        apart = set(zip(differing.one, differing.other, strict=True))
        cliques: list[tuple[int, int]] = []
        for first in range(len(names)):
            last = first
            while names[last + 1 :] and apart.isdisjoint(
                product(names[first : last + 1], [names[last + 1]])
            ):
                last += 1
            if last > (max(first, cliques[-1][1]) if cliques else first):
                cliques.append((first, last))
        return cliques


def label(table: pd.DataFrame) -> pd.Series:
    """Name each row's entrant."""
    method, ablation = table.method.astype(str), table.ablation.astype(str)
    return method.where(ablation == "", method + " (" + ablation + ")")


def rankings(rooms: pd.DataFrame) -> dict[str, Ranking]:
    """Rank by precision and by F1, over all the folds of all the protocols, as the paper does."""
    by_fold = rooms.assign(entrant=label(rooms)).set_index(["protocol", "fold", "entrant"])
    found = {score: Ranking.of(by_fold[score].unstack(sort=False)) for score in ("precision", "f1")}
    return {score: ranking for score, ranking in found.items() if ranking}


def ranking_tables(ranked: dict[str, Ranking]) -> dict[str, pd.DataFrame]:
    return {
        "friedman": pd.DataFrame(
            [(score, x.folds, len(x.mean_ranks), x.statistic, x.p) for score, x in ranked.items()],
            columns=["score", "folds", "methods", "statistic", "p"],
        ),
        "ranks": pd.DataFrame(
            [(score, *row) for score, x in ranked.items() for row in x.mean_ranks.items()],
            columns=["score", "method", "mean_rank"],
        ),
        "pairwise": pd.DataFrame(
            [(score, *row) for score, x in ranked.items() for row in x.pairs.to_numpy()],
            columns=["score", "one", "other", "n", "w", "p", "p_holm", "differ"],
        ),
    }
