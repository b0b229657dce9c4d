"""The probability that a window was OFF. The paper names no classifier; this one is logistic."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.metrics import roc_auc_score

from medstate.baseline import Baseline
from medstate.recorded_states import OFF, ON

MIN_WINDOWS = 5  # of each state
MIN_PEOPLE = 2  # with each state
TOO_FEW_STATES = (
    f"Too few recorded states to learn from: that takes {MIN_WINDOWS} ON and {MIN_WINDOWS} OFF "
    f"windows, from at least {MIN_PEOPLE} other people"
)
FLAGGED = 0.5  # the probability from which validation counts a window as called OFF
FEATURES = ["pace", "activity"]
SCORES = ["off_probability", *(f"{name}_log_odds" for name in FEATURES)]

_TYPICAL_OFF = 0.22  # the mean of Table 4's slowdowns in Jovan et al. 2023
_MAX_PACE = 6.0  # no model of durations is good enough to be surer than this
_MAX_ACTIVITY = np.log(1.5)  # a quiet afternoon is common, and proves little however quiet
_MAX_FOLDS = 20


@dataclass(frozen=True)
class Validation:
    """How well the classifier did on recorded windows of people whom it had not seen."""

    people: int
    on_windows: int
    off_windows: int
    auroc: float
    sensitivity: float
    specificity: float
    positive_predictive_value: float | None  # None if no window was called OFF
    brier_score: float


def features(windows: pd.DataFrame, baseline: Baseline) -> pd.DataFrame:
    """Return the FEATURES of measured windows. At 0, each says nothing either way.

    Pace is the log likelihood ratio of the window's durations, OFF against ON. So a few walks, or
    those of someone whose pace varies a lot, count for less than many steady ones.
    """
    variance = baseline.walk_variance / windows.worth + baseline.day_variance
    pace = _TYPICAL_OFF * (windows.slowdown - _TYPICAL_OFF / 2) / variance
    return pd.DataFrame(
        {
            "pace": pace.clip(-_MAX_PACE, _MAX_PACE),
            "activity": windows.activity.clip(-_MAX_ACTIVITY, _MAX_ACTIVITY),
        }
    )


def score(windows: pd.DataFrame) -> pd.DataFrame:
    """Return the probability, and the log odds that each feature adds. NaN means TOO_FEW_STATES.

    `windows` have a participant, a recorded_state and the features. Each person is scored by a
    model that did not see their own recorded states.
    """
    recorded = windows[windows.recorded_state.isin([ON, OFF])]
    folds = {one: n % _MAX_FOLDS for n, one in enumerate(sorted(set(recorded.participant)))}
    fold = windows.participant.map(folds).fillna(-1)
    scores = pd.DataFrame(np.nan, windows.index, SCORES)
    for number, scored in windows.groupby(fold):
        taught = recorded[fold[recorded.index] != number]
        people = taught.groupby("recorded_state").participant.agg(["size", "nunique"])
        if len(people) == 2 and (people >= [MIN_WINDOWS, MIN_PEOPLE]).all(axis=None):
            is_off = taught.recorded_state == OFF
            scores.loc[scored.index] = _fit_and_score(taught[FEATURES], is_off, scored[FEATURES])
    return scores


def _fit_and_score(taught: pd.DataFrame, is_off: pd.Series, scored: pd.DataFrame) -> np.ndarray:
    # Scaled, so that the penalty is the same for each; not centred, so that 0 stays neutral.
    scale = taught.std().clip(lower=0.1)
    model, scored = LogisticRegression().fit(taught / scale, is_off), scored / scale
    return np.column_stack([model.predict_proba(scored)[:, 1], scored * model.coef_[0]])


def validate(windows: pd.DataFrame, probability: pd.Series) -> Validation | None:
    """Compare probabilities from `score` with the recorded states, if both occur."""
    checked = windows[windows.recorded_state.isin([ON, OFF]) & probability.notna()]
    off, probability = checked.recorded_state == OFF, probability[checked.index]
    if off.nunique() < 2:
        return None

    def mean(values: pd.Series) -> float:
        return round(float(values.mean()), 3)

    called = probability >= FLAGGED
    return Validation(
        people=checked.participant.nunique(),
        on_windows=int((~off).sum()),
        off_windows=int(off.sum()),
        auroc=round(float(roc_auc_score(off, probability)), 3),
        sensitivity=mean(called[off]),
        specificity=mean(~called[~off]),
        positive_predictive_value=mean(off[called]) if called.any() else None,
        brier_score=mean((probability - off) ** 2),
    )
