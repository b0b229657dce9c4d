"""From room scores to a route: which rooms were visited, and then when each door was passed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import softmax

from localisation import decoding
from localisation.features import SECOND
from localisation.home import Home
from localisation.steps import runs

_DOOR_SEARCH_S = 15
_DOORS_AROUND_A_HUB = 2.5  # going through one takes two


@dataclass(frozen=True)
class Routing:
    """Costs are in the units of the scores: log probability, summed over seconds."""

    door_cost: float = 4.5
    walking_g: float = 0.2  # with this much movement, a second's evidence counts in full
    stillness_weight: float = 0.1
    timing_weight: float = 0.5  # neighbouring seconds see much the same, so each counts for less
    confidence_weight: float = 0.3

    def _moves(self, home: Home) -> np.ndarray:
        """Return the log potential of going from each room to each."""
        doors = 1 - np.eye(len(home.rooms))
        if not home.doors:  # then the way between two rooms is more likely through a hub
            is_hub = np.isin(home.rooms, home.hubs)
            doors *= np.where(is_hub[:, None] | is_hub, 1, _DOORS_AROUND_A_HUB)
        return np.where(home.adjacency(), -self.door_cost * doors, -np.inf)

    def follow(
        self,
        scores: np.ndarray,
        home: Home,
        moved_g: np.ndarray,
        spans: Sequence[tuple[int, int]],
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the room at each step, and its probability.

        `scores` (second, room) and `moved_g` have a row for each second, and `spans` are the
        runs of steps that were heard.
        """
        # A still wrist repeats one reading of the radio, which is no new evidence of the room.
        weight = (uniform_filter1d(moved_g, 3) / self.walking_g).clip(self.stillness_weight, 1)
        evidence, moves = scores * weight[:, None], self._moves(home)
        room = np.zeros(len(scores) * SECOND, np.int64)
        probability = np.zeros(len(room))
        for start, stop in spans:
            seconds = slice(start // SECOND, -(-stop // SECOND))
            inside = slice(start % SECOND, start % SECOND + stop - start)
            path = decoding.viterbi(evidence[seconds], moves)
            room[start:stop] = self._timed(path, scores[seconds])[inside]
            doubt = self.confidence_weight
            marginal = decoding.marginals(doubt * evidence[seconds], doubt * moves)
            second = np.arange(inside.start, inside.stop) // SECOND
            probability[start:stop] = marginal[second, room[start:stop]]
        return room, probability

    def _timed(self, path: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Turn a path of seconds into steps, with each change of room at its expected time.

        The likeliest time jumps about with the noise, and the mean of the posterior does not.
        Nothing here knows how long a visit tends to be, so a slow crossing stays slow.
        """
        starts, stops = runs(path)
        visited = path[starts]
        second = starts[1:, None] + np.arange(-_DOOR_SEARCH_S, _DOOR_SEARCH_S)
        allowed = (second >= starts[:-1, None]) & (second < stops[1:, None])
        near = second.clip(0, len(path) - 1)
        for_staying = scores[near, visited[:-1, None]] - scores[near, visited[1:, None]]
        for_staying = np.where(allowed, for_staying, 0)
        # The log likelihood of a change in the middle of each second.
        likelihood = self.timing_weight * (for_staying.cumsum(axis=1) - for_staying / 2)
        posterior = softmax(np.where(allowed, likelihood, -np.inf), axis=1)
        doors = np.rint((posterior * (second + 0.5)).sum(axis=1) * SECOND).astype(int)
        order = np.arange(len(doors))  # every visit keeps at least a step, and so every door
        doors = np.maximum.accumulate(doors - order) + order
        return np.repeat(visited, np.diff(doors, prepend=0, append=len(path) * SECOND))
