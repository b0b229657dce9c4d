"""Four tags vote: which four to ask, and which four to keep (Dufau et al. 2021, 3.2 and 4.1)."""

from itertools import chain, combinations

import numpy as np
import pandas as pd

from localisation.compiled import compiled

VOTERS = 4
SELECTIONS = ("random", "highest mean", "lowest mean", "35th percentile")
LOWEST_USEFUL_ACCURACY = 0.4
MOST_TAGS = 60  # the paper's: they make 487,635 sets of four

_ROUNDING = 1e-9  # an exact tie goes to the corridor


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
    for_hall, visibility = _tally(np.ascontiguousarray(cast), sets)
    right = for_hall if is_hall else visibility - for_hall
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
    return bool(ballots(hall_probability).sum() > _ROUNDING)


@compiled
def _tally(cast: np.ndarray, sets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count the series in which each set says hall, and those in which all four were heard."""
    for_hall, heard = np.zeros(len(sets), np.int64), np.zeros(len(sets), np.int64)
    for number, (a, b, c, d) in enumerate(sets):
        for series in range(cast.shape[1]):
            total = cast[a, series] + cast[b, series] + cast[c, series] + cast[d, series]
            for_hall[number] += total > _ROUNDING
            heard[number] += not np.isnan(total)
    return for_hall, heard
