"""The likeliest path through a linear chain, and how probable each state is at each step.

`scores` (step, state) and `moves` (from, to) are log potentials, and -inf forbids.
"""

import numpy as np

from localisation.compiled import compiled


@compiled
def viterbi(scores: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """Return the state at each step of the best path."""
    steps, states = scores.shape
    came_from = np.zeros((steps, states), np.int16)
    best, following = scores[0].astype(np.float64), np.empty(states)
    for step in range(1, steps):
        for state in range(states):
            top = -np.inf
            for before in range(states):
                if best[before] + moves[before, state] > top:
                    top, came_from[step, state] = best[before] + moves[before, state], before
            following[state] = top + scores[step, state]
        best, following = following, best
    path = np.empty(steps, np.int64)
    path[-1] = best.argmax()
    for step in range(steps - 1, 0, -1):
        path[step - 1] = came_from[step, path[step]]
    return path


def marginals(scores: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """Return the probability of each state at each step."""
    likelihood = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    moves = moves.astype(np.float64)
    forward = _messages(likelihood, np.exp(moves))
    backward = _messages(likelihood[::-1].copy(), np.exp(moves).T.copy())[::-1]
    joint = forward * likelihood * backward
    return joint / joint.sum(axis=1, keepdims=True)


@compiled
def _messages(likelihood: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """Return, for each step and state, its weight given the steps before, scaled to sum to 1."""
    steps, states = likelihood.shape
    message = np.zeros((steps, states))
    message[0] = 1 / states
    for step in range(1, steps):
        total = 0.0
        for before in range(states):
            weight = message[step - 1, before] * likelihood[step - 1, before]
            for state in range(states):
                message[step, state] += weight * moves[before, state]
                total += weight * moves[before, state]
        for state in range(states):
            message[step, state] /= total
    return message
