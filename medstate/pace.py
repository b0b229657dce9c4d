"""A model of single durations: each is its way's usual time, times its window's pace, times luck.

All is in logarithms, and the luck is Student's t, so that a pause in the hall counts for little
while a window in which every walk is slow keeps all of its slowdown.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

_FREEDOM = 5
_ROUNDS = 8
_WINDOW_VARIANCE = 0.2**2  # holds back the pace of a window with few walks, while fitting
_PRIOR_SCALE, _PRIOR_WALKS = 0.25, 10


@dataclass(frozen=True)
class Walks:
    """Arrays with a value for each walk."""

    log_s: np.ndarray
    way: np.ndarray  # numbered from 0
    window: np.ndarray  # likewise
    trust: np.ndarray  # its worth, where an ordinary walk's is 1


@dataclass(frozen=True)
class PaceModel:
    usual: np.ndarray  # for each way
    scale: float

    @classmethod
    def fit(cls, walks: Walks) -> Self:
        """Fit ways and windows together, or a way that was only walked OFF would seem slow."""
        model = cls(pd.Series(walks.log_s).groupby(walks.way).median().to_numpy(), _PRIOR_SCALE)
        count = len(walks.log_s)
        freedom = max(count - len(model.usual) - len(set(walks.window)), count / 3)
        for _ in range(_ROUNDS):
            pace, weight = model.paces(walks)
            usual = _means(walks.log_s - pace, weight, walks.way)
            squares = weight @ (walks.log_s - pace - usual[walks.way]) ** 2
            variance = (squares + _PRIOR_WALKS * _PRIOR_SCALE**2) / (freedom + _PRIOR_WALKS)
            model = cls(usual, float(np.sqrt(variance)))
        return model

    @property
    def walk_variance(self) -> float:
        """What one ordinary walk adds to the variance of a weighted mean."""
        return self.scale**2 * (_FREEDOM + 3) / (_FREEDOM + 1)

    def paces(self, walks: Walks) -> tuple[np.ndarray, np.ndarray]:
        """Return, for each walk, the pace of its window and its own weight in a mean."""
        slowdown = walks.log_s - self.usual[walks.way]
        pace = np.zeros(len(slowdown))
        for _ in range(_ROUNDS):
            surprise = walks.trust * ((slowdown - pace) / self.scale) ** 2
            weight = walks.trust * (_FREEDOM + 1) / (_FREEDOM + surprise)
            prior = self.scale**2 / _WINDOW_VARIANCE
            pace = _means(slowdown, weight, walks.window, prior)[walks.window]
        return pace, weight


def _means(
    values: np.ndarray, weight: np.ndarray, group: np.ndarray, prior: float = 0
) -> np.ndarray:
    return np.bincount(group, values * weight) / (np.bincount(group, weight) + prior)
