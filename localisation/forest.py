"""The random forest that Jovan et al. 2023 compare with: one room for each flattened frame.

The paper also searches for a warm start, which changes nothing in a forest that is fitted once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, PredefinedSplit
lazy import skops.io

from localisation import frames
from localisation.grid import SignalGrid
from localisation.home import Home
from localisation.localiser import Lesson, Method

_FOLDS, _BLOCK_FRAMES = 5, 4  # a random split would leak neighbours


@dataclass
class ForestMethod(Method):
    """With more than one value of a setting, cross-validation chooses."""

    sizes: Sequence[int] = (200,)  # in trees
    leaf_frames: Sequence[int] = (1,)

    @classmethod
    def as_published(cls) -> Self:
        return cls(sizes=(200, 250), leaf_frames=(1, 5))

    def fit(self, home: Home, lessons: Sequence[Lesson], seed: int) -> None:
        self.wrists = frames.wrists_in(lessons)
        inputs, rooms = frames.labelled_frames(lessons, self.wrists)
        taught = _flat(inputs), frames.commonest(rooms)
        self.forest = RandomForestClassifier(
            self.sizes[0], min_samples_leaf=self.leaf_frames[0], random_state=seed
        )
        if len(self.sizes) * len(self.leaf_frames) > 1:
            settings = {"n_estimators": self.sizes, "min_samples_leaf": self.leaf_frames}
            folds = PredefinedSplit(np.arange(len(inputs)) // _BLOCK_FRAMES % _FOLDS)
            self.forest = GridSearchCV(self.forest, settings, cv=folds).fit(*taught).best_estimator_
        else:
            self.forest.fit(*taught)

    def predict(self, home: Home, grid: SignalGrid) -> tuple[np.ndarray, np.ndarray]:
        inputs = frames.to_frames(frames.paper_inputs(grid, self.wrists), grid.start)
        votes = self.forest.predict_proba(_flat(inputs))
        winner, share = frames.likeliest(votes, grid)
        return self.forest.classes_[winner], share

    def choices(self) -> dict[str, Any]:
        return {"trees": self.forest.n_estimators, "leaf_frames": self.forest.min_samples_leaf}

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        stored = np.frombuffer(skops.io.dumps(self.forest), np.uint8)
        return {"wrists": self.wrists}, {"forest": stored}

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        method = cls()
        method.wrists = settings["wrists"]
        method.forest = skops.io.loads(
            arrays["forest"].tobytes(), trusted=["sklearn.tree._tree.Tree"]
        )
        return method


def _flat(inputs: np.ndarray) -> np.ndarray:
    return np.nan_to_num(inputs.reshape(len(inputs), -1))
