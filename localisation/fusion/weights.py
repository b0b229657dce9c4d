"""Weights for late fusion (Tsanousa et al. 2021, equations 1 to 6).

`probability` is by modality, window and room, from models that had not seen those windows.
Weights are by modality and room, or broadcast to that.
"""

import numpy as np

_POPULATION, _GENERATIONS = 50, 100
_CROSSOVER, _MUTATION = 0.8, 0.1


def weighted(probability: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Equation 4, scaled so that each window's rooms sum to 1."""
    total = (probability * weights[:, None]).sum(axis=0)
    return total / total.sum(axis=1, keepdims=True)


def by_accuracy(probability: np.ndarray, room: np.ndarray) -> np.ndarray:
    return (probability.argmax(axis=2) == room).mean(axis=1, keepdims=True)


def by_detection_rate(probability: np.ndarray, room: np.ndarray) -> np.ndarray:
    """One less the share of all windows that were rightly given each room."""
    right = probability.argmax(axis=2) == room
    return 1 - right @ np.eye(probability.shape[2])[room] / len(room)


def by_genetic_algorithm(probability: np.ndarray, room: np.ndarray, seed: int) -> np.ndarray:
    """Evolve a weight from 0 to 1 for each modality, with accuracy as fitness.

    The rates and the generations are the paper's. The population, the tournaments, the blending
    crossover and keeping the fittest are our choices.
    """
    rng, probability = np.random.default_rng(seed), probability.astype(np.float32)
    genes = rng.random((_POPULATION, len(probability)), np.float32)
    for _ in range(_GENERATIONS):
        fitness = (np.tensordot(genes, probability, 1).argmax(axis=2) == room).mean(axis=1)
        fittest = genes[fitness.argmax()]
        one, other = rng.integers(_POPULATION, size=(2, 2, _POPULATION))
        mother, father = genes[np.where(fitness[one] >= fitness[other], one, other)]
        crossed = rng.random((_POPULATION, 1)) < _CROSSOVER
        genes = mother + crossed * rng.random(genes.shape, np.float32) * (father - mother)
        mutated = rng.random(genes.shape) < _MUTATION
        genes[mutated] = rng.random(mutated.sum())
        genes[0] = fittest
    return fittest[:, None].astype(float)
