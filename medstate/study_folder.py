"""A study folder, read and checked. Recordings are only listed: they can be very large."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import pandas as pd

from localisation.errors import InputError, naming
from localisation.home import find_name, fold
from localisation.readers.labels import read_labels
from localisation.readers.tables import Table, needs
from medstate import diaries
from medstate.recorded_states import OFF
from medstate.study_description import ALWAYS, Description, read_description

HIGHEST = {"age": 130, "years_since_diagnosis": 100, "updrs3_on": 132, "updrs3_off": 132}
_MAX_PATH = 500

type _Reader = Callable[[Table, pd.Series], pd.DataFrame]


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
    notes: list[str]  # on rows that were set aside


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
    notes: list[str] = []

    def log(name: str, read: _Reader, *columns: str, **fixed: str) -> pd.DataFrame:
        def with_people(table: Table) -> pd.DataFrame:
            codes, zone = people(table)
            return read(table, zone).assign(participant=codes)

        with _table(path, name, "participant", *columns, optional=True) as table:
            rows, aside = replace(table, rows=table.rows.assign(**fixed)).log(with_people)
        notes.extend(f"{name}: {note}" for note in aside)
        return rows

    states = pd.concat(
        [
            log("medication.csv", diaries.read_states, "start", "end", "state"),
            log("off_periods.csv", diaries.read_states, "start", "end", state=OFF),
        ]
    )
    doses = log("doses.csv", diaries.read_doses, "time")
    excluded = log("excluded.csv", diaries.read_excluded, "start", "end", "reason")

    labels: dict[tuple[str, str], pd.DataFrame] = {}
    for code, file, start, tier in dict.fromkeys(source for source in sources if source[1]):
        with naming(file):
            more, aside = read_labels(path / file, zones[code], start, tier)
            notes += [f"{file}: {note}" for note in aside]
            _check_rooms(more, description, participants.home[code])
        labels[code, file] = pd.concat([labels.get((code, file)), more], ignore_index=True)
    return StudyFolder(
        path, description, participants, recordings, labels, states, doses, excluded, notes
    )


@contextmanager
def _table(folder: Path, name: str, *columns: str, optional: bool = False) -> Iterator[Table]:
    """Open a table, saved as CSV or as xlsx, with its required columns under their own names."""
    # Windows finds Medication.csv under this name, so everyone else should too.
    present = sorted(file.name for file in folder.iterdir())
    found = [one for n in (name, name.replace(".csv", ".xlsx")) if (one := find_name(n, present))]
    if len(found) > 1:
        raise InputError(f"{' and '.join(found)} are both there; keep one")
    file = folder / (found[0] if found else name)

    def named(header: Sequence[str]) -> dict[str, str]:
        return {own: other for own in columns if (other := diaries.column_for(own, header))}

    with naming(file.name):
        if optional and not found:
            yield Table(pd.DataFrame())
        else:
            table = Table.read(file, lambda header: needs(*columns)(list(named(header))))
            aliased = {own: table.rows[other] for own, other in named(list(table.rows)).items()}
            yield replace(table, rows=table.rows.assign(**aliased))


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
        **{name: table.number(name, 0, highest) for name, highest in HIGHEST.items()},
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
