import os
import subprocess
import sys
import tomllib
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import welch

from localisation.home import Home
from medstate.simulation import (
    EXAMPLE,
    Activity,
    Cohort,
    Person,
    Walker,
    bungalow,
    flat,
    simulate_acceleration,
    simulate_rssi,
    write_study,
)

START_S = 1_750_000_000
PERSON = Person("PD1", bungalow())
SHORT = Cohort("short", (PERSON,), days=1, hours=(6, 6.5))
PATIENTS = [person for person in EXAMPLE.people if person.group == "PD"]
HOUR = pd.Timedelta(hours=1)
MINUTE = pd.Timedelta(minutes=1)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder, write_study(folder, EXAMPLE)


def rng(seed=0):
    return np.random.default_rng(seed)


def read(path):
    table = pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)
    times = table.columns.intersection(["timestamp", "start", "end", "time"])
    return table.assign(**{name: pd.to_datetime(table[name]).dt.as_unit("ms") for name in times})


def contents(folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder): path.read_bytes() for path in files}


def staying(hours, activity, seed=0):
    walker = Walker(PERSON, START_S, rng(seed), room="living")
    walker.stay(hours * 3600, activity)
    return walker.trajectory()


def pacing(trips, person=PERSON, **options):
    walker = Walker(person, START_S, rng(), room="kitchen", **options)
    for room in ["living", "kitchen"] * (trips // 2):
        walker.go_to(room)
        walker.stay(10, Activity.CHORES)
    return walker.trajectory()


def crossings(visits, plan):
    in_hub = visits.room.isin(plan.home.hubs)
    runs = visits[in_hub].groupby((~in_hub).cumsum()).agg({"start": "first", "end": "last"})
    return runs.assign(duration_s=(runs.end - runs.start).dt.total_seconds())


def windows(plan):
    starts_s = [plan.clock_s(day, hour) for day in EXAMPLE.dates for hour in (6, 10, 14, 18)]
    return pd.to_datetime(starts_s, unit="s", utc=True)


def share_of_window(periods, start):
    overlap = periods.end.clip(upper=start + 4 * HOUR) - periods.start.clip(lower=start)
    return overlap.clip(lower=pd.Timedelta(0)).sum() / (4 * HOUR)


def test_the_folder_describes_its_homes_and_lists_every_recording(demo):
    folder, _ = demo
    study = tomllib.loads((folder / "study.toml").read_text())
    assert (study["name"], study["simulated"]) == ("example", True)
    homes = {name: Home.describe(**home) for name, home in study["homes"].items()}
    assert homes == {plan.name: plan.home for plan in EXAMPLE.plans}
    assert set(read(folder / "participants.csv").home) == set(homes)
    recordings = read(folder / "recordings.csv")
    assert {folder / file for file in recordings.file} == set(folder.rglob("*.parquet"))
    assert (recordings.wearable == recordings.participant + "-left").all()


@pytest.mark.parametrize("person", EXAMPLE.people, ids=lambda person: person.code)
def test_visits_fill_the_recorded_hours_and_pass_only_through_doors(demo, person):
    visits = demo[1][person.code].visits
    assert (visits.end > visits.start).all()
    assert (visits.end - visits.start).sum() == 4 * 16 * HOUR
    follows = visits.start == visits.end.shift()
    steps = zip(visits.room.shift()[follows], visits.room[follows], strict=True)
    assert {tuple(sorted(step)) for step in steps} == set(person.plan.home.doors)


def test_people_cross_the_hall_about_a_dozen_times_a_window_each_at_their_own_pace(demo):
    median_s = {}
    for person in EXAMPLE.people:
        found = crossings(demo[1][person.code].visits, person.plan)
        counts = [found.start.between(at, at + 4 * HOUR).sum() for at in windows(person.plan)[1:]]
        assert 10 <= np.mean(counts) <= 15
        assert found.duration_s.between(5, 15).mean() > 0.7
        median_s[person.code] = found.duration_s.median()
    assert median_s["HC1"] < median_s["PD1"] < median_s["PD2"]


@pytest.mark.parametrize("slowdown", [0, 0.3, 1])
def test_off_slows_crossings_by_the_chosen_share(slowdown):
    person = replace(PERSON, off_slowdown=slowdown)
    on, off = (
        np.log(crossings(pacing(200, person, off_periods_s=off).visits(), person.plan).duration_s)
        for off in ([], [(0, np.inf)])
    )
    assert np.exp(off.mean() - on.mean()) == pytest.approx(1 + slowdown, rel=0.01)
    assert on.std() == pytest.approx(0.25, abs=0.04)


def test_true_off_periods_hold_slower_and_fewer_crossings(demo):
    ratios, off_count, on_count, off_hours = [], 0, 0, 0
    for person in PATIENTS:
        truth = demo[1][person.code]
        found = crossings(truth.visits, person.plan)
        found = found[found.start > found.start.min() + 25 * MINUTE]
        is_off = pd.IntervalIndex.from_arrays(*truth.off_periods.T.values).get_indexer(found.start)
        off_s, on_s = found.duration_s[is_off >= 0], found.duration_s[is_off < 0]
        ratios.append(off_s.mean() / on_s.mean())
        off_count, on_count = off_count + len(off_s), on_count + len(on_s)
        off_hours += (truth.off_periods.end - truth.off_periods.start).sum() / HOUR
    assert np.mean(ratios) == pytest.approx(1.3, abs=0.1)
    assert off_count / off_hours < on_count / (len(PATIENTS) * 64 - off_hours)


def test_each_patient_has_four_off_windows_and_mostly_on_ones(demo):
    assert demo[1]["HC1"].off_periods.empty
    for person in PATIENTS:
        periods = demo[1][person.code].off_periods
        shares = np.array([share_of_window(periods, at) for at in windows(person.plan)])
        assert ((shares > 0.9).sum(), (shares < 0.1).sum()) == (4, 11)


def test_diaries_hold_the_true_states_of_those_who_keep_one(demo):
    folder, truth = demo
    diaries = read(folder / "medication.csv")
    assert set(diaries.participant) == {"PD1", "PD2", "PD3"}
    for code, diary in diaries.groupby("participant"):
        assert (diary.end - diary.start).sum() == 4 * 16 * HOUR
        off = diary.loc[diary.state == "OFF", ["start", "end"]].reset_index(drop=True)
        pd.testing.assert_frame_equal(off, truth[code].off_periods)


def test_off_begins_hours_after_a_dose_and_ends_soon_after_the_next(demo):
    folder, truth = demo
    doses = read(folder / "doses.csv")
    assert set(doses.participant) == {person.code for person in PATIENTS}
    for code, taken in doses.groupby("participant").time:
        for start, end in truth[code].off_periods.itertuples(index=False):
            assert not taken.between(start - 1.5 * HOUR, end - 26 * MINUTE).any()
            assert taken.between(end - 26 * MINUTE, end + 15 * MINUTE).sum() == 1


def test_each_home_has_one_labelled_walk_that_tours_every_room(demo):
    folder, truth = demo
    labelled = read(folder / "recordings.csv").dropna(subset="labels")
    assert list(labelled.participant) == ["HC1", "PD3"]
    for row, plan in zip(labelled.itertuples(), EXAMPLE.plans, strict=True):
        labels, visits = read(folder / row.labels), truth[row.participant].visits
        assert 20 <= (labels.end.max() - labels.start.min()) / MINUTE <= 25
        assert labels.room.value_counts().reindex(plan.home.rooms).ge(4).all()
        assert len(crossings(labels, plan)) >= 25
        pd.testing.assert_frame_equal(labels[:-1], visits[: len(labels) - 1])


def test_signal_strength_points_to_the_true_room_but_not_without_fail(demo):
    folder, truth = demo
    heard = read(folder / "recordings/PD1-left/2025-06-03-rssi.parquet")
    visits = truth["PD1"].visits
    heard["room"] = visits.room.to_numpy()[visits.start.searchsorted(heard.timestamp, "right") - 1]
    heard["in_own_room"] = heard.gateway == heard.room + "-1"
    own_dbm, other_dbm = heard.rssi[heard.in_own_room], heard.rssi[~heard.in_own_room]
    assert -76 < own_dbm.mean() < -66
    assert 4 < own_dbm.std() < 8
    assert -105 <= other_dbm.min() < other_dbm.mean() < -83
    assert 0.1 < 1 - len(heard) / (16 * 3600 * 5 * 5) < 0.5
    strongest = heard.loc[heard.groupby("timestamp").rssi.idxmax()]
    assert 0.6 < strongest.in_own_room.mean() < 0.95
    assert 1 < strongest.timestamp.diff().max().total_seconds() < 6


@pytest.mark.parametrize("seed", range(3))
def test_a_sleeper_is_still_but_never_looks_like_a_band_on_a_table(seed):
    night = staying(8, Activity.SLEEP, seed)
    samples = simulate_acceleration(night, rng(seed), rate_hz=2)[["x", "y", "z"]]
    assert samples.rolling(20).std().median().max() < 0.013
    hours = samples.rolling(2 * 3600)
    is_idle = (hours.std() < 0.013) & (hours.max() - hours.min() < 0.05)
    assert is_idle.sum(axis=1).max() < 2


def test_acceleration_is_gravity_and_more_as_activity_rises():
    sizes_g = [
        np.linalg.norm(simulate_acceleration(trajectory, rng())[["x", "y", "z"]], axis=1)
        for trajectory in [
            *(
                staying(0.5, activity)
                for activity in (Activity.SLEEP, Activity.REST, Activity.CHORES)
            ),
            pacing(20),
        ]
    ]
    assert [size_g.mean() for size_g in sizes_g] == pytest.approx([1] * 4, abs=0.05)
    assert np.all(np.diff([size_g.std() for size_g in sizes_g]) > 0)


def test_tremor_adds_a_peak_between_4_and_6_hz():
    sitting = staying(0.2, Activity.REST)
    (hz, steady), (_, shaking) = (
        welch(simulate_acceleration(sitting, rng(), rate_hz=30, tremor_g=size_g).y.to_numpy(), 30)
        for size_g in (0, 0.1)
    )
    peak = (shaking / steady).argmax()
    assert 3.9 <= hz[peak] <= 6.1
    assert shaking[peak] > 100 * steady[peak]


def test_hours_of_sitting_are_one_visit_with_a_signal_that_still_drifts():
    sitting = staying(2, Activity.REST)
    assert list(sitting.visits().room) == ["living"]
    heard = simulate_rssi(sitting, rng()).query("gateway == 'living-1'")
    assert 1.5 < heard.resample("1min", on="timestamp").rssi.mean().std() < 5


@pytest.mark.parametrize("file_format", ["csv", "csv.gz"])
def test_every_format_holds_the_same_samples_from_the_papers_equipment(tmp_path, file_format):
    people = (Person("PD1", flat(gateways=10)),)
    cohort = replace(SHORT, people=people, wrists=("left", "right"), acceleration_rate_hz=30)
    write_study(tmp_path / "parquet", cohort)
    write_study(tmp_path / "text", replace(cohort, file_format=file_format))
    recordings = read(tmp_path / "text/recordings.csv")
    assert list(recordings.wearable) == ["PD1-left"] * 2 + ["PD1-right"] * 2
    for file in recordings.file:
        samples = read(tmp_path / "text" / file)
        expected = read(tmp_path / "parquet" / file.replace(file_format, "parquet"))
        pd.testing.assert_frame_equal(samples, expected, check_dtype=False)
        assert samples.timestamp.dt.tz is not None
        assert samples.gateway.nunique() == 10 if "rssi" in file else len(samples) == 1800 * 30


def test_whole_days_join_up_in_bed_and_follow_a_change_of_the_clocks(tmp_path):
    person = Person("PD1", flat(gateways=1))
    cohort = Cohort("nights", (person,), 2, date(2025, 3, 29), (0, 24), acceleration_rate_hz=1)
    visits = write_study(tmp_path, cohort)["PD1"].visits
    assert (visits.end - visits.start).sum() == 47 * HOUR
    night = visits.loc[(visits.end - visits.start).idxmax()]
    assert night.room == "bedroom"
    assert night.start < pd.Timestamp("2025-03-30T00:00Z") < night.end
    assert night.end.tz_convert("Europe/London").hour in (6, 7)


def test_a_seed_gives_the_same_bytes_in_another_process(tmp_path):
    script = """
import sys, pathlib
from medstate.simulation import *
for kind in ("parquet", "csv.gz"):
    cohort = Cohort("short", (Person("PD1", bungalow()),), 1, hours=(6, 6.5), file_format=kind)
    write_study(pathlib.Path(sys.argv[1], kind), cohort)
"""
    subprocess.run(
        [sys.executable, "-c", script, tmp_path / "there"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "1"},
        check=True,
    )
    for kind in ("parquet", "csv.gz"):
        write_study(tmp_path / "here" / kind, replace(SHORT, file_format=kind))
    assert contents(tmp_path / "here") == contents(tmp_path / "there")
    write_study(tmp_path / "other", replace(SHORT, seed=1))
    assert contents(tmp_path / "other") != contents(tmp_path / "here/parquet")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"people": (PERSON, PERSON)}, "code of their own"),
        ({"people": (PERSON, Person("PD2", flat("bungalow")))}, "different name"),
        ({"days": 0}, "one day"),
        ({"hours": (22, 6)}, "hours from 0 to 24"),
        ({"wrists": ("left", "left")}, "wrist"),
        ({"file_format": "xlsx"}, "file format"),
        ({"withheld_share": 1}, "shares of doses"),
    ],
)
def test_an_impossible_cohort_is_refused_with_the_reason(change, message):
    with pytest.raises(ValueError, match=message):
        replace(SHORT, **change)
