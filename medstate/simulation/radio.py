"""The packets that a home's gateways hear from one wristband."""

import numpy as np
import pandas as pd
from scipy.special import expit

from medstate.simulation.coverage import coverage
from medstate.simulation.person import Wrist
from medstate.simulation.posture import posture_noise, settle
from medstate.simulation.trajectory import Activity, Trajectory, utc

RATE_HZ = 5
BAND_GAIN_DB = 1.0  # how the band sits on the wrist today
BODY_DB = 5.0  # lost when the body is squarely between the band and the gateway
POSTURE_DB = 3.5
FADING_DB = {Activity.SLEEP: 1.5, Activity.REST: 2.0, Activity.CHORES: 3.0, Activity.WALK: 3.6}
RESTING_FADING_DB = 1.0
FLOOR_DBM = -105
HALF_HEARD_DBM = -99.0
HEARING_SLOPE_DB = 2.5
COLLISION_SHARE = 0.05  # lost at any strength
DROPOUTS_PER_HOUR = 12  # when no gateway hears the band
DROPOUT_S = (0.4, 2.5)


def simulate_rssi(
    trajectory: Trajectory, rng: np.random.Generator, *, wrist: Wrist = "left"
) -> pd.DataFrame:
    """Return `timestamp`, `gateway` and `rssi` (dBm) of each packet heard, in order of time."""
    # A band's clock is in step with nobody else's.
    time_s, leg = trajectory.sample(RATE_HZ, delay_s=rng.integers(1000 // RATE_HZ) / 1000)
    gateways = trajectory.plan.home.gateways
    posture_db = POSTURE_DB * posture_noise(trajectory, leg, RATE_HZ, len(gateways), rng)
    rssi_dbm = settle(posture_db - _body_loss_db(trajectory, wrist)[:, leg], RATE_HZ)
    rssi_dbm += _mean_dbm(trajectory, time_s, leg) + rng.normal(0, BAND_GAIN_DB)
    fading = rng.standard_normal(rssi_dbm.shape, dtype=np.float32)
    rssi_dbm += trajectory.by_activity(FADING_DB)[leg] * fading
    return _packets(time_s, rssi_dbm, gateways, rng)


def resting_rssi(trajectory: Trajectory, room: str, rng: np.random.Generator) -> pd.DataFrame:
    """Return the packets of a band that spends the trajectory's time on a table in `room`."""
    plan, (time_s, _) = trajectory.plan, trajectory.sample(RATE_HZ)
    mean_dbm = coverage(plan).at(np.array(plan.room(room).middle_m)[:, None])
    rssi_dbm = rng.normal(mean_dbm, RESTING_FADING_DB, (len(mean_dbm), len(time_s)))
    return _packets(time_s, rssi_dbm, plan.home.gateways, rng)


def _packets(
    time_s: np.ndarray, rssi_dbm: np.ndarray, gateways: tuple[str, ...], rng: np.random.Generator
) -> pd.DataFrame:
    """Return those that are heard, from the strength at each gateway and time."""
    chance = (1 - COLLISION_SHARE) * expit((rssi_dbm - HALF_HEARD_DBM) / HEARING_SLOPE_DB)
    heard = (rng.random(chance.shape, dtype=np.float32) < chance) & (rssi_dbm >= FLOOR_DBM)
    heard[:, _dropouts(len(time_s), rng)] = False
    packet, gateway = heard.T.nonzero()
    return pd.DataFrame(
        {
            "timestamp": utc(time_s)[packet],
            "gateway": pd.Categorical.from_codes(gateway, gateways),
            "rssi": np.rint(rssi_dbm[gateway, packet]).astype(np.int16),
        }
    )


def _mean_dbm(trajectory: Trajectory, time_s: np.ndarray, leg: np.ndarray) -> np.ndarray:
    """Look up the coverage once for each leg, and for each sample only while it changes."""
    home_coverage = coverage(trajectory.plan)
    mean_dbm = home_coverage.at(trajectory.position_m.T)[:, leg]
    moving = (trajectory.speed_m_s() > 0)[leg]
    mean_dbm[:, moving] = home_coverage.at(trajectory.position_at(time_s[moving]))
    return mean_dbm


def _body_loss_db(trajectory: Trajectory, wrist: Wrist) -> np.ndarray:
    """Return the loss for each gateway and leg, which grows as the wrist turns away."""
    gateways_m = np.array([gateway.position_m for gateway in trajectory.plan.gateways])
    offset_m = gateways_m[:, None] - trajectory.position_m[:-1]
    bearing_rad = np.arctan2(offset_m[..., 1], offset_m[..., 0])
    outward_rad = trajectory.heading_rad + (np.pi / 2 if wrist == "left" else -np.pi / 2)
    return (BODY_DB * (1 - np.cos(bearing_rad - outward_rad)) / 2).astype(np.float32)


def _dropouts(packets: int, rng: np.random.Generator) -> np.ndarray:
    """Return the indices of the packets that fall in a dropout."""
    count = rng.poisson(DROPOUTS_PER_HOUR * packets / RATE_HZ / 3600)
    offsets = np.arange(int(DROPOUT_S[1] * RATE_HZ))
    indices = rng.integers(packets, size=(count, 1)) + offsets
    lengths = rng.uniform(*DROPOUT_S, size=(count, 1)) * RATE_HZ
    return indices[(offsets < lengths) & (indices < packets)]
