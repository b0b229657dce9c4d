"""Simulates a cohort into a study folder."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import pandas as pd

from medstate.simulation.cohort import Cohort
from medstate.simulation.days import Day, simulate_days
from medstate.simulation.files import write_description, write_recording, write_table
from medstate.simulation.trajectory import join_visits

_THREADS = 2  # each holds a day of signals in memory


@dataclass(frozen=True, eq=False)
class Truth:
    """What really happened to one person while they were recorded. Times are in UTC."""

    visits: pd.DataFrame  # start, end, room
    off_periods: pd.DataFrame  # start, end


def write_study(folder: Path, cohort: Cohort) -> dict[str, Truth]:
    """Write a study folder, and return the truth about each participant, which it does not hold."""
    folder.mkdir(parents=True, exist_ok=True)
    truth, diaries, doses = {}, [], []
    recordings: list[tuple[str, str, str, str]] = []
    for person in cohort.people:
        days = list(simulate_days(cohort, person))
        with ThreadPoolExecutor(_THREADS) as pool:
            for rows in pool.map(lambda day: list(_write_day(folder, day)), days):
                recordings += rows
        truth[person.code] = Truth(
            join_visits(pd.concat([day.visits for day in days], ignore_index=True)),
            pd.concat([day.off_periods for day in days], ignore_index=True),
        )
        states = pd.concat([day.states for day in days])
        states.insert(0, "participant", person.code)
        diaries.append(states if person.group == "PD" and person.keeps_diary else states[:0])
        doses += [pd.DataFrame({"participant": person.code, "time": day.doses}) for day in days]

    columns = ["participant", "file", "wearable", "labels"]
    write_table(folder / "participants.csv", _participants(cohort))
    write_table(folder / "recordings.csv", pd.DataFrame(recordings, columns=columns))
    write_table(folder / "medication.csv", pd.concat(diaries))
    write_table(folder / "doses.csv", pd.concat(doses).assign(drug="levodopa", dose_mg=100))
    write_description(folder / "study.toml", cohort)
    return truth


def _participants(cohort: Cohort) -> pd.DataFrame:
    rows = [
        {
            "participant": person.code,
            "group": person.group,
            "home": person.plan.name,
            "enrolled": cohort.dates[person.joins_on_day],
            "ended": cohort.dates[-1],
            **({"partner": person.partner} if person.partner else {}),
            **(asdict(person.demographics) if person.demographics else {}),
        }
        for person in cohort.people
    ]
    return pd.DataFrame(rows, dtype=object)  # so that whole numbers stay whole beside blanks


def _write_day(folder: Path, day: Day) -> Iterator[tuple[str, str, str, str]]:
    """Write a day's recordings and labels, and yield their rows of recordings.csv."""
    labels = ""
    if len(filmed := day.filmed):
        labels = f"labels/{day.person.code}/{day.date}.csv"
        write_table(folder / labels, pd.concat([day.labels, filmed]))
    elif day.labels is not None:
        labels = f"labels/{day.person.plan.name}.csv"
        write_table(folder / labels, day.labels)
    for wrist in day.cohort.wrists:
        wearable = day.person.wearable(wrist)
        for kind, simulate in (("rssi", day.rssi), ("acceleration", day.acceleration)):
            if len(samples := simulate(wrist)):  # a band that is flat all day leaves no file
                file = f"recordings/{wearable}/{day.date}-{kind}.{day.cohort.file_format}"
                write_recording(folder / file, samples, wearable)
                yield day.person.code, file, wearable, labels
                labels = ""  # named once, they cover the person's other files too
