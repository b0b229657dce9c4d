"""The eleven statistics of each window (Tsanousa et al. 2021, Table 1 and protocol 2).

Windows of 10 s overlap by half, and each speaks for the 5 s in its middle. The paper's rows are
packets, and ours are steps: one with no packet repeats the step before. Acceleration is the
magnitude of each step's mean, where the paper has that of each sample.
"""

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from localisation import frames
from localisation.frames import FRAME_STEPS, NOT_HEARD_DBM
from localisation.grid import MAX_GAP_S, MEAN, SignalGrid
from localisation.steps import steps_in

STATISTICS = (
    *("mean", "median", "variance", "deviation", "minimum", "maximum"),
    *("lower quartile", "upper quartile", "interquartile range", "skewness", "kurtosis"),
)
_SMOOTHED_STEPS = 3
_FLAT = 1e-6  # a deviation that is only rounding


def describe(windows: np.ndarray) -> np.ndarray:
    """Replace the last axis by its STATISTICS. A flat window has no skewness or excess kurtosis."""
    low, lower, median, upper, high = np.quantile(windows, [0, 0.25, 0.5, 0.75, 1], axis=-1)
    mean, deviation = windows.mean(axis=-1), windows.std(axis=-1)
    z = (windows - mean[..., None]) / deviation[..., None].clip(_FLAT)
    shape = [(z * z * z).mean(axis=-1), np.square(z * z).mean(axis=-1) - 3]
    spread = [deviation**2, deviation, low, high, lower, upper, upper - lower]
    return np.stack([mean, median, *spread, *np.multiply(shape, deviation > _FLAT)], axis=-1)


def window_statistics(grid: SignalGrid, wrists: int) -> dict[str, np.ndarray]:
    """Return a row for each frame, by modality. Acceleration that was not measured is NaN."""
    rssi_dbm = frames.on_wrists(grid.rssi_dbm, wrists).reshape(len(grid), wrists, -1)
    has_packet = ~np.isnan(rssi_dbm).all(axis=2, keepdims=True)
    rssi_dbm = _held(np.where(has_packet & np.isnan(rssi_dbm), NOT_HEARD_DBM, rssi_dbm))
    magnitude_g = np.linalg.norm(grid.acceleration_g[:, :, MEAN], axis=2, keepdims=True)
    return {
        "rssi": _windowed(np.nan_to_num(rssi_dbm, nan=NOT_HEARD_DBM), grid.start),
        "accel": _windowed(_held(frames.on_wrists(magnitude_g, wrists)), grid.start),
    }


def _held(values: np.ndarray) -> np.ndarray:
    columns = pd.DataFrame(values.reshape(len(values), -1), dtype=float)
    return columns.ffill(limit=steps_in(MAX_GAP_S)).bfill(limit=steps_in(MAX_GAP_S)).to_numpy()


def _windowed(values: np.ndarray, start: int) -> np.ndarray:
    steps = frames.to_frames(values, start).reshape(-1, values.shape[1])
    before = (FRAME_STEPS + _SMOOTHED_STEPS - 1) // 2
    after = FRAME_STEPS + _SMOOTHED_STEPS - 1 - before
    steps = np.pad(steps, [(before, after), (0, 0)], mode="edge")
    smooth = sliding_window_view(steps, _SMOOTHED_STEPS, axis=0).mean(axis=-1)
    windows = sliding_window_view(smooth, 2 * FRAME_STEPS, axis=0)[::FRAME_STEPS]
    return describe(windows).reshape(len(windows), -1)
