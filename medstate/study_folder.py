"""A study folder, read and checked. Recordings are only listed: they can be very large."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pandas as pd

from localisation.errors import InputError, naming
from localisation.home import find_name, fold
from localisation.readers.labels import read_labels
from localisation.readers.tables import Table, needs
from medstate.recorded_states import OFF, ON
from medstate.study_description import ALWAYS, Description, read_description

_NUMBERS = {"age": 130, "years_since_diagnosis": 100, "updrs3_on": 132, "updrs3_off": 132}
_MAX_PATH = 500
_LONGEST_STATE = pd.Timedelta(days=366)


@dataclass(frozen=True)
class ListedRecording:
    participant: str
    file: str  # relative to the folder
    wearable: str  # "" for all that the file holds
    start: datetime | None


@dataclass(frozen=True)
class StudyFolder:
    path: Path
    description: Description
    participants: pd.DataFrame  # indexed by code
    recordings: list[ListedRecording]
    labels: dict[tuple[str, str], pd.DataFrame]  # by participant and file
    states: pd.DataFrame  # participant, start, end, state
    doses: pd.DataFrame  # participant, time, drug, dose_mg
    excluded: pd.DataFrame  # participant, start, end, reason


def read_study_folder(path: Path) -> StudyFolder:
    """Read a folder, or raise InputError with the file, the line and the cause."""
    if not path.is_dir():
        raise InputError(f"{path}: is not a folder")
    with naming("study.toml"):
        description = read_description(path / "study.toml")
    with _table(path, "participants.csv", "participant", "group", "home") as table:
        participants = _participants(table, description)
    zones = participants.home.map(lambda home: description.homes[home][ALWAYS].zone)

    def people(table: Table) -> tuple[pd.Series, pd.Series]:
        codes = table.choice("participant", participants.index)
        return codes, codes.map(zones)

    with _table(path, "recordings.csv", "participant", "file") as table:
        codes, zone = people(table)
        files = _files(table, "file", path, required=True)
        starts = _starts(table, zone, required=False)
        rows = zip(codes, files, table.name("wearable"), starts, strict=True)
        recordings = list(dict.fromkeys(ListedRecording(*row) for row in rows))
        label_files = _files(table, "labels", path, required=False)
        sources = list(zip(codes, label_files, starts, [""] * len(codes), strict=True))
    with _table(path, "annotations.csv", "participant", "file", "start", optional=True) as table:
        codes, zone = people(table)
        files, starts = _files(table, "file", path, required=True), _starts(table, zone)
        sources += zip(codes, files, starts, table.text("tier"), strict=True)
    with _table(
        path, "medication.csv", "participant", "start", "end", "state", optional=True
    ) as table:
        codes, zone = people(table)
        states = table.periods(zone).assign(
            participant=codes, state=table.choice("state", [ON, OFF])
        )
        table.refuse(states.end - states.start > _LONGEST_STATE, "end", "is over a year later")
    with _table(path, "doses.csv", "participant", "time", optional=True) as table:
        codes, zone = people(table)
        doses = pd.DataFrame(
            {
                "participant": codes,
                "time": table.times("time", zone),
                "drug": table.name("drug"),
                "dose_mg": table.number("dose_mg", 0, 100_000),
            }
        )
    with _table(
        path, "excluded.csv", "participant", "start", "end", "reason", optional=True
    ) as table:
        codes, zone = people(table)
        excluded = table.whole_days().periods(zone)
        table.refuse(excluded.end - excluded.start > _LONGEST_STATE, "end", "is over a year later")
        table.refuse(excluded.end == excluded.start, "end", "is the same as its start")
        excluded = excluded.assign(
            participant=codes, reason=table.name("reason", 200, required=True, prose=True)
        )

    labels: dict[tuple[str, str], pd.DataFrame] = {}
    for code, file, start, tier in dict.fromkeys(source for source in sources if source[1]):
        with naming(file):
            more = read_labels(path / file, zones[code], start, tier)
            _check_rooms(more, description, participants.home[code])
        labels[code, file] = pd.concat([labels.get((code, file)), more], ignore_index=True)
    return StudyFolder(path, description, participants, recordings, labels, states, doses, excluded)


@contextmanager
def _table(folder: Path, name: str, *columns: str, optional: bool = False) -> Iterator[Table]:
    with naming(name):
        # Windows finds Medication.csv under this name, so everyone else should too.
        file = folder / (find_name(name, sorted(f.name for f in folder.iterdir())) or name)
        absent = optional and not file.exists()
        yield Table(pd.DataFrame()) if absent else Table.read(file, needs(*columns))


def _participants(table: Table, description: Description) -> pd.DataFrame:
    table = Table(table.rows.drop_duplicates())
    codes = table.name("participant", required=True)
    if codes.empty:
        raise InputError("lists nobody")
    table.refuse(codes.map(fold).duplicated(), "participant", "is listed twice")
    partners = table.choice("partner", codes, required=False)
    table.refuse(partners == codes, "partner", "is the participant themselves")
    columns = {
        "group": table.choice("group", ["PD", "HC"]),
        "home": table.choice("home", description.homes),
        "enrolled": table.dates("enrolled"),
        "ended": table.dates("ended"),
        "usual_doses": table.clock_times("usual_doses"),
        "site": table.name("site"),
        "partner": partners,
        "sex": table.name("sex", 20),
        **{name: table.number(name, 0, highest) for name, highest in _NUMBERS.items()},
    }
    first, last = (pd.to_datetime(columns[name]) for name in ("enrolled", "ended"))
    table.refuse(last < first, "ended", "is before enrolled")
    return pd.DataFrame(columns).set_axis(codes)


def _files(table: Table, column: str, folder: Path, *, required: bool) -> pd.Series:
    files = table.name(column, _MAX_PATH, required=required).str.replace("\\", "/")
    found = files.map(lambda file: not file or (folder / file).is_file()).astype(bool)
    table.refuse(~found, column, "is not a file in the study folder")
    return files


def _starts(table: Table, zones: pd.Series, *, required: bool = True) -> list[datetime | None]:
    starts = table.times("start", zones, required=required)
    return [None if pd.isna(start) else start.to_pydatetime() for start in starts]


def _check_rooms(labels: pd.DataFrame, description: Description, home: str) -> None:
    rooms = {room for setup in description.homes[home].values() for room in setup.rooms}
    if labels.empty:
        raise InputError("holds no labels")
    if not any(find_name(room, rooms) for room in labels.room.unique()):
        raise InputError(f"names no room of the home {home}; its first is {labels.room[0]!r}")
