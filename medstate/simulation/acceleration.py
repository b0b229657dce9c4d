"""What the accelerometer in one wristband feels. Its x axis runs along the forearm."""

import numpy as np
import pandas as pd

from medstate.simulation.person import Wrist
from medstate.simulation.posture import posture_noise, settle
from medstate.simulation.trajectory import Activity, Trajectory, utc

# Gravity points along the forearm as far as the arm hangs down, and otherwise any way.
HANGING = {Activity.SLEEP: 0, Activity.REST: 0.3, Activity.CHORES: 1.5, Activity.WALK: 8}
JITTER_G = {Activity.SLEEP: 0.004, Activity.REST: 0.01, Activity.CHORES: 0.1, Activity.WALK: 0.05}
VIGOUR_SPREAD = 0.4  # standard deviation of the logarithm of a movement's size
STEP_HZ_AT_1_M_S = 1.9
STEP_G_AT_1_M_S = 0.25
ARM_SWING_G_AT_1_M_S = 0.2
TREMOR_HZ = (4.0, 6.0)
TREMOR_SHARE = {Activity.SLEEP: 0, Activity.REST: 1, Activity.CHORES: 0.3, Activity.WALK: 0.6}
TREMOR_AXES = np.array([[0.0], [0.8], [0.6]])  # a roll of the forearm
SENSOR_NOISE_G = 0.003
STEPS_PER_G = 500  # the sensor's resolution


def simulate_acceleration(
    trajectory: Trajectory,
    rng: np.random.Generator,
    *,
    rate_hz: float = 10,
    wrist: Wrist = "left",
    tremor_g: float = 0,
) -> pd.DataFrame:
    """Return `timestamp`, `x`, `y` and `z` (g, gravity included) of each sample."""
    time_s, leg = trajectory.sample(rate_hz)
    posture = posture_noise(trajectory, leg, rate_hz, 4, rng)
    gravity, vigour = posture[:3], np.exp(VIGOUR_SPREAD * posture[3])
    gravity[0] += trajectory.by_activity(HANGING)[leg]
    xyz_g = settle(gravity, rate_hz)
    xyz_g /= np.linalg.norm(xyz_g, axis=0)
    jitter = rng.standard_normal(xyz_g.shape, dtype=np.float32)
    xyz_g += trajectory.by_activity(JITTER_G)[leg] * vigour * jitter

    walking = trajectory.activity[leg] == Activity.WALK
    xyz_g[:2, walking] += _gait_g(trajectory.speed_m_s()[leg[walking]], rate_hz)
    if tremor_g:
        phase_rad = 2 * np.pi * rng.uniform(*TREMOR_HZ) * (time_s - trajectory.time_s[0])
        size_g = tremor_g * trajectory.by_activity(TREMOR_SHARE)[leg] * vigour
        xyz_g += TREMOR_AXES * (size_g * np.sin(phase_rad))
    if wrist == "right":
        xyz_g[0] *= -1  # worn to read the same way up, the band points up this arm

    x, y, z = np.rint(xyz_g * STEPS_PER_G) / STEPS_PER_G
    return pd.DataFrame({"timestamp": utc(time_s), "x": x, "y": y, "z": z})


def resting_g(samples: int, rng: np.random.Generator) -> np.ndarray:
    """Return rows of x, y and z from a band that lies face up on a table."""
    xyz_g = rng.normal([0, 0, 1], SENSOR_NOISE_G, (samples, 3))
    return np.rint(xyz_g * STEPS_PER_G).astype(np.float32) / STEPS_PER_G


def _gait_g(speed_m_s: np.ndarray, rate_hz: float) -> np.ndarray:
    """Return a bounce for each step and a swing for each two. Slower steps are also shorter."""
    scale = np.sqrt(speed_m_s)
    phase_rad = 2 * np.pi * np.cumsum(STEP_HZ_AT_1_M_S * scale) / rate_hz
    bounce_g = STEP_G_AT_1_M_S * np.sin(phase_rad)
    swing_g = ARM_SWING_G_AT_1_M_S * np.sin(phase_rad / 2)
    return scale * np.array([bounce_g, swing_g])
