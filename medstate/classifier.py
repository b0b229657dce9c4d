"""The probability that a window was OFF. The paper names no classifier; this one is logistic."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from medstate.baseline import FEATURES
from medstate.recorded_states import OFF, ON

MIN_WINDOWS = 5  # of each state
MIN_PEOPLE = 2  # with each state
TOO_FEW_STATES = (
    f"Too few recorded states to learn from: that takes {MIN_WINDOWS} ON and {MIN_WINDOWS} OFF "
    f"windows, from at least {MIN_PEOPLE} other people"
)


@dataclass(frozen=True)
class Validation:
    """How well the classifier did on recorded windows of people whom it had not seen."""

    people: int
    on_windows: int
    off_windows: int
    auroc: float


def off_probabilities(windows: pd.DataFrame) -> pd.Series:
    """Score windows (participant, recorded_state and FEATURES); NaN means TOO_FEW_STATES.

    Each person is scored by a model that did not see their own recorded states.
    """
    recorded = windows[windows.recorded_state.isin([ON, OFF])]
    left_out = windows.participant.where(windows.participant.isin(recorded.participant), "")
    probability = pd.Series(np.nan, windows.index)
    for person, scored in windows.groupby(left_out):
        taught = recorded[recorded.participant != person]
        people = taught.groupby("recorded_state").participant.agg(["size", "nunique"])
        if len(people) == 2 and (people >= [MIN_WINDOWS, MIN_PEOPLE]).all(axis=None):
            probability.loc[scored.index] = _fit_and_score(taught, scored)
    return probability


def _fit_and_score(taught: pd.DataFrame, scored: pd.DataFrame) -> np.ndarray:
    # scikit-learn takes most of a second to load, so only commands that use it pay for it.
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    model = make_pipeline(StandardScaler(), LogisticRegression())
    model.fit(taught[FEATURES], taught.recorded_state == OFF)
    return model.predict_proba(scored[FEATURES])[:, 1]


def validate(windows: pd.DataFrame, probability: pd.Series) -> Validation | None:
    """Compare the result of `off_probabilities` with the recorded states, if both occur."""
    checked = windows[windows.recorded_state.isin([ON, OFF]) & probability.notna()]
    off = checked.recorded_state == OFF
    if off.nunique() < 2:
        return None
    from sklearn.metrics import roc_auc_score

    auroc = round(float(roc_auc_score(off, probability[checked.index])), 3)
    return Validation(checked.participant.nunique(), int((~off).sum()), int(off.sum()), auroc)
