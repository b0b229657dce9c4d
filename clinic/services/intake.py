"""Reads recording files into pieces that wait in a scratch folder. Nothing is stored yet."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd
from django.core.files import File

from clinic import storage
from clinic.models import Study, Upload
from localisation.errors import InputError
from localisation.intervals import intervals_of
from localisation.readers.batches import MAX_BYTES
from localisation.readers.recordings import RecordingFile, open_recording
from localisation.readers.text import check_size
from localisation.steps import step_at, time_of
from localisation.survey import Survey, each_minute, stretches
from medstate.wearables import sources_of

LONGEST_GAP_S = 600  # within a segment


@dataclass(frozen=True)
class Request:
    """A file to read, and which of its wearables are wanted. "" asks for one person's."""

    path: Path
    timezone: str
    start: datetime | None
    gateways: set[str]
    wearables: set[str] | None  # None asks for all, however many


@dataclass(frozen=True)
class Piece:
    """Up to six hours of one wearable, as one stored file, and the times that have rows."""

    checksum: str
    spans: list[tuple[datetime, datetime]]
    has_strengths: bool
    has_acceleration: bool


@dataclass(frozen=True)
class Source:
    """One wearable of a file."""

    pieces: list[Piece]
    labels: pd.DataFrame
    survey: Survey

    @property
    def period(self) -> tuple[datetime, datetime]:
        return self.pieces[0].spans[0][0], self.pieces[-1].spans[-1][1]


@dataclass
class StagedFile:
    size: int
    report: dict[str, Any]
    checksum: str = ""
    sources: dict[str, Source] = field(default_factory=dict)  # those that are not stored yet
    files: dict[str, Path] = field(default_factory=dict)  # what is to be stored, by checksum

    def describe(self, source: str, upload: Upload) -> None:
        upload.surveys[source] = asdict(self.sources[source].survey)
        if rows := intervals_of(self.sources[source].labels):
            upload.labels[source] = rows

    def keep_files(self) -> None:
        for checksum, path in self.files.items():
            with path.open("rb") as file:
                storage.store(checksum, _Movable(file))


class _Movable(File):
    """Django's file storage moves a file that has a temporary path, instead of copying it."""

    def temporary_file_path(self) -> str:
        return str(self.name)


@contextmanager
def scratch_folder(folder: Path) -> Iterator[Path]:
    """Its user holds a lock, so whatever is there already was left by one that was killed."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700, parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def stage(request: Request, study: Study | None, scratch: Path) -> StagedFile:
    """Read a file, unless all that is wanted from it is stored already."""
    path, zone, before = request.path, ZoneInfo(request.timezone), request.path.stat()
    check_size(path, MAX_BYTES)
    stored: set[str] = set()
    alike = Upload.objects.filter(
        study=study, size=before.st_size, timezone=request.timezone, start=request.start
    ).filter(state=Upload.State.STORED)
    if alike and (upload := alike.filter(checksum=storage.checksum_of(path)).first()):
        stored = set(upload.surveys)
        if _wanted(request, upload.report) <= stored:
            return StagedFile(upload.size, upload.report, upload.checksum)

    copy = path if path.parent == scratch else scratch / uuid.uuid4().hex  # one there is ours
    with (
        storage.copying(path, copy) as checksum,
        open_recording(path, zone, request.gateways, request.start) as file,
    ):
        staged = StagedFile(before.st_size, asdict(file.report))
        for source in sorted(_wanted(request, staged.report) - stored):
            _stage_wearable(file, source, staged, scratch)
        staged.checksum = checksum.result()
    if _version(path.stat()) != _version(before):
        raise InputError("changed while it was being read; import it once it is complete")
    staged.files[staged.checksum] = copy
    return staged


def _stage_wearable(file: RecordingFile, source: str, staged: StagedFile, scratch: Path) -> None:
    pieces, minutes = [], []
    for recording in file.recordings(source):
        data = recording.to_bytes()
        checksum = storage.checksum_of(data)
        staged.files[checksum] = scratch / uuid.uuid4().hex
        staged.files[checksum].write_bytes(data)
        spans = [(time_of(a), time_of(b)) for a, b in stretches(recording, LONGEST_GAP_S)]
        has = len(recording.strengths.steps) > 0, len(recording.samples.time_ms) > 0
        pieces.append(Piece(checksum, spans, *has))
        minutes.append(each_minute(recording))
    if not pieces:
        raise InputError("has times, but no signal strength or acceleration")
    survey = Survey.of(minutes, step_at(pieces[0].spans[0][0]), step_at(pieces[-1].spans[-1][1]))
    staged.sources[source] = Source(pieces, file.labels(source), survey)


def _wanted(request: Request, report: dict[str, Any]) -> set[str]:
    if request.wearables is None:
        return set(report["wearables"])
    return {one for name in request.wearables for one in sources_of(name, report["wearables"])}


def _version(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns
