"""Reads recording files into segments that wait in a scratch folder. Nothing is stored yet."""

import os
import uuid
from collections.abc import Collection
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
from localisation.home import find_name
from localisation.readers.batches import MAX_BYTES
from localisation.readers.recordings import UNNAMED, RecordingFile, open_recording
from localisation.readers.text import check_size
from localisation.steps import time_of

MAX_WEARABLES = 2


@dataclass(frozen=True)
class Request:
    """A file to read, and which of its wearables are wanted. "" asks for all."""

    path: Path
    timezone: str
    start: datetime | None
    gateways: set[str]
    wearables: set[str]


@dataclass(frozen=True)
class StagedSegment:
    start: datetime
    end: datetime
    checksum: str
    has_acceleration: bool


@dataclass
class StagedFile:
    size: int
    report: dict[str, Any]
    checksum: str = ""
    # Both by the file's name for a wearable, and only for wearables that are not stored yet.
    segments: dict[str, list[StagedSegment]] = field(default_factory=dict)
    labels: dict[str, pd.DataFrame] = field(default_factory=dict)
    files: dict[str, Path] = field(default_factory=dict)  # what is to be stored, by checksum

    def keep_files(self) -> None:
        for checksum, path in self.files.items():
            with path.open("rb") as file:
                storage.store(checksum, _Movable(file))


class _Movable(File):
    """Django's file storage moves a file that has a temporary path, instead of copying it."""

    def temporary_file_path(self) -> str:
        return str(self.name)


def sources_of(wearable: str, in_file: Collection[str]) -> list[str]:
    """Return the file's wearables that a row of recordings.csv means."""
    if list(in_file) == [UNNAMED]:
        return [UNNAMED]
    if wearable:
        if found := find_name(wearable, in_file):
            return [found]
        raise InputError(f"has no wearable {wearable!r}, only {', '.join(in_file)}")
    if len(in_file) > MAX_WEARABLES:
        raise InputError(
            f"holds {len(in_file)} wearables, {', '.join(in_file)}; "
            "say whose each is in the column wearable of recordings.csv"
        )
    return list(in_file)


def stage(request: Request, study: Study | None, scratch: Path) -> StagedFile:
    """Read a file, unless all that is wanted from it is stored already."""
    path, zone, before = request.path, ZoneInfo(request.timezone), request.path.stat()
    check_size(path, MAX_BYTES)
    stored: set[str] = set()
    alike = Upload.objects.filter(
        study=study, size=before.st_size, timezone=request.timezone, start=request.start
    )
    if alike and (upload := alike.filter(checksum=storage.checksum_of(path)).first()):
        stored = set(upload.segments.values_list("source", flat=True))
        if _wanted(request, upload.report) <= stored:
            return StagedFile(upload.size, upload.report, upload.checksum)

    copy = scratch / uuid.uuid4().hex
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
    staged.segments[source], staged.labels[source] = [], file.labels(source)
    for recording in file.recordings(source):
        data = recording.to_bytes()
        checksum = storage.checksum_of(data)
        staged.files[checksum] = scratch / uuid.uuid4().hex
        staged.files[checksum].write_bytes(data)
        start, end = map(time_of, recording.span)
        has_acceleration = len(recording.samples.time_ms) > 0
        staged.segments[source].append(StagedSegment(start, end, checksum, has_acceleration))
    if not staged.segments[source]:
        raise InputError("has times, but no signal strength or acceleration")


def _wanted(request: Request, report: dict[str, Any]) -> set[str]:
    return {one for name in request.wearables for one in sources_of(name, report["wearables"])}


def _version(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns
