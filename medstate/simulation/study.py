"""Simulates a cohort into a study folder, one person's day at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pandas as pd

from medstate.simulation.acceleration import simulate_acceleration
from medstate.simulation.cohort import Cohort, Person
from medstate.simulation.files import write_description, write_recording, write_table
from medstate.simulation.medication import Medication, simulate_medication
from medstate.simulation.radio import simulate_rssi
from medstate.simulation.routine import calibration_walk, daily_routine
from medstate.simulation.seeds import stream
from medstate.simulation.trajectory import Trajectory, join_visits, utc
from medstate.simulation.walker import Walker


@dataclass(frozen=True, eq=False)
class Truth:
    """What really happened to one person while they were recorded. Times are in UTC."""

    visits: pd.DataFrame  # start, end, room
    off_periods: pd.DataFrame  # start, end


def write_study(folder: Path, cohort: Cohort) -> dict[str, Truth]:
    """Write a study folder, and return the truth about each participant, which it does not hold."""
    folder.mkdir(parents=True, exist_ok=True)
    truth, recordings, diaries, doses = {}, [], [], []
    for person in cohort.people:
        medication = simulate_medication(person, cohort, stream(cohort.seed, person.code, "doses"))
        visits, files = _write_days(folder, cohort, person, medication)
        states = _states(cohort, person, medication)
        off_periods = states.loc[states.state == "OFF", ["start", "end"]].reset_index(drop=True)
        truth[person.code] = Truth(visits, off_periods)
        recordings += files
        diaries.append(states if person.group == "PD" and person.keeps_diary else states[:0])
        doses.append(pd.DataFrame({"participant": person.code, "time": utc(medication.doses_s)}))

    participants = [
        {"participant": person.code, "group": person.group, "home": person.plan.name}
        for person in cohort.people
    ]
    write_table(folder / "participants.csv", pd.DataFrame(participants))
    write_table(folder / "recordings.csv", pd.DataFrame(recordings))
    write_table(folder / "medication.csv", pd.concat(diaries))
    write_table(folder / "doses.csv", pd.concat(doses).assign(drug="levodopa", dose_mg=100))
    write_description(folder / "study.toml", cohort)
    return truth


def _write_days(
    folder: Path, cohort: Cohort, person: Person, medication: Medication
) -> tuple[pd.DataFrame, list[dict[str, str]]]:
    """Write a person's recordings and labels. Return their visits and rows of recordings.csv."""
    visits, rows = [], []
    for day in cohort.dates:
        start_s, end_s = cohort.recorded_s(person, day)
        rng = stream(cohort.seed, person.code, day, "routine")
        walker = Walker(person, start_s, rng, off_periods_s=medication.off_periods_s)
        labels = ""
        if day == cohort.first_date and cohort.calibrates(person):
            calibration_walk(walker)
            labels = f"labels/{person.plan.name}.csv"
            write_table(folder / labels, walker.trajectory().visits())
        daily_routine(walker, day, end_s)
        trajectory = walker.trajectory(end_s)
        visits.append(trajectory.visits())
        for wearable, kind, samples in _signals(cohort, person, day, trajectory):
            file = f"recordings/{wearable}/{day}-{kind}.{cohort.file_format}"
            write_recording(folder / file, samples, wearable)
            rows.append(
                {"participant": person.code, "file": file, "wearable": wearable, "labels": labels}
            )
            labels = ""  # named once, they cover the person's other files too
    return join_visits(pd.concat(visits, ignore_index=True)), rows


def _signals(
    cohort: Cohort, person: Person, day: date, trajectory: Trajectory
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Yield the wearable, the kind of signal and the samples of each of a day's files."""
    for wrist in cohort.wrists:
        wearable = f"{person.code}-{wrist}"
        rng = stream(cohort.seed, wearable, day, "rssi")
        yield wearable, "rssi", simulate_rssi(trajectory, rng, wrist=wrist)
        acceleration = simulate_acceleration(
            trajectory,
            stream(cohort.seed, wearable, day, "acceleration"),
            rate_hz=cohort.acceleration_rate_hz,
            wrist=wrist,
            tremor_g=person.tremor_g if wrist == cohort.wrists[0] else 0,
        )
        yield wearable, "acceleration", acceleration


def _states(cohort: Cohort, person: Person, medication: Medication) -> pd.DataFrame:
    """Return the person's true states through the recorded hours, as rows of medication.csv."""
    days_s = [cohort.recorded_s(person, day) for day in cohort.dates]
    periods = [period for day_s in days_s for period in medication.states(*day_s)]
    start_s, end_s, state = zip(*periods, strict=True)
    return pd.DataFrame(
        {"participant": person.code, "start": utc(start_s), "end": utc(end_s), "state": state}
    )
