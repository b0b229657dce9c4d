"""How far inferred rooms and crossings agree with the labelled ones."""

from collections.abc import Iterable

import numpy as np

from localisation.track import UNKNOWN, Crossing

NEARBY_S = 5.0
NOT_FOUND = -1


def confusion(truth: np.ndarray, room: np.ndarray, rooms: int) -> np.ndarray:
    """Count labelled steps by true and inferred room. A last column has those given no room."""
    known = truth != UNKNOWN
    cells = truth[known].astype(int) * (rooms + 1) + room[known] % (rooms + 1)
    return np.bincount(cells, minlength=rooms * (rooms + 1)).reshape(rooms, rooms + 1)


def room_scores(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Score each room of a `confusion` against all others. A room never claimed has precision 0."""
    right, labelled, claimed = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)[:-1]
    elsewhere = labelled.sum() - labelled
    with np.errstate(invalid="ignore"):
        return {
            "precision": np.nan_to_num(right / claimed),
            "sensitivity": right / labelled,
            "specificity": (elsewhere - (claimed - right)) / elsewhere,
            "f1": np.nan_to_num(2 * right / (labelled + claimed)),
        }


def overall_scores(counts: np.ndarray) -> dict[str, float]:
    """Return precision and F1, weighted by each room's labelled time, and accuracy."""
    scores, share = room_scores(counts), counts.sum(axis=1) / counts.sum()
    weighted = {name: float(scores[name] @ share) for name in ("precision", "f1")}
    return weighted | {"accuracy": float(counts.trace() / counts.sum())}


def match(real: Iterable[Crossing], claimed: Iterable[Crossing]) -> np.ndarray:
    """Return the position of the claim that finds each real crossing, or NOT_FOUND.

    That is the nearest claim between the same rooms within NEARBY_S, and it finds only one.
    """
    free, found = dict(enumerate(claimed)), []
    for one in real:
        near = [
            (abs(claim.start_s - one.start_s), position)
            for position, claim in free.items()
            if (claim.origin, claim.destination) == (one.origin, one.destination)
            and claim.start_s < one.end_s + NEARBY_S
            and claim.end_s > one.start_s - NEARBY_S
        ]
        found.append(min(near)[1] if near else NOT_FOUND)
        free.pop(found[-1], None)
    return np.array(found, int)
