"""The recordings that a study folder lists: staged side by side, then stored."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd
from django.conf import settings
from django.db import connection
from tqdm import tqdm

from clinic import storage
from clinic.models import Participant, Segment, Study, Upload, User
from clinic.services import intake, uploads
from localisation.errors import InputError, naming
from localisation.home import find_name
from medstate.study_description import ALWAYS
from medstate.study_folder import ListedRecording, StudyFolder

_FILES_AT_ONCE = 2

Reading = tuple[str, str, datetime | None]  # a file, its zone and its start
Staged = dict[Reading, intake.StagedFile]
Labelled = tuple[Participant, str, pd.DataFrame, Upload | None]


@dataclass
class Stored:
    segments: list[Segment] = field(default_factory=list)
    labels: list[Labelled] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """One import runs at a time, so whatever is here already was left by one that was killed."""
    folder = settings.DATA / "importing"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def stage_all(folder: StudyFolder, study: Study | None, scratch: Path) -> Staged:
    """Read each listed file once, however many people it holds."""
    listings = _listings(folder)

    def stage(reading: Reading) -> intake.StagedFile:
        (file, timezone, start), rows = reading, listings[reading]
        homes = [folder.description.homes[folder.participants.home[r.participant]] for r in rows]
        gateways = {name for setups in homes for one in setups.values() for name in one.gateways}
        request = intake.Request(
            folder.path / file, timezone, start, gateways, {row.wearable for row in rows}
        )
        try:
            with naming(file):
                return intake.stage(request, study, scratch)
        finally:
            connection.close()  # this thread's own

    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        files = tqdm(pool.map(stage, listings), "Reading", len(listings), leave=False, disable=None)
        return dict(zip(listings, files, strict=True))


def store_all(
    folder: StudyFolder, staged: Staged, people: dict[str, Participant], owner: User | None
) -> Stored:
    """Add the rows for all that is new. The files themselves are kept afterwards."""
    stored = Stored()
    waiting = {checksum: path for file in staged.values() for checksum, path in file.files.items()}

    def read(checksum: str) -> bytes:
        return waiting[checksum].read_bytes() if checksum in waiting else storage.read(checksum)

    for (name, timezone, start), rows in _listings(folder).items():
        file = staged[name, timezone, start]
        upload, _ = Upload.objects.get_or_create(
            study=people[rows[0].participant].study,
            checksum=file.checksum,
            timezone=timezone,
            start=start,
            defaults={"name": name, "size": file.size, "report": file.report, "uploaded_by": owner},
        )
        before = len(stored.segments)
        with naming(name):
            for row in rows:
                _store_row(row, people[row.participant], upload, file, stored)
            for segment in stored.segments[before:]:
                uploads.check_one_wrist(segment, read)
            if len(stored.segments) > before:
                stored.notes += [f"{name}: {note}" for note in _notes(upload)]
    return stored


def _listings(folder: StudyFolder) -> dict[Reading, list[ListedRecording]]:
    listings = defaultdict(list)
    for row in folder.recordings:
        setups = folder.description.homes[folder.participants.home[row.participant]]
        listings[row.file, setups[ALWAYS].timezone, row.start].append(row)
    return listings


def _store_row(
    row: ListedRecording,
    person: Participant,
    upload: Upload,
    file: intake.StagedFile,
    stored: Stored,
) -> None:
    heard = file.report["gateways"]
    if heard and not any(find_name(name, _gateways(person)) for name in heard):
        raise InputError(f"has no gateway of the home {person.home}, only {', '.join(heard)}")
    for source in intake.sources_of(row.wearable, file.report["wearables"]):
        if not row.wearable and (other := find_name(source, _others(person))):
            raise InputError(
                f"is listed for {person}, but has a wearable named after {other}; "
                "say whose each is in the column wearable of recordings.csv"
            )
        name = source or row.wearable or person.code
        segments = uploads.add_segments(upload, source, person, name, file.segments.get(source, []))
        stored.segments += segments
        if segments:
            # A file of the same name revises these labels if it covers the same time.
            same_time = Segment.objects.of(person).overlapping(segments[0].start, segments[-1].end)
            first = same_time.filter(upload__name=upload.name).earliest("pk").upload
            labels_name = " ".join(filter(None, [upload.name, source, f"({first.checksum[:8]})"]))
            stored.labels.append((person, labels_name, file.labels[source], upload))


def _others(person: Participant) -> list[str]:
    return list(person.study.participants.exclude(pk=person.pk).values_list("code", flat=True))


def _gateways(person: Participant) -> set[str]:
    return {name for setup in person.home.setups.all() for name in setup.gateways}


def _notes(upload: Upload) -> Iterator[str]:
    report: dict[str, Any] = upload.report
    for cause, count in report["set_aside"].items():
        yield f"{count} {'row' if count == 1 else 'rows'} set aside for {cause}"
    for unit in report["acceleration_units"]:
        if unit != "g":
            yield f"acceleration converted from {unit} to g"
    wearers = Participant.objects.filter(assignments__segments__upload=upload).distinct()
    listed = {name for person in wearers for name in _gateways(person)}
    if unknown := [name for name in report["gateways"] if not find_name(name, listed)]:
        yield f"gateways that the home does not list are not used: {', '.join(unknown)}"
    if unused := set(report["wearables"]) - set(upload.segments.values_list("source", flat=True)):
        yield f"wearables that are listed for nobody are not used: {', '.join(sorted(unused))}"
    same_file = upload.study.uploads.filter(checksum=upload.checksum).exclude(pk=upload.pk)
    if other := same_file.first():
        yield f"is the same file as {other}, with another start or zone; both are kept"
    elif upload.study.uploads.filter(name=upload.name).exclude(pk=upload.pk):
        yield "was imported before with other rows; those are kept too"
