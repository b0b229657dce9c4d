"""ON against OFF from each localiser's walks: the right half of Table 1 in Jovan et al. 2023.

The paper names no classifier. This is a logistic regression that weighs both states alike, and
each person is scored by one that did not see them.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
lazy from sklearn.impute import SimpleImputer
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
lazy from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
lazy from sklearn.pipeline import make_pipeline
lazy from sklearn.preprocessing import StandardScaler

from medstate.classifier import FLAGGED
from medstate.evaluation.progress import ENTRANT, KEYS
from medstate.recorded_states import OFF, ON

POOLED = "all"
DEMOGRAPHICS, LEAKY_DEMOGRAPHICS = "demographics", "demographics with the state's UPDRS"
SCORES = ["weighted_f1", "macro_f1", "auroc", "average_precision"]
_PAIRS = 3


def gait_features(windows: pd.DataFrame, walks: pd.DataFrame, *, relative: bool) -> pd.DataFrame:
    """Return the count and mean duration of the three commonest pairs, for each window.

    Each walk's `window` is a label of `windows`. `relative` divides by each person's own means.
    """
    walks = walks[walks.pair.isin(walks.pair.value_counts().index[:_PAIRS])]
    six = walks.pivot_table("duration_s", "window", "pair", ["count", "mean"])
    six = six.reindex(windows.index)
    six["count"] = six["count"].fillna(0)
    if relative:
        six /= six.groupby(windows.participant).transform("mean")
    return six.set_axis(range(six.shape[1]), axis=1)


def demographic_features(people: pd.DataFrame, off: pd.Series | None = None) -> pd.DataFrame:
    """`people` has a row for each window. With `off`, the UPDRS score leaks it, as in the paper."""
    sex = pd.get_dummies(people.sex.str.casefold(), prefix="sex", drop_first=True)
    known = people[["age", "years_since_diagnosis"]].join(sex)
    if off is not None:
        known["updrs"] = people.updrs3_off.where(off, people.updrs3_on)
    return known.astype(float).dropna(axis=1, how="all")


def left_out_probability(
    features: pd.DataFrame, off: pd.Series, people: pd.Series, class_weight: str | None = None
) -> pd.Series:
    imputer = SimpleImputer(keep_empty_features=True)
    model = make_pipeline(imputer, StandardScaler(), LogisticRegression(class_weight=class_weight))
    probability = cross_val_predict(
        model, features, off, groups=people, cv=LeaveOneGroupOut(), method="predict_proba"
    )
    return pd.Series(probability[:, 1], off.index)


def scores(off: pd.Series, probability: pd.Series) -> dict[str, float]:
    called = probability.round(6) > FLAGGED  # a classifier with nothing to go on calls nothing OFF
    return {
        "weighted_f1": f1_score(off, called, average="weighted"),
        "macro_f1": f1_score(off, called, average="macro"),
        "auroc": roc_auc_score(off, probability),
        "average_precision": average_precision_score(off, probability),
    }


def state_table(windows: pd.DataFrame, walks: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """Score each trial's windows, and the demographic baselines on the windows of any."""
    rows = []
    for protocol, known in windows[windows.recorded_state.isin([ON, OFF])].groupby("protocol"):
        walked = walks[walks.protocol == protocol]
        # Folds that share no window, such as those of one person each, make one study together.
        if known.groupby("window").fold.nunique().max() == 1:
            known, walked = known.assign(fold=POOLED), walked.assign(fold=POOLED)
        for fold, part in known.groupby("fold", sort=False):
            for entrant, used, features in _entrants(part, walked[walked.fold == fold], people):
                keys = dict(zip(KEYS, (protocol, *entrant, fold), strict=True))
                rows.append(keys | _judged(used, features))
    return pd.DataFrame(rows, columns=[*KEYS, "people", "on_windows", "off_windows", *SCORES])


def _entrants(
    windows: pd.DataFrame, walks: pd.DataFrame, people: pd.DataFrame
) -> Iterator[tuple[tuple[str, str], pd.DataFrame, pd.DataFrame]]:
    windows = windows.set_index("window")
    for entrant, used in windows.groupby(ENTRANT, sort=False):
        own = walks[(walks[ENTRANT] == list(entrant)).all(axis=1)]
        yield entrant, used, gait_features(used, own, relative=True) if len(own) else used[[]]
    used = windows[~windows.index.duplicated()]
    facts = people.loc[used.participant].set_axis(used.index)
    yield (DEMOGRAPHICS, ""), used, demographic_features(facts)
    if "updrs" in (leaky := demographic_features(facts, used.recorded_state == OFF)):
        yield (LEAKY_DEMOGRAPHICS, ""), used, leaky


def _judged(windows: pd.DataFrame, features: pd.DataFrame) -> dict[str, float]:
    """With no features, or under two people in either state, there are counts but no scores."""
    off, people = windows.recorded_state == OFF, windows.participant
    counts = {"people": people.nunique(), "on_windows": (~off).sum(), "off_windows": off.sum()}
    if features.empty or min(people[off].nunique(), people[~off].nunique()) < 2:
        return counts | dict.fromkeys(SCORES, np.nan)
    return counts | scores(off, left_out_probability(features, off, people, "balanced"))
