import numpy as np
import pytest

from localisation.grid import build_grid
from localisation.outages import bridged
from localisation.recording import Recording, Strengths


def grid(*stretches):
    """Each stretch is its seconds, and then the strength at each of two gateways."""
    dbm = np.concatenate([np.tile(levels, (5 * seconds, 1)) for seconds, *levels in stretches])
    strengths = Strengths(("a", "b"), np.arange(len(dbm)), dbm.astype(np.float32))
    return build_grid([Recording("band", strengths)], ("a", "b"), 0, len(dbm))


def test_a_gateway_that_stops_and_starts_abruptly_is_carried_over():
    out = grid((9, -60, -80), (30, np.nan, -80), (9, -70, -80))
    filled, guessed = bridged(out)
    np.testing.assert_array_equal(filled.rssi_dbm, grid((24, -60, -80), (24, -70, -80)).rssi_dbm)
    assert np.flatnonzero(guessed).tolist() == list(range(45, 195))
    assert np.isnan(out.rssi_dbm).any()


def test_lost_packets_beside_an_outage_do_not_hide_it():
    out = grid((9, -75, -80), (30, np.nan, -80), (9, -75, -80))
    out.rssi_dbm[np.arange(len(out)) % 4 > 0, :, 0] = np.nan
    assert bridged(out)[1][45:195].all()


@pytest.mark.parametrize(
    "stretches",
    [
        [(9, -60, -80), (3, -98, -80), (30, np.nan, -80), (9, -60, -80)],
        [(9, -60, -80), (400, np.nan, -80), (9, -60, -80)],
        [(9, -60, -80), (30, np.nan, np.nan), (9, -60, -80)],
        [(30, np.nan, -80), (9, -60, -80), (30, np.nan, -80)],
    ],
    ids=["walking out of range", "not brief", "a gap", "at the ends"],
)
def test_other_silences_stay(stretches):
    filled, guessed = bridged(grid(*stretches))
    np.testing.assert_array_equal(filled.rssi_dbm, grid(*stretches).rssi_dbm)
    assert not guessed.any()
