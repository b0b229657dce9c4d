"""The three classifiers of single tags. The paper gives no settings, so these are the library's."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import BaggingClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from localisation.environment.samples import ENVIRONMENTS, HALL, Samples

_BAGGED_TREES = 30


def train(samples: Samples, seed: int = 0) -> dict[str, BaseEstimator]:
    """Fit each to tell a hall, repeating the rarer environment's samples to balance the two."""
    rng = np.random.default_rng(seed)
    groups = [np.flatnonzero(samples.about.environment == name) for name in ENVIRONMENTS]
    rows = np.concatenate([np.resize(rng.permutation(g), max(map(len, groups))) for g in groups])
    inputs, is_hall = samples.features()[rows], (samples.about.environment == HALL).array[rows]
    models = {
        "knn": make_pipeline(StandardScaler(), KNeighborsClassifier(min(5, len(rows)))),
        "tree": DecisionTreeClassifier(random_state=seed),
        "bagged-trees": BaggingClassifier(n_estimators=_BAGGED_TREES, random_state=seed),
    }
    return {name: model.fit(inputs, np.asarray(is_hall)) for name, model in models.items()}


def hall_probability(model: BaseEstimator, samples: Samples) -> np.ndarray:
    return model.predict_proba(samples.features())[:, 1]
