"""Tracks against their labels. Every figure is pooled over the recordings given."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, roc_auc_score

from localisation.steps import runs
from localisation.track import UNKNOWN
from medstate.evaluation.outcome import Outcome
from medstate.transitions import pairs_of

WELL_TIMED_S = 3


def accuracy(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Labelled time that is given no room counts as wrong."""
    truth = np.concatenate([outcome.truth.room for outcome in outcomes])
    room = np.concatenate([outcome.track.room for outcome in outcomes])
    known = truth != UNKNOWN
    figures = {"room F1": 100 * f1_score(truth[known], room[known], average="weighted")}
    real = pd.concat([outcome.real for outcome in outcomes], ignore_index=True)
    if real.empty:
        return figures
    claimed = sum(len(outcome.claimed) for outcome in outcomes)
    return figures | {
        "found, %": 100 * real.error_s.notna().mean(),
        "real, %": 100 * real.error_s.count() / max(claimed, 1),
        "kitchen-living error, s": real.error_s[pairs_of(real) == "kitchen-living"].abs().mean(),
        "error, s": real.error_s.abs().mean(),
        "worst error, s": real.error_s.abs().max(),
        "bias, s": real.error_s.mean(),
    }


def time_kept(before: Sequence[Outcome], after: Sequence[Outcome]) -> dict[str, float]:
    """Return how much of the time added to crossings is claimed, of those found both times."""
    pairs = []
    for one, other in zip(before, after, strict=True):
        # A crossing may be stretched beyond the longest that counts as a transition.
        slow = other.real.assign(visit=_visit_numbers(other))
        pairs.append(one.real.assign(visit=_visit_numbers(one)).merge(slow, on="visit"))
    both = pd.concat(pairs).dropna()
    added_s, claimed_s = both.duration_s_y - both.duration_s_x, both.claimed_s_y - both.claimed_s_x
    return {
        "kept, %": 100 * claimed_s.sum() / added_s.sum(),
        "kept by the median crossing, %": 100 * (claimed_s / added_s).median(),
        "found, %": accuracy(after)["found, %"],
    }


def separation(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Return the chance that a right visit or transition has more confidence than a wrong one."""
    visits = pd.concat([_judged_visits(outcome) for outcome in outcomes])
    claims = pd.concat(
        [
            o.claimed.join(o.real.set_index("claim").error_s.drop(-1, errors="ignore"))
            for o in outcomes
        ]
    )
    judged = {
        "visit is right": (visits.right, visits.confidence),
        "transition is real": (claims.error_s.notna(), claims.confidence),
        "transition is real and well timed": (
            claims.error_s.abs() <= WELL_TIMED_S,
            claims.confidence,
        ),
    }
    return {
        f"AUROC, {name}": roc_auc_score(right, confidence)
        for name, (right, confidence) in judged.items()
        if right.nunique() == 2
    }


def _judged_visits(outcome: Outcome) -> pd.DataFrame:
    """A visit is right if most of its labelled time is labelled as its room."""
    room, truth = outcome.track.room, outcome.truth.room
    starts, _ = runs(room)
    agreed, labelled = (
        np.add.reduceat(steps.astype(int), starts)[room[starts] != UNKNOWN]
        for steps in (room == truth, truth != UNKNOWN)
    )
    return outcome.track.visits().assign(right=2 * agreed > labelled)[labelled > 0]


def _visit_numbers(outcome: Outcome) -> np.ndarray:
    return outcome.truth.visits().start.searchsorted(outcome.real.start)
