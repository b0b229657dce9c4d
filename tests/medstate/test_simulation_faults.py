from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from medstate.simulation import (
    BandOnTable,
    Cohort,
    DeadGateway,
    FlatBand,
    LossyGateway,
    MovedGateway,
    OffsetGateway,
    Person,
    StuckGateway,
    Walker,
    bungalow,
    flat,
    simulate_acceleration,
    simulate_days,
    simulate_rssi,
    spoil_acceleration,
    spoil_rssi,
    write_study,
)

PERSON = Person("PD1", bungalow())
GATEWAY = "living-1"
BY_THE_KITCHEN_M = (12, 4)
PERIOD = {"start_s": 600, "end_s": 3000}
COHORT = Cohort(
    "faulty",
    (PERSON, Person("PD2", bungalow()), Person("PD3", flat())),
    days=1,
    hours=(6, 6.5),
    wrists=("left", "right"),
    acceleration_rate_hz=1,
)


def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def sitting():
    walker = Walker(PERSON, 0, rng(), room="living")
    walker.stay(3600)
    return walker.trajectory()


def split(table, gateway=None):
    """Return the rows that a fault in PERIOD strikes, and the rest."""
    struck = table.timestamp.between(*pd.to_datetime([600, 3000], unit="s", utc=True), "left")
    struck &= table.gateway == gateway if gateway else True
    return table[struck], table[~struck].reset_index(drop=True)


def before_and_after(trajectory, *faults):
    """Return the struck rows without and with the faults, having checked the rest."""
    sound = simulate_rssi(trajectory, rng())
    spoilt = spoil_rssi(sound, faults, trajectory, rng())
    assert spoilt.timestamp.is_monotonic_increasing
    gateway = getattr(faults[-1], "gateway", None)
    (before, rest), (after, spoilt_rest) = split(sound, gateway), split(spoilt, gateway)
    pd.testing.assert_frame_equal(spoilt_rest, rest)
    return before, after


def test_a_gateway_dies_sticks_shifts_or_loses_packets_only_in_its_period(sitting):
    assert before_and_after(sitting, DeadGateway(GATEWAY, **PERIOD))[1].empty
    assert set(before_and_after(sitting, StuckGateway(GATEWAY, -60, **PERIOD))[1].rssi) == {-60}
    before, after = before_and_after(sitting, OffsetGateway(GATEWAY, 7, **PERIOD))
    assert set(after.rssi - before.rssi) == {7}
    before, after = before_and_after(sitting, LossyGateway(GATEWAY, 0.9, **PERIOD))
    assert len(after) / len(before) == pytest.approx(0.1, abs=0.02)


def test_a_moved_gateway_hears_from_its_new_place_and_keeps_its_other_faults(sitting):
    moved = MovedGateway(GATEWAY, BY_THE_KITCHEN_M, **PERIOD)
    before, after = before_and_after(sitting, moved)
    assert after.rssi.mean() < before.rssi.mean() - 10
    assert before_and_after(sitting, DeadGateway(GATEWAY, **PERIOD), moved)[1].empty


def test_a_band_on_a_table_is_motionless_and_heard_steadily_from_there(sitting):
    fault = BandOnTable("kitchen", **PERIOD)
    heard = before_and_after(sitting, fault)[1].groupby("gateway").rssi
    assert heard.mean().idxmax() == "kitchen-1"
    assert heard.std().max() < 1.5
    worn = simulate_acceleration(sitting, rng())
    lying, rest = split(spoil_acceleration(worn, [fault, DeadGateway(GATEWAY)], rng()))
    pd.testing.assert_frame_equal(rest, split(worn)[1])
    xyz_g = lying[["x", "y", "z"]]
    assert len(xyz_g) == 24000 and (xyz_g.max() - xyz_g.min()).max() < 0.05


def test_a_flat_band_leaves_no_rows(sitting):
    fault = FlatBand(**PERIOD)
    assert before_and_after(sitting, fault)[1].empty
    assert len(spoil_acceleration(simulate_acceleration(sitting, rng()), [fault], rng())) == 12000


def test_a_studys_faults_strike_the_home_or_band_that_they_name(tmp_path):
    faults = (DeadGateway(GATEWAY, where="bungalow"), FlatBand(where="PD1-left"))
    write_study(tmp_path, replace(COHORT, faults=faults))
    files = pd.read_csv(tmp_path / "recordings.csv")
    assert list(files.dropna(subset="labels").wearable) == ["PD1-right", "PD3-left"]
    hears = {
        row.wearable: GATEWAY in set(pd.read_parquet(tmp_path / row.file).gateway)
        for row in files[files.file.str.contains("rssi")].itertuples()
    }
    assert hears == {
        "PD1-right": False,
        "PD2-left": False,
        "PD2-right": False,
        "PD3-left": True,
        "PD3-right": True,
    }


def test_a_fault_on_another_day_changes_nothing():
    (sound,), (spared,) = (
        simulate_days(replace(COHORT, faults=faults), PERSON)
        for faults in [(), (BandOnTable(**PERIOD),)]
    )
    pd.testing.assert_frame_equal(spared.rssi(), sound.rssi())
    pd.testing.assert_frame_equal(spared.acceleration(), sound.acceleration())


@pytest.mark.parametrize(
    "fault", [FlatBand(where="PD9"), DeadGateway("dining-1"), BandOnTable("study", where="PD1")]
)
def test_a_fault_in_something_that_the_cohort_lacks_is_refused(fault):
    with pytest.raises(ValueError, match="faults that name"):
        replace(COHORT, faults=(fault,))


def test_an_impossible_fault_is_refused(sitting):
    with pytest.raises(ValueError, match="no gateway 'attic'"):
        before_and_after(sitting, DeadGateway("attic"))
    with pytest.raises(ValueError, match="start before"):
        LossyGateway(GATEWAY, start_s=2, end_s=1)
    with pytest.raises(ValueError, match="lost_share"):
        LossyGateway(GATEWAY, 80)
