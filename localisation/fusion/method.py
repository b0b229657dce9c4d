"""One fusion with one classifier, as a localiser."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.ndimage import binary_dilation
from sklearn.model_selection import GroupKFold

from localisation import frames
from localisation.fusion import weights
from localisation.fusion.classifiers import Classifier
from localisation.fusion.statistics import window_statistics
from localisation.grid import SignalGrid
from localisation.home import Home
from localisation.localiser import Lesson, Method
from localisation.track import UNKNOWN

type Windows = Mapping[str, np.ndarray]  # each modality's statistics; to teach, room and lesson too


@dataclass
class FusionMethod(Method):
    """It is stored as its windows and its seed, and fitted again from them."""

    fusion: str = "early"
    classifier: str = "lda"
    folds: int = 10
    trees: int = 100

    def fit(self, home: Home, lessons: Sequence[Lesson], seed: int) -> None:
        wrists, parts = frames.wrists_in(lessons), []
        for number, lesson in enumerate(lessons):
            rooms = frames.to_frames(lesson.room, lesson.grid.start, UNKNOWN)
            known = np.flatnonzero((rooms != UNKNOWN).any(axis=1))
            part = {name: x[known] for name, x in window_statistics(lesson.grid, wrists).items()}
            room = frames.commonest(rooms[known])
            parts.append(part | {"room": room, "lesson": np.full(len(room), number)})
        windows = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        self._learn(windows, wrists, len(home.rooms), seed)

    def _learn(self, windows: Windows, wrists: int, rooms: int, seed: int) -> None:
        self.windows, self.facts = windows, {"wrists": wrists, "rooms": rooms, "seed": seed}
        self._fitted = partial(Classifier, rooms=rooms, trees=self.trees, seed=seed)
        room, views = windows["room"], self._views(windows)
        self.classifiers = [self._fitted(self.classifier, view, room) for view in views]
        self.weights, self.stacker = np.ones((len(views), 1)), None
        match self.fusion:
            case "accuracy":
                self.weights = weights.by_accuracy(self._out_of_fold(), room)
            case "dr":
                self.weights = weights.by_detection_rate(self._out_of_fold(), room)
            case "ga":
                self.weights = weights.by_genetic_algorithm(self._out_of_fold(), room, seed)
            case "stack-svm" | "stack-gbm":
                stacker = self.fusion.removeprefix("stack-")
                self.stacker = self._fitted(stacker, np.hstack([*self._out_of_fold()]), room)

    def predict(self, home: Home, grid: SignalGrid) -> tuple[np.ndarray, np.ndarray]:
        views = self._views(window_statistics(grid, self.facts["wrists"]))
        each = np.stack([ask(view) for ask, view in zip(self.classifiers, views, strict=True)])
        stacker = self.stacker
        fused = stacker(np.hstack([*each])) if stacker else weights.weighted(each, self.weights)
        unmeasured = np.isnan(views[-1]).all(axis=1, keepdims=True)  # then the radio decides alone
        return frames.likeliest(np.where(unmeasured, each[0], fused), grid)

    def choices(self) -> dict[str, Any]:
        if self.fusion not in ("accuracy", "ga"):
            return {}
        return dict(zip(("rssi", "accel"), self.weights[:, 0].round(3).tolist(), strict=True))

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        return {"method": asdict(self), "facts": self.facts}, dict(self.windows)

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        method = cls(**settings["method"])
        method._learn(arrays, **settings["facts"])
        return method

    def _views(self, windows: Windows) -> list[np.ndarray]:
        """Return what each classifier sees."""
        both = [windows["rssi"], windows["accel"]]
        if self.fusion == "early":
            return [np.hstack(both)]
        return [windows[self.fusion]] if self.fusion in ("rssi", "accel") else both

    def _out_of_fold(self) -> np.ndarray:
        room, views = self.windows["room"], self._views(self.windows)
        probability = np.zeros((len(views), len(room), self.facts["rooms"]))
        for taught, tested in splits(self.windows["lesson"], room, self.folds):
            for view, result in zip(views, probability, strict=True):
                classifier = self._fitted(self.classifier, view[taught], room[taught])
                result[tested] = classifier(view[tested])
        return probability


def splits(
    lesson: np.ndarray, room: np.ndarray, folds: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Hold out whole lessons if the rest always teach every room, or else a block of each room.

    Windows overlap, so random folds would make every classifier look nearly perfect. For the
    same reason, those next to a block are not taught.
    """
    if (lessons := len(set(lesson))) > 1:
        whole = list(GroupKFold(min(folds, lessons)).split(lesson, groups=lesson))
        if all(set(room[taught]) == set(room) for taught, _ in whole):
            yield from whole
            return
    same_room = pd.Series(room).groupby(room)
    fold = (folds * same_room.cumcount() // same_room.transform("size")).to_numpy()
    for tested in fold == np.unique(fold)[:, None]:
        if (taught := ~binary_dilation(tested)).any():
            yield np.flatnonzero(taught), np.flatnonzero(tested)
