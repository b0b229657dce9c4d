"""A day's windows, on simulated signals that are then spoilt."""

from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from localisation import catalogue
from localisation.grid import build_grid
from localisation.localiser import Lesson
from localisation.readers.labels import read_labels
from localisation.readers.recordings import open_recording
from localisation.recording import Recording, Samples, Strengths
from localisation.steps import step_at, steps_in
from localisation.track import labelled_track
from medstate.day import analyse_day
from medstate.rules import Rules, on_the_hour
from medstate.simulation import Cohort, Person, bungalow, write_study

PLAN = bungalow()
HOME, DAY = PLAN.home, date(2025, 6, 2)


def step(hour):
    return step_at(on_the_hour(DAY, 0, HOME.zone)) + steps_in(hour * 3600)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("day")
    write_study(folder, Cohort("day", (Person("P", PLAN),), days=1, hours=(6, 15)))
    return folder


@pytest.fixture(scope="module")
def band(folder):
    parts = []
    for path in folder.rglob("*.parquet"):
        with open_recording(path, HOME.zone, HOME.gateways) as file:
            parts += file.recordings("P-left")
    return Recording.join(parts)


@pytest.fixture(scope="module")
def localiser(folder, band):
    labels, _ = read_labels(next(folder.glob("labels/*")), HOME.zone)
    grid = build_grid([band], HOME.gateways, step(6), step(6.5))
    return catalogue.train(
        HOME, [Lesson(grid, labelled_track(labels, HOME, grid.start, grid.stop))], "rf"
    )


def analyse(localiser, *recordings, day=DAY):
    return analyse_day(recordings, day, HOME, localiser, Rules())


def hours(steps, first, last):
    return (steps >= step(first)) & (steps < step(last))


def silenced(band, first, last, gateways):
    dbm = band.strengths.dbm.copy()
    columns = [band.strengths.gateways.index(name) for name in gateways]
    dbm[np.ix_(hours(band.strengths.steps, first, last), columns)] = np.nan
    return replace(band, strengths=replace(band.strengths, dbm=dbm))


def on_a_table(band, first, last):
    g, still = band.samples.g.copy(), hours(band.samples.time_ms // 200, first, last)
    g[still] = np.random.default_rng(0).normal([0, 0, 1], 0.003, (still.sum(), 3))
    return replace(band, samples=replace(band.samples, g=g))


def test_window_is_usable_when_half_of_it_is_recorded(localiser, band):
    windows = analyse(localiser, band).windows
    assert windows.start.dt.tz_convert(HOME.zone).dt.hour.tolist() == [6, 10, 14, 18]
    assert windows.unusable_reason.tolist() == [
        "",
        "",
        "Not recorded for 75% of the window",
        "Not recorded for 100% of the window",
    ]


def test_day_with_no_rows_has_no_result(localiser, band):
    assert analyse(localiser, band, day=date(2025, 6, 3)) is None


def test_home_with_no_localiser_has_no_usable_windows(band):
    result = analyse(None, band)
    assert result.visits.empty
    assert result.windows.unusable_reason[0] == "The home has no localiser yet"


def test_no_visit_bridges_hours_that_were_not_heard(localiser, band):
    result = analyse(localiser, silenced(band, 10.5, 13.5, HOME.gateways))
    assert result.windows.unusable_reason[1] == "Not heard for 75% of the window"
    visits = result.visits
    assert not (
        (visits.start.map(step_at) < step(13.5)) & (visits.end.map(step_at) > step(10.5))
    ).any()


def test_band_on_a_table_is_not_a_stay_in_one_room(localiser, band):
    result = analyse(localiser, on_a_table(band, 10, 13))
    assert result.windows.unusable_reason[:2].tolist() == ["", "Not worn for 75% of the window"]
    assert not hours(result.visits.start.map(step_at), 10, 13).any()


def test_a_band_whose_two_files_name_it_apart_is_still_seen_on_a_table(localiser, band):
    band = on_a_table(band, 10, 13)
    apart = Recording("W1", band.strengths), Recording("P", samples=band.samples)
    assert analyse(localiser, *apart).windows.unusable_reason[1].startswith("Not worn")


def test_other_wrist_carries_on_when_one_band_is_off(localiser, band):
    other = replace(on_a_table(band, 10, 13), wearable="P-right")
    assert analyse(localiser, band, other).windows.unusable_reason[1] == ""


def test_without_acceleration_only_a_change_of_room_shows_wear(localiser, band):
    assert analyse(localiser, replace(band, samples=Samples())).windows.unusable_reason[1] == ""
    steps = np.arange(step(10), step(14))
    parked = Strengths(HOME.gateways, steps, np.full((len(steps), 5), -70, np.float32))
    reason = analyse(localiser, Recording("P", parked)).windows.unusable_reason[1]
    assert reason.startswith("Perhaps not worn")


@pytest.mark.parametrize("gateway", HOME.gateways)
def test_dead_gateway_is_named(localiser, band, gateway):
    reason = analyse(localiser, silenced(band, 10, 14, [gateway])).windows.unusable_reason[1]
    assert reason == f"Gateway {gateway} heard nothing while in range"


@pytest.mark.parametrize(("day", "first_utc"), [(date(2026, 3, 28), 6), (date(2026, 3, 29), 5)])
def test_windows_stay_on_local_hours_when_the_clocks_change(day, first_utc):
    hours = [edge.hour for edge in Rules().window_edges(day, HOME.zone)]
    assert hours == list(range(first_utc, first_utc + 17, 4))
