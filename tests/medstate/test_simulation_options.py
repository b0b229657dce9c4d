from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from medstate.simulation import (
    DIARY_OFFS_PER_DAY,
    EXAMPLE,
    Activity,
    Cohort,
    Person,
    Walker,
    bungalow,
    paper_cohort,
    simulate_days,
    write_study,
)
from medstate.simulation.medication import simulate_medication
from medstate.transitions import find_transitions, pairs_of

PERSON = Person("PD1", bungalow())
HOME = PERSON.plan.home
QUICK = {"hours": (6, 6.5), "acceleration_rate_hz": 1}


def alone(days, hours=(6, 22), **traits):
    person = replace(PERSON, **traits)
    return Cohort("one", (person,), days, hours=hours, withheld_share=0, late_share=0), person


def transitions(day):
    return find_transitions(day.visits, day.person.plan.home, max_duration_s=np.inf)


def pacing(spread, **options):
    person = replace(PERSON, walk_spread=spread)
    walker = Walker(person, 0, np.random.default_rng(0), room="kitchen", **options)
    for room in ["living", "kitchen"] * 300:
        walker.go_to(room)
    trajectory = walker.trajectory()
    found = find_transitions(trajectory.visits().assign(confidence=1), HOME, max_duration_s=np.inf)
    return trajectory, np.log(found.duration_s)


def daily_pace(days, **traits):
    paces = []
    for day in simulate_days(*alone(days, (6, 8), walk_spread=0, **traits)):
        in_rooms = (day.trajectory.activity == Activity.WALK) & (day.trajectory.room != "hall")
        paces.append(PERSON.speed_m_s / np.quantile(day.trajectory.speed_m_s()[in_rooms], 0.95))
    return np.array(paces)


@pytest.mark.parametrize("spread", [0.1, 0.58, 0.9])
def test_crossings_are_log_normal_with_the_chosen_spread_and_nobody_runs(spread):
    trajectory, logs = pacing(spread)
    assert logs.std() == pytest.approx(spread, rel=0.1)
    assert abs(logs.skew()) < 0.3
    assert trajectory.speed_m_s()[trajectory.room == "hall"].max() < 1.8


def test_a_wide_spread_is_pauses_in_the_hall_and_off_lengthens_them_too():
    (usual, _), (wide, on) = pacing(0.25), pacing(0.7)
    assert (usual.activity == Activity.WALK).all()
    assert set(wide.room[wide.activity != Activity.WALK]) == {"hall"}
    assert wide.speed_m_s()[wide.activity == Activity.WALK].min() > 0.2
    _, off = pacing(0.7, off_periods_s=[(0, np.inf)])
    assert np.exp(off.mean() - on.mean()) == pytest.approx(1.3, abs=0.02)


def test_pace_declines_steps_down_and_varies_between_days():
    assert daily_pace(3, decline_per_day=0.1) == pytest.approx([1, 1.1, 1.2], abs=0.01)
    stepped = daily_pace(4, lasting_slowdown=0.3, slower_from_day=2)
    assert stepped == pytest.approx([1, 1, 1.3, 1.3], abs=0.01)
    assert np.log(daily_pace(60, day_spread=0.1)).std() == pytest.approx(0.1, abs=0.025)


@pytest.mark.parametrize("crossings", [5, 15])
def test_people_cross_about_as_often_as_asked(crossings):
    _, *days = simulate_days(*alone(6, crossings_per_window=crossings))
    assert np.mean([len(transitions(day)) / 4 for day in days]) == pytest.approx(crossings, 0.15)


def test_short_off_periods_are_like_the_diaries_and_late_between_doses():
    cohort, person = alone(300, short_offs_per_day=DIARY_OFFS_PER_DAY)
    medication = simulate_medication(person, cohort, np.random.default_rng(0))
    periods_s, doses_s = np.array(medication.off_periods_s), np.array(medication.doses_s)
    assert (np.diff(periods_s.ravel()) > 0).all()
    minutes = np.diff(periods_s) / 60
    assert len(minutes) / 300 == pytest.approx(2.3, abs=0.2)
    assert (np.median(minutes), minutes.mean()) == pytest.approx((15, 39), rel=0.15)
    since_dose_s = periods_s[:, 0] - doses_s[doses_s.searchsorted(periods_s[:, 0]) - 1]
    assert 0.45 < (since_dose_s > 3 * 3600).mean() < 0.7


def test_night_visits_go_to_the_bathroom_and_back_to_bed():
    days = list(simulate_days(*alone(21, (0, 6), night_visits=4)))[1:]
    found = pd.concat(map(transitions, days))
    assert set(pairs_of(found)) == {"bathroom-bedroom"}
    assert (found.destination == "bathroom").sum() / 20 == pytest.approx(3, abs=0.8)
    assert {day.trajectory.room[-1] for day in days} == {"bedroom"}


def test_days_in_memory_are_what_the_folder_holds(tmp_path):
    cohort = replace(EXAMPLE, days=2, **QUICK)
    truth = write_study(tmp_path, cohort)["PD2"]
    days = list(simulate_days(cohort, cohort.people[2]))
    visits = pd.concat([day.visits for day in days], ignore_index=True)
    pd.testing.assert_frame_equal(visits.drop(columns="confidence"), truth.visits)
    doses = pd.read_csv(tmp_path / "doses.csv").query("participant == 'PD2'")
    assert list(pd.to_datetime(doses.time)) == [time for day in days for time in day.doses]
    assert [len(day.doses) for day in days] == [5, 5]
    written = pd.read_parquet(tmp_path / "recordings/PD2-left/2025-06-03-rssi.parquet")
    assert list(written.rssi) == list(days[1].rssi().rssi)

    people = pd.read_csv(tmp_path / "participants.csv", index_col="participant")
    assert people.partner.dropna().to_dict() == {"HC1": "PD1", "PD1": "HC1"}
    assert (set(people.enrolled), set(people.ended)) == ({"2025-06-02"}, {"2025-06-03"})


@pytest.mark.parametrize("seed", range(3))
def test_the_papers_patients_each_have_one_off_window(seed):
    cohort = paper_cohort(seed)
    assert (len(cohort.people), len(cohort.plans), cohort.days) == (24, 12, 5)
    for person in cohort.people:
        medication = simulate_medication(person, cohort, np.random.default_rng(seed))
        starts_s = [person.plan.clock_s(day, h) for day in cohort.dates for h in (6, 10, 14, 18)]
        edges_s = np.reshape(medication.off_periods_s, (-1, 2))
        shares = np.array([np.diff(edges_s.clip(at, at + 14400)).sum() / 14400 for at in starts_s])
        expected = (1, 19) if person.group == "PD" else (0, 20)
        assert ((shares > 0.9).sum(), (shares < 0.1).sum()) == expected


def test_the_papers_cohort_has_its_spread_and_slowdown():
    cohort = replace(paper_cohort(), days=3)
    patients = cohort.people[1::2]
    found = pd.concat(transitions(day) for one in patients for day in simulate_days(cohort, one))
    logs = np.log(found.duration_s).groupby(pairs_of(found).to_numpy())
    assert logs.std()["kitchen-living"] == pytest.approx(0.74, abs=0.08)
    slowdowns = [one.off_slowdown for seed in range(10) for one in paper_cohort(seed).people[1::2]]
    assert (np.mean(slowdowns), np.std(slowdowns)) == pytest.approx((0.26, 0.13), abs=0.03)


def test_the_papers_options_change_only_what_they_name():
    plain = paper_cohort(1)
    full = paper_cohort(1, tremor=True, faults=True, decline=True, short_offs=True)
    assert (plain.faults, full.withheld_share) == ((), 0)
    assert len({type(one) for one in full.faults}) == len({one.where for one in full.faults}) == 7
    options = {"tremor_g": 0, "decline_per_day": 0, "short_offs_per_day": 0}
    assert tuple(replace(one, **options) for one in full.people) == plain.people
    for option in options:
        assert {one.group for one in full.people if getattr(one, option)} == {"PD"}


def test_the_papers_pairs_are_written_with_their_demographics(tmp_path):
    write_study(tmp_path, replace(paper_cohort(gateways=1), days=1, **QUICK))
    people = pd.read_csv(tmp_path / "participants.csv", index_col="participant")
    partners = people.loc[people.partner].set_axis(people.index)
    assert (partners.home == people.home).all() and (partners.group != people.group).all()
    patients = people[people.group == "PD"]
    assert patients.sex.value_counts().to_dict() == {"M": 7, "F": 5}
    assert people.age.mean() == pytest.approx(60, abs=6)
    assert patients.years_since_diagnosis.between(0.5, 19).all()
    assert (patients.updrs3_on < patients.updrs3_off).all()
    assert people.updrs3_on.count() == 12


@pytest.mark.parametrize(
    ("traits", "message"),
    [
        ({"walk_spread": -1}, "spread"),
        ({"lasting_slowdown": -0.1}, "slowdown"),
        ({"crossings_per_window": 0}, "crossings"),
        ({"short_offs_per_day": 5}, "short OFF"),
        ({"night_visits": -1}, "night visits"),
        ({"partner": "PD1"}, "partners"),
        ({"partner": "HC9"}, "partners"),
    ],
)
def test_an_impossible_person_is_refused_with_the_reason(traits, message):
    with pytest.raises(ValueError, match=message):
        alone(1, **traits)
