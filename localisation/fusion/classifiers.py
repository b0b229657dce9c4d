"""The classifiers of Tsanousa et al. 2021. The paper gives no settings, so most are the library's.

The discriminant is shrunk, because some of the statistics are sums of others.
"""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

_FEWEST_WINDOWS = 3  # of a room, for neighbours, a covariance or the SVM's calibration


class Classifier:
    """One of them, fitted. It gives a probability to every room of the home, seen or not."""

    def __init__(
        self, name: str, inputs: np.ndarray, room: np.ndarray, rooms: int, trees: int, seed: int
    ) -> None:
        self.rooms = rooms
        by_room = [np.flatnonzero(room == one) for one in np.unique(room)]
        rows = np.concatenate([np.resize(x, max(len(x), _FEWEST_WINDOWS)) for x in by_room])
        scaling = SimpleImputer(keep_empty_features=True), StandardScaler()
        can_learn = len(by_room) > 1 and np.nan_to_num(inputs).std(axis=0).any()
        estimator = _estimator(name, trees, seed) if can_learn else DummyClassifier()
        self.model = make_pipeline(*scaling, estimator).fit(inputs[rows], room[rows])

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        probability = np.zeros((len(inputs), self.rooms))
        probability[:, self.model.classes_] = self.model.predict_proba(inputs)
        return probability


def _estimator(name: str, trees: int, seed: int) -> BaseEstimator:
    match name:
        case "knn":
            return KNeighborsClassifier()
        case "lda":
            return LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1)
        case "rf":
            return RandomForestClassifier(trees, random_state=seed)
        case "svm":
            return CalibratedClassifierCV(SVC(), cv=_FEWEST_WINDOWS, ensemble=False)
        case "gbm":
            return GradientBoostingClassifier(n_estimators=trees, random_state=seed)
    raise ValueError(f"there is no classifier {name!r}")
