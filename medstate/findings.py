"""A study's windows and transitions in; ON/OFF estimates and the Wilcoxon summary out."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from medstate import classifier, wilcoxon
from medstate.baseline import FEATURES, NoBaseline, compare_with_baseline
from medstate.recorded_states import recorded_state
from medstate.rules import Rules
from medstate.windows import in_usable_windows

NO_WALKS = "No walk in the window can be compared with the baseline"


@dataclass(frozen=True)
class History:
    """What one localiser found of one person with Parkinson's, and what was recorded of them."""

    participant: str
    localiser: str
    windows: pd.DataFrame  # with a date; their labels are unique in the study
    transitions: pd.DataFrame
    states: pd.DataFrame
    pairs: list[str]  # only these enter the statistics


@dataclass(frozen=True)
class Findings:
    estimates: pd.DataFrame  # for each usable window: off_probability, or else the reason
    validation: classifier.Validation | None
    wilcoxon: dict[str, wilcoxon.SignedRank]


def analyse_study(histories: Iterable[History], rules: Rules) -> Findings:
    described = [_describe(history, rules) for history in histories]
    if not described:
        return Findings(pd.DataFrame(columns=["off_probability", "reason"]), None, {})
    windows, transitions = (pd.concat(parts) for parts in zip(*described, strict=True))
    scorable = windows[windows.reason == ""]
    probability = classifier.off_probabilities(scorable)
    windows.loc[probability.index[probability.isna()], "reason"] = classifier.TOO_FEW_STATES
    return Findings(
        windows.assign(off_probability=probability)[["off_probability", "reason"]],
        classifier.validate(scorable, probability),
        wilcoxon.compare_states(transitions),
    )


def _describe(history: History, rules: Rules) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a person's usable windows and their transitions, each with its recorded state."""
    windows = history.windows[history.windows.unusable_reason == ""]
    transitions = in_usable_windows(history.transitions, windows)
    transitions = transitions[transitions.pair.isin(history.pairs)]
    try:
        features = compare_with_baseline(windows, transitions).assign(reason="")
        features.loc[features.slowdown.isna(), "reason"] = NO_WALKS
    except NoBaseline as why:
        features = pd.DataFrame(index=windows.index, columns=FEATURES, dtype=float)
        features = features.assign(reason=str(why))

    def state(starts: pd.Series, ends: pd.Series) -> object:
        return recorded_state(starts, ends, history.states, unrecorded_is_on=rules.unrecorded_is_on)

    at_start = state(transitions.start, transitions.start + pd.Timedelta(milliseconds=1))
    return (
        features.assign(
            participant=history.participant, recorded_state=state(windows.start, windows.end)
        ),
        transitions[["pair", "duration_s"]].assign(
            participant=history.participant, localiser=history.localiser, recorded_state=at_start
        ),
    )
