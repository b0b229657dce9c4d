"""The random forest that Jovan et al. 2023 compare with: one room for each flattened frame.

The paper searches 200 or 250 trees and leaves of 1 or 5 frames; this takes the first of each.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import skops.io
from sklearn.ensemble import RandomForestClassifier

from localisation import frames
from localisation.grid import SignalGrid
from localisation.home import Home
from localisation.localiser import Lesson, Method
from localisation.track import UNKNOWN


class ForestMethod(Method):
    forest: RandomForestClassifier
    wrists: int

    def fit(self, home: Home, lessons: Sequence[Lesson], seed: int) -> None:
        self.wrists = frames.wrists_in(lessons)
        inputs, rooms = frames.labelled_frames(lessons, self.wrists)
        commonest = [np.bincount(frame[frame != UNKNOWN]).argmax() for frame in rooms]
        self.forest = RandomForestClassifier(n_estimators=200, random_state=seed)
        self.forest.fit(inputs.reshape(len(inputs), -1), commonest)

    def predict(self, home: Home, grid: SignalGrid) -> tuple[np.ndarray, np.ndarray]:
        inputs = frames.to_frames(frames.paper_inputs(grid, self.wrists), grid.start)
        votes = self.forest.predict_proba(inputs.reshape(len(inputs), -1))
        votes = frames.from_frames(np.repeat(votes[:, None], frames.FRAME_STEPS, axis=1), grid)
        return self.forest.classes_[votes.argmax(axis=1)], votes.max(axis=1)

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
