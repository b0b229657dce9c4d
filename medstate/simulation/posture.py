"""Random values that hold while the arm keeps still, and change when it moves."""

import numpy as np
from scipy.signal import lfilter

from medstate.simulation.trajectory import Activity, Trajectory

# Even a sleeper turns within half an hour, which is how a worn band differs from one on a table.
MEAN_HOLD_S = {Activity.SLEEP: 900, Activity.REST: 40, Activity.CHORES: 3, Activity.WALK: 1.5}
HOLD_FACTORS = (0.3, 1.7)
SETTLING_S = 0.4


def posture_noise(
    trajectory: Trajectory, leg: np.ndarray, rate_hz: float, rows: int, rng: np.random.Generator
) -> np.ndarray:
    """Return `rows` series of standard normal values, drawn again for each posture."""
    holds_so_far = np.cumsum(1 / (rate_hz * trajectory.by_activity(MEAN_HOLD_S))[leg])
    most = int(holds_so_far.max(initial=0) / HOLD_FACTORS[0]) + 1
    changes = np.cumsum(rng.uniform(*HOLD_FACTORS, most))
    samples = np.diff(np.searchsorted(holds_so_far, changes), prepend=0)
    return np.repeat(rng.standard_normal((rows, most), dtype=np.float32), samples, axis=1)


def settle(series: np.ndarray, rate_hz: float) -> np.ndarray:
    """Turn each jump along the last axis into a movement that takes a moment."""
    kept = np.float32(np.exp(-1 / (SETTLING_S * rate_hz)))
    return lfilter([1 - kept], [np.float32(1), -kept], series, zi=kept * series[..., :1])[0]
