"""What the default localiser sees of each second: the same for any wrist, worn any way up."""

import numpy as np

from localisation.compiled import compiled
from localisation.grid import MEAN, SignalGrid
from localisation.steps import steps_in

SECOND = steps_in(1)
SILENCE_DBM = -105.0  # the faintest that gateways hear
MOVEMENT_FEATURES = 1

_AT_THE_GATEWAY_DBM = -40.0  # any stronger says nothing more about the room
_OUTSHONE_DB = 30.0
_CLEAR_LEAD_DB = 4.0
_REST_G = 0.02
_ORDINARY_MOVEMENT_G = 0.1


def movement_g(grid: SignalGrid) -> np.ndarray:
    """Return, for each step and wearable, how far acceleration moved since the step before.

    A step's mean lasts one cycle of a 5 Hz tremor, so little of a tremor is left in it.
    """
    mean_g = grid.acceleration_g[:, :, MEAN]
    change_g = np.diff(mean_g, axis=0, prepend=np.float32(np.nan))
    return np.sqrt(np.einsum("swa,swa->sw", change_g, change_g))


def each_second(rssi_dbm: np.ndarray, moved_g: np.ndarray) -> np.ndarray:
    """Summarise steps, a whole number of seconds of them, over the wrists that were heard.

    The columns are each gateway's strength, its strength against the strongest, how clearly it
    is the strongest and its share of the packets; and then MOVEMENT_FEATURES.
    """
    level_dbm, share = hearing(rssi_dbm)
    behind_db = np.maximum(level_dbm - level_dbm.max(axis=1, keepdims=True), -_OUTSHONE_DB)
    lead = np.exp(behind_db / _CLEAR_LEAD_DB)
    lead /= lead.sum(axis=1, keepdims=True)
    vigour = np.log(mean_movement_g(moved_g, _ORDINARY_MOVEMENT_G) + _REST_G)
    # Fixed scales, so that a gateway which was seldom heard in training is not magnified.
    return np.column_stack(
        [(level_dbm + 85) / 10, (behind_db + 15) / 10, 3 * lead, share - 0.5, vigour + 2]
    )


def mean_movement_g(moved_g: np.ndarray, unmeasured_g: float) -> np.ndarray:
    """Return each second's mean over its steps and wrists."""
    moved_g = moved_g.reshape(len(moved_g) // SECOND, SECOND * moved_g.shape[1])
    count = (~np.isnan(moved_g)).sum(axis=1, dtype=np.float32)
    return np.where(count, np.nansum(moved_g, axis=1) / np.maximum(count, 1), unmeasured_g)


@compiled
def hearing(rssi_dbm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each second's mean strength at each gateway, and the share of packets heard."""
    steps, wrists, gateways = rssi_dbm.shape
    level_dbm = np.full((steps // SECOND, gateways), SILENCE_DBM, np.float32)
    share = np.zeros_like(level_dbm)
    above_db, packets = np.empty(gateways, np.float32), np.empty(gateways, np.float32)
    for second in range(len(level_dbm)):
        wrists_heard = 0
        for wrist in range(wrists):
            above_db[:] = packets[:] = 0
            for step in range(second * SECOND, (second + 1) * SECOND):
                for gateway in range(gateways):
                    dbm = rssi_dbm[step, wrist, gateway]
                    heard = dbm > SILENCE_DBM
                    above_db[gateway] += min(dbm, _AT_THE_GATEWAY_DBM) - SILENCE_DBM if heard else 0
                    packets[gateway] += heard
            if packets.sum():
                wrists_heard += 1
                for gateway in range(gateways):  # running means over the wrists
                    dbm = SILENCE_DBM + above_db[gateway] / max(packets[gateway], 1)
                    level_dbm[second, gateway] += (dbm - level_dbm[second, gateway]) / wrists_heard
                    rate = packets[gateway] / SECOND
                    share[second, gateway] += (rate - share[second, gateway]) / wrists_heard
    return level_dbm, share
