"""The one interface of every method that tells the room from the signals."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from localisation import bundle
from localisation.calibration import Calibration
from localisation.errors import InputError
from localisation.grid import SignalGrid
from localisation.home import Home
from localisation.steps import STEP_S
from localisation.track import UNKNOWN, RoomTrack

MIN_LABELLED_S = 30
CALIBRATION = "calibration."  # marks its arrays among the method's


class CannotLearn(InputError):
    """The labels are not enough to learn a home from."""


@dataclass(frozen=True)
class Lesson:
    """Signals, and the labelled room at each of their steps."""

    grid: SignalGrid
    labels: RoomTrack

    @property
    def room(self) -> np.ndarray:
        """The label of each step of the grid; UNKNOWN where nothing was heard to learn from."""
        room = self.labels.between(self.grid.start, self.grid.stop).room
        return np.where(self.grid.heard, room, UNKNOWN)


class Method(ABC):
    """A way to learn rooms. A new one implements this, and is named in the catalogue."""

    @abstractmethod
    def fit(self, home: Home, lessons: Sequence[Lesson], seed: int) -> None:
        """Learn the home. The same lessons and seed give the same result."""

    @abstractmethod
    def predict(self, home: Home, grid: SignalGrid) -> tuple[np.ndarray, np.ndarray]:
        """Return each step's room index, or UNKNOWN, and a confidence. Gaps are ignored."""

    def choices(self) -> dict[str, Any]:
        """Return any settings that `fit` chose for itself, to be reported."""
        return {}

    def state(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Return the settings, fit for JSON, and all that was learnt. Only storage needs this."""
        raise TypeError(f"{type(self).__name__} is only for comparison, and cannot be stored")

    @classmethod
    def restore(cls, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        """Rebuild a method from what `state` gave."""
        raise TypeError(f"{cls.__name__} is only for comparison, and cannot be stored")


@dataclass(frozen=True)
class Localiser:
    """A method that has learnt one home. The catalogue trains and loads them."""

    name: str
    home: Home
    method: Method
    calibration: Calibration
    labelled_s: dict[str, float]  # how much it had to learn each room from

    @classmethod
    def train(
        cls, name: str, method: Method, home: Home, lessons: Sequence[Lesson], seed: int
    ) -> Self:
        lessons = [lesson for lesson in lessons if (lesson.room != UNKNOWN).any()]
        if not lessons:
            raise CannotLearn("no label covers time in which a wearable was heard")
        rooms = [lesson.room for lesson in lessons]
        counts = np.bincount(np.concatenate(rooms) + 1, minlength=len(home.rooms) + 1)[1:]
        labelled_s = dict(zip(home.rooms, (counts * STEP_S).round(1).tolist(), strict=True))
        _check_enough(home, labelled_s)
        method.fit(home, lessons, seed)
        calibration = Calibration.of(home, [lesson.grid for lesson in lessons], rooms)
        return cls(name, home, method, calibration, labelled_s)

    def locate(self, grid: SignalGrid) -> RoomTrack:
        """Return the room at each step of the grid. Gaps in the signals stay gaps."""
        if grid.gateways != self.home.gateways:
            raise ValueError(f"the grid must have the home's gateways, {self.home.gateways}")
        room = np.full(len(grid), UNKNOWN, np.int16)
        confidence = np.zeros(len(grid), np.float32)
        if grid.heard.any():
            predicted, sureness = self.method.predict(self.home, grid)
            room[grid.heard] = predicted[grid.heard]
            confidence[room != UNKNOWN] = sureness[room != UNKNOWN]
        return RoomTrack(grid.start, self.home.rooms, room, confidence)

    def to_bytes(self) -> bytes:
        settings, arrays = self.method.state()
        description = {
            "name": self.name,
            "home": asdict(self.home),
            "settings": settings,
            "labelled_s": self.labelled_s,
        }
        walk = {CALIBRATION + name: array for name, array in self.calibration.arrays().items()}
        return bundle.pack(description, arrays | walk)


def _check_enough(home: Home, labelled_s: Mapping[str, float]) -> None:
    labelled = [room for room, seconds in labelled_s.items() if seconds]
    if len(labelled) < 2:
        raise CannotLearn(f"only {labelled[0]} is labelled, and at least two rooms must be")
    if (total_s := sum(labelled_s.values())) < MIN_LABELLED_S:
        raise CannotLearn(f"{total_s:.0f} s are labelled, and at least {MIN_LABELLED_S} s must be")
    if cut_off := home.unreachable(labelled):
        raise CannotLearn(f"the rooms between {labelled[0]} and {cut_off[0]} have no labels")
