"""Four tags vote: which four to ask, and which four to keep (Dufau et al. 2021, 3.2 and 4.1)."""

from itertools import chain, combinations

import numpy as np
import pandas as pd

VOTERS = 4
SELECTIONS = ("random", "highest mean", "lowest mean", "35th percentile")
LOWEST_USEFUL_ACCURACY = 0.4
MOST_TAGS = 60  # the paper's: they make 487,635 sets of four

_CELLS_AT_ONCE = 2_000_000


def choose(mean_dbm: np.ndarray, selection: str, rng: np.random.Generator) -> np.ndarray:
    """Return the positions of the four voters among the tags of one series."""
    unwanted = {
        "random": rng.random(len(mean_dbm)),
        "highest mean": -mean_dbm,
        "lowest mean": mean_dbm,
        "35th percentile": np.abs(mean_dbm - np.percentile(mean_dbm, 35)),
    }
    return np.argsort(unwanted[selection], kind="stable")[:VOTERS]


def ballots(hall_probability: np.ndarray) -> np.ndarray:
    """Return numbers whose sum over four voters is positive if they say hall.

    Each is a whole vote, and a share of the probability too small to do more than break a tie.
    """
    return np.where(hall_probability > 0.5, 1, -1) + (hall_probability - 0.5) / VOTERS


def rank_score(accuracy: np.ndarray, visibility: np.ndarray) -> np.ndarray:
    """Equation 2, whose last factor is read as exp(accuracy - 1)."""
    return (accuracy - LOWEST_USEFUL_ACCURACY) * np.log(visibility) * np.exp(accuracy - 1)


def rank(hall_probability: pd.DataFrame, is_hall: bool, best: int = 20) -> pd.DataFrame:
    """Return the best sets of four, given a row for each tag and a column for each series.

    A tag that gave no sample in a series has NaN there. Only the MOST_TAGS most heard are tried.
    """
    table = hall_probability.loc[hall_probability.count(axis=1).nlargest(MOST_TAGS).index]
    table = table.sort_index()
    cast = np.where(table.notna(), ballots(table.to_numpy()), np.nan)
    members = chain.from_iterable(combinations(range(len(table)), VOTERS))
    sets = np.fromiter(members, np.int8).reshape(-1, VOTERS)
    right, visibility = np.zeros((2, len(sets)), int)
    at_once = _CELLS_AT_ONCE // max(1, table.shape[1])
    for first in range(0, len(sets), at_once):
        part = slice(first, first + at_once)
        total = np.add.reduce(cast[sets[part].T]).round(9)
        visibility[part] = (~np.isnan(total)).sum(axis=1)
        right[part] = (total > 0 if is_hall else total <= 0).sum(axis=1)
    seen = np.flatnonzero(visibility)
    accuracy = right[seen] / visibility[seen]
    score = rank_score(accuracy, visibility[seen])
    top = np.argsort(-score, kind="stable")[:best]
    tags = table.index.to_numpy()[sets[seen[top]]]
    return pd.DataFrame(tags, columns=[f"tag_{n + 1}" for n in range(VOTERS)], dtype=str).assign(
        accuracy=accuracy[top], visibility=visibility[seen[top]], rank_score=score[top]
    )


def says_hall(hall_probability: np.ndarray) -> bool:
    """The majority decides, and the mean probability breaks a tie."""
    return bool(ballots(hall_probability).sum().round(9) > 0)
