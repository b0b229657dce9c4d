"""When the signals cannot be trusted: a band that is not worn, a gateway that has gone deaf."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from localisation.grid import DEVIATION, MAX_GAP_S, MAXIMUM, MEAN, MINIMUM, SignalGrid
from localisation.steps import STEP_S, bridge, steps_in, true_runs
from localisation.track import UNKNOWN, RoomTrack

# GGIR's rule for non-wear: still on two axes for an hour.
STILL_DEVIATION_G = 0.013
STILL_RANGE_G = 0.050
STILL_FOR_S = 3600

_MINUTE = steps_in(60)
_MIN_MEASURED_MINUTES = 50
_RELIABLY_HEARD = 0.9
_DEAF_AFTER_S = 1800


def not_worn(grid: SignalGrid) -> np.ndarray:
    """Return, for each step and wearable, whether it lies in an hour of stillness."""
    lead = grid.start % _MINUTE  # whole minutes of the clock, so that the cut does not matter
    minutes = np.arange(lead, lead + len(grid)) // _MINUTE
    hour = STILL_FOR_S // 60
    result = np.zeros(grid.has_row.shape, bool)
    for wrist in range(len(grid.wearables)):
        measured = ~np.isnan(grid.acceleration_g[:, wrist, MEAN, 0])
        if not measured.any():
            continue
        mean, deviation, low, high = (
            pd.DataFrame(grid.acceleration_g[:, wrist, statistic])
            for statistic in (MEAN, DEVIATION, MINIMUM, MAXIMUM)
        )
        low, high = (
            values.groupby(minutes)
            .agg(how)
            .rolling(hour, min_periods=_MIN_MEASURED_MINUTES)
            .agg(how)
            for values, how in ((low, "min"), (high, "max"))
        )
        narrow = high - low < STILL_RANGE_G
        if not narrow.any(axis=None):
            continue
        mean = mean.astype(float)
        first, second = (
            moment.groupby(minutes).mean().rolling(hour, min_periods=_MIN_MEASURED_MINUTES).mean()
            for moment in (mean, mean**2 + deviation**2)
        )
        ends_still_hour = (narrow & (second - first**2 < STILL_DEVIATION_G**2)).sum(axis=1) >= 2
        in_still_hour = ends_still_hour[::-1].rolling(hour, min_periods=1).max()[::-1]
        result[:, wrist] = in_still_hour.to_numpy(bool)[minutes]
    return result


def hearing_rates(
    grids: Sequence[SignalGrid], rooms: Sequence[np.ndarray], n_rooms: int
) -> np.ndarray:
    """Return the share of the labelled time in each room in which each gateway heard the band."""
    heard = np.concatenate([_heard_by_gateway(grid) for grid in grids])
    rates = pd.DataFrame(heard).groupby(np.concatenate(rooms)).mean()
    return rates.reindex(range(n_rooms), fill_value=0.0).to_numpy()


def deaf_gateways(
    grid: SignalGrid, track: RoomTrack, rates: np.ndarray
) -> list[tuple[str, int, int]]:
    """Return each gateway, with the steps from and to which it was silent and should not be.

    Silence counts only while the person is in rooms from which the gateway reliably heard them
    during calibration, so one that is merely out of range is sound.
    """
    heard = _heard_by_gateway(grid)
    faults = []
    for index, gateway in enumerate(grid.gateways):
        expected = (track.room != UNKNOWN) & (rates[track.room, index] >= _RELIABLY_HEARD)
        faults += [
            (gateway, grid.start + start, grid.start + stop)
            for start, stop in true_runs(~heard[:, index])
            if stop - start >= steps_in(_DEAF_AFTER_S)
            and expected[start:stop].sum() * STEP_S >= _DEAF_AFTER_S
        ]
    return faults


def _heard_by_gateway(grid: SignalGrid) -> np.ndarray:
    heard = ~np.isnan(grid.strongest_dbm)
    return np.stack([bridge(column, steps_in(MAX_GAP_S)) for column in heard.T], axis=1)
