"""From room scores to a route: which rooms were visited, and then when each door was passed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.ndimage import maximum_filter1d, uniform_filter1d
lazy from scipy.special import expit, softmax

from localisation import decoding
from localisation.features import SECOND
from localisation.home import Home
from localisation.steps import runs
from localisation.track import UNKNOWN

_DOOR_SEARCH_S = 15
_WALK_S = 15  # from a seat in one room to a seat in another
_DOORS_AROUND_A_HUB = 4  # going through one takes two, and some seconds in it
_SETTLED_S = 120  # longer than a confusion of two rooms tends to last
_SURROUNDINGS_S = 41
_LEAD_SCALE = 2.0  # a probability is already near 1 at leads that are still often wrong


@dataclass(frozen=True)
class Routing:
    """Costs are in the units of the scores: log probability, summed over seconds."""

    door_cost: float = 6.0
    shortest_hub_s: int = 3  # of the route; the doors may then be timed closer together
    hub_weight: float = 2.0  # evidence against a hub counts more, or it would excuse any confusion
    shortest_crossing_s: float = 1.5
    # The stiller the wrist around a crossing, in g, the more probable its hubs have to be.
    seated_doubt: Sequence[Sequence[float]] = ((0.06, 0.08, 0.3), (0.7, 0.4, 0.1))
    # And more again, the less of the rooms' probability has moved from before it to after it.
    unmoved_doubt: Sequence[Sequence[float]] = ((0.5, 0.7), (0.25, 0))
    beyond_doubt: float = 0.9  # hubs this probable are enough, as on an errand there and back
    resting_g: float = 0.03  # nobody changes rooms with a wrist as still as this
    walking_g: float = 0.3  # with this much movement, a second's evidence counts in full
    stillness_weight: float = 0.1
    timing_weight: float = 0.35  # neighbouring seconds see much the same, so each counts less

    def follow(
        self,
        scores: np.ndarray,
        home: Home,
        moved_g: np.ndarray,
        spans: Sequence[tuple[int, int]],
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the room at each step, and the confidence in it.

        `scores` (second, room) and `moved_g` have a row for each second, and `spans` are the
        runs of steps that were heard.
        """
        # A still wrist repeats one reading of the radio, which is no new evidence of the room.
        weight = (uniform_filter1d(moved_g, 3) / self.walking_g).clip(self.stillness_weight, 1)
        room_of, moves = self._states(home)
        against = scores - scores.max(axis=1, keepdims=True)
        against[:, np.isin(home.rooms, home.hubs)] *= self.hub_weight
        evidence = (against * weight[:, None])[:, room_of]
        room = np.full(len(scores) * SECOND, UNKNOWN)
        for start, stop in spans:
            seconds = slice(start // SECOND, -(-stop // SECOND))
            inside = slice(start % SECOND, start % SECOND + stop - start)
            path = room_of[decoding.viterbi(evidence[seconds], moves)]
            room[start:stop] = self._timed(path, scores[seconds], weight[seconds])[inside]
        return room, _confidence(room, scores)

    def untimed(
        self,
        room: np.ndarray,
        scores: np.ndarray,
        home: Home,
        moved_g: np.ndarray,
        guessed: np.ndarray,
    ) -> np.ndarray:
        """Return the steps of crossings whose length would mislead.

        One that nobody could walk so fast or so still, or a doubtful one with little sign of
        walking or of arriving anywhere new, means that two rooms were confused. One that meets
        `guessed` signals has its doors in the wrong places.
        """
        is_hub = np.isin(home.rooms, home.hubs)
        in_hub = is_hub[room] & (room != UNKNOWN)
        starts, stops = runs(in_hub)
        crosses = in_hub[starts] & (room[starts - 1] != room[stops % len(room)])
        too_quick = stops - starts < self.shortest_crossing_s * SECOND
        meets_guess = np.logical_or.reduceat(maximum_filter1d(guessed, 4 * SECOND + 1), starts)
        probability = softmax(scores, axis=1)
        around_g = np.maximum.reduceat(uniform_filter1d(moved_g, _WALK_S).repeat(SECOND), starts)
        moved = _moved(probability, starts // SECOND, stops // SECOND)
        needed = np.interp(around_g, self.seated_doubt[0], self.seated_doubt[1], right=0)
        needed += np.interp(moved, self.unmoved_doubt[0], self.unmoved_doubt[1])
        in_hubs = np.add.reduceat(probability[:, is_hub].sum(axis=1).repeat(SECOND), starts)
        doubtful = in_hubs < needed.clip(max=self.beyond_doubt) * (stops - starts)
        misleads = too_quick | (around_g < self.resting_g) | doubtful | meets_guess
        return np.repeat(crosses & misleads, stops - starts)

    def _states(self, home: Home) -> tuple[np.ndarray, np.ndarray]:
        """Return the room of each state, and the log potential of going from each state to each.

        A hub is a chain of states, so that a route cannot slip through it unseen.
        """
        is_hub = np.isin(home.rooms, home.hubs)
        doors = np.ones((len(is_hub), len(is_hub)))
        if not home.doors:  # then the way between two rooms is more likely through a hub
            doors = np.where(is_hub[:, None] | is_hub, 1, _DOORS_AROUND_A_HUB)
        room_of = np.repeat(np.arange(len(is_hub)), np.where(is_hub, self.shortest_hub_s, 1))
        first, stop = runs(room_of)
        last, waiting = stop - 1, np.flatnonzero(np.diff(room_of) == 0)
        moves = np.full((len(room_of), len(room_of)), -np.inf)
        through_door = home.adjacency() & ~np.eye(len(is_hub), dtype=bool)
        moves[np.ix_(last, first)] = np.where(through_door, -self.door_cost * doors, -np.inf)
        moves[last, last] = moves[waiting, waiting + 1] = 0
        return room_of, moves

    def _timed(self, path: np.ndarray, scores: np.ndarray, walking: np.ndarray) -> np.ndarray:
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
        # The log likelihood of a change in the middle of each second. Doors are passed on foot.
        likelihood = self.timing_weight * (for_staying.cumsum(axis=1) - for_staying / 2)
        likelihood += np.log(walking[near])
        posterior = softmax(np.where(allowed, likelihood, -np.inf), axis=1)
        doors = np.rint((posterior * (second + 0.5)).sum(axis=1) * SECOND).astype(int)
        order = np.arange(len(doors))  # every visit keeps at least a step, and so every door
        doors = np.maximum.accumulate(doors - order) + order
        return np.repeat(visited, np.diff(doors, prepend=0, append=len(path) * SECOND))


def _confidence(room: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Judge each step by its room's lead over the next best, there and in the steps around it.

    A crossing between two rooms that are themselves unclear is badly timed, however plain its hub.
    """
    second = np.arange(len(room)) // SECOND
    runner_up, best = np.sort(scores, axis=1)[:, -2:].T
    own = scores[second, room]
    rival = np.where(own == best[second], runner_up[second], best[second])
    lead = np.where(room == UNKNOWN, 0, own - rival) / _LEAD_SCALE
    return expit(lead) * expit(uniform_filter1d(lead, _SURROUNDINGS_S * SECOND))


def _moved(probability: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Return how much of the rooms' mean probability differs between before and after each span."""
    so_far = np.pad(probability.cumsum(axis=0, dtype=float), [(1, 0), (0, 0)])
    edges = np.clip([starts - _SETTLED_S, starts, stops, stops + _SETTLED_S], 0, len(probability))
    before, _, after = np.diff(so_far[edges], axis=0) / np.diff(edges, axis=0).clip(1)[..., None]
    return np.abs(after - before).sum(axis=1) / 2
