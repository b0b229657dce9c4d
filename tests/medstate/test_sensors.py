"""Sensor faults and awkward lives, from simulated radio through the default localiser."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from benchmarks.localiser.folds import as_recording
from benchmarks.states.paper import taught
from benchmarks.states.scoring import Scored
from benchmarks.states.spells import analysed_spell
from localisation.calibration import Calibration
from localisation.grid import build_grid
from localisation.track import UNKNOWN
from medstate import simulation
from medstate.day import analyse_day
from medstate.history import History, why_untimed
from medstate.rules import Rules
from medstate.simulation import Activity, Cohort, Person, Walker, bungalow, simulate_days

PLAN = bungalow()
PERSON = Person("P", PLAN)
COHORT = Cohort("sensors", (Person("HC", PLAN, "HC"), PERSON), 1, hours=(6, 14), withheld_share=0)
DAY = COHORT.first_date
LATER = {"start_s": PLAN.clock_s(DAY, 10.5)}


@pytest.fixture(scope="module")
def localiser():
    return taught(COHORT, PERSON)


def bands(cohort=COHORT, **changes):
    day = next(simulate_days(cohort := replace(cohort, **changes), cohort.people[-1]))
    return [as_recording(w, day.rssi(w), day.acceleration(w)) for w in cohort.wrists]


def band_of(walker):
    way, rng = walker.trajectory(), walker.rng
    return as_recording(
        "left", simulation.simulate_rssi(way, rng), simulation.simulate_acceleration(way, rng)
    )


def analyse(localiser, recordings, **more):
    return analyse_day(recordings, DAY, PLAN.home, localiser, Rules(), **more)


def windows_of(days):
    history = History("P", True, PLAN.home.zone, [analysed_spell(days)])
    return Scored([history]).findings.people["P"].windows


@pytest.fixture(scope="module")
def sound_days(localiser):
    days = [DAY - timedelta(n) for n in (3, 2, 1)]
    return {
        day: analyse_day(bands(first_date=day), day, PLAN.home, localiser, Rules()) for day in days
    }


def walker_at(hour, room):
    return Walker(PERSON, PLAN.clock_s(DAY, hour), np.random.default_rng(0), room=room)


def test_sound_window_has_its_wear_gateways_and_rooms(localiser):
    result = analyse(localiser, bands())
    window = result.windows.iloc[1]
    assert window.worn_s == {"left": pytest.approx(14_400, abs=5)}
    assert {one["status"] for one in window.gateways.values()} == {"sound"}
    assert sum(window.room_s.values()) == pytest.approx(window.observed_s)
    stays_s = (result.visits.end - result.visits.start).dt.total_seconds()
    assert result.longest_stay_s == pytest.approx(stays_s.max())
    assert result.night_toilet_visits is None  # the night was not recorded


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (simulation.DeadGateway("kitchen-1", **LATER), "kitchen-1 heard nothing"),
        (simulation.StuckGateway("living-1", **LATER), "living-1 was stuck"),
        (simulation.LossyGateway("living-1", **LATER), "living-1 lost most packets"),
        (simulation.OffsetGateway("kitchen-1", -14, **LATER), "kitchen-1 read"),
        (simulation.OffsetGateway("living-1", 14, **LATER), "dB stronger"),
        (simulation.MovedGateway("living-1", PLAN.room("kitchen").middle_m, **LATER), "unfamiliar"),
        (simulation.BandOnTable(**LATER), "Not worn"),
    ],
)
def test_fault_is_named_and_spoils_only_its_own_window(localiser, sound_days, fault, words):
    windows = windows_of(sound_days | {DAY: analyse(localiser, bands(faults=(fault,)))})
    before, during = windows[windows.date == DAY][:2].itertuples()
    assert before.unusable_reason == ""
    assert words in during.unusable_reason
    assert np.isnan([during.walks, during.slowdown, during.off_probability]).all()


def test_gateway_that_is_only_out_of_range_is_sound(localiser):
    walker = walker_at(6, "kitchen")
    for _ in range(200):
        walker.stay(70, Activity.CHORES)
        walker.move_about()
    band = band_of(walker)
    faint = np.nanmean(band.strengths.dbm, axis=0).argmin()
    band.strengths.dbm[:, faint] = np.nan
    window = analyse(localiser, [band]).windows.iloc[0]
    assert window.gateways[band.strengths.gateways[faint]]["status"] == "untested"
    assert window.unusable_reason == ""


def test_window_says_so_when_one_wrist_carries_on(localiser):
    flat = simulation.FlatBand(where="P-left", **LATER)
    result = analyse(localiser, bands(wrists=("left", "right"), faults=(flat,)))
    windows = windows_of({DAY: result})[:2]
    assert windows.note.tolist() == ["", "Only right was worn and heard for most of it"]
    assert windows.unusable_reason.tolist() == ["", ""]
    assert windows.worn_s.iloc[1] == pytest.approx({"left": 1800, "right": 14_400}, abs=5)


def test_signal_that_keeps_breaking_off_is_not_a_quiet_quick_walker(localiser):
    (band,) = bands()
    band.strengths.dbm[band.strengths.steps % 150 < 35] = np.nan
    assert "The signal broke off 4" in analyse(localiser, [band]).windows.unusable_reason[1]


def test_a_nap_is_not_a_band_on_a_table(localiser):
    walker = walker_at(6, "bedroom")
    walker.stay(4 * 3600, Activity.SLEEP)
    assert analyse(localiser, [band_of(walker)]).windows.unusable_reason[0] == ""


def test_excluded_period_spoils_each_window_that_it_touches(localiser):
    start = pd.Timestamp(PLAN.clock_s(DAY, 10), unit="s", tz="UTC")
    excluded = [(start, start + pd.Timedelta("30min"), "Visitors")]
    windows = analyse(localiser, bands(), excluded=excluded).windows
    assert windows.unusable_reason[:2].tolist() == ["", "Excluded: Visitors"]


def test_garden_is_no_room_and_makes_no_transitions(localiser):
    (band,) = bands()
    steps, first = band.strengths.steps, round(PLAN.clock_s(DAY, 11) * 5)
    outside = (steps >= first) & (steps < first + 6000)
    faint = np.random.default_rng(0).normal(-96, 2, (outside.sum(), 5))
    band.strengths.dbm[outside] = faint
    result = analyse(localiser, [band])
    start = pd.Timestamp(first / 5, unit="s", tz="UTC")
    margin, end = pd.Timedelta("30s"), start + pd.Timedelta("20min")
    assert not ((result.visits.start < end - margin) & (result.visits.end > start + margin)).any()
    assert not result.transitions.start.between(start - margin, end + margin).any()
    assert "in an unfamiliar place" in set(result.gaps.cause)
    assert result.windows.unusable_reason[1] == ""


@pytest.mark.parametrize("room", ["living", "kitchen", "bathroom"])
def test_sitting_by_a_doorway_makes_no_transitions(localiser, room):
    walker = walker_at(6, room)
    walker.stay(4 * 3600)
    way = walker.trajectory()
    door_m = next(door.position_m for door in PLAN.doors if room in door.rooms)
    by_the_door = replace(way, position_m=np.clip([door_m] * 2, *PLAN.room(room).floor_m(0.2)))
    walker.trajectory = lambda: by_the_door
    assert analyse(localiser, [band_of(walker)]).transitions.empty


def test_a_pause_in_the_hall_is_a_crossing_over_the_cap(localiser):
    walker = walker_at(6, "living")
    for room, seconds in (("living", 120), ("hall", 61), ("kitchen", 120)):
        walker.go_to(room)
        walker.stay(seconds, Activity.CHORES)
    result = analyse(localiser, [band_of(walker)])
    assert result.transitions.empty
    assert result.long_crossings[["origin", "destination"]].to_numpy().tolist() == [
        ["living", "kitchen"]
    ]


def test_trips_to_the_toilet_at_night_are_counted(localiser):
    walker = walker_at(0, "bedroom")
    for _ in range(2):
        walker.stay(2 * 3600, Activity.SLEEP)
        walker.go_to("bathroom")
        walker.stay(120, Activity.CHORES)
        walker.go_to("bedroom")
    walker.stay(2 * 3600, Activity.SLEEP)
    band = band_of(walker)
    assert analyse(localiser, [band]).night_toilet_visits == 2
    elsewhere = Rules(toilet_rooms=("privy",))
    assert analyse_day([band], DAY, PLAN.home, localiser, elsewhere).night_toilet_visits is None


def test_home_with_no_hub_or_few_labelled_crossings_cannot_be_timed(localiser):
    assert why_untimed(PLAN.home, localiser.calibration.crossings) == ""
    assert "no hall or stairs" in why_untimed(replace(PLAN.home, hubs=()), None)
    (band,) = bands()
    grid = build_grid([band], PLAN.home.gateways, band.span[0], band.span[0] + 700)
    there_and_back = np.repeat([0, 5, UNKNOWN, 1, 5, 1, 0], 100)  # 5 is the hall
    crossings = Calibration.of(PLAN.home, [grid], [there_and_back]).crossings
    assert "and the home has 1" in why_untimed(PLAN.home, crossings)
