"""Independent random streams, so that changing one part of a study leaves the others alone."""

from hashlib import sha256

import numpy as np


def stream(*names: object) -> np.random.Generator:
    """Return the generator that belongs to `names`, the same in every process."""
    return np.random.default_rng(list(sha256("/".join(map(str, names)).encode()).digest()))
