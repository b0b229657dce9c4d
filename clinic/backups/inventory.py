"""The files that the database says are stored, whose they are, and whether they are intact."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from io import Writer
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import QuerySet, Value

from clinic import storage
from clinic.models import AuditEntry, Chunk, Localiser, Segment, Sheet, SnapshotFile, Upload
from clinic.services import chunks


@dataclass(frozen=True)
class StoredFile:
    name: str  # in the store; it ends with the checksum
    whose: str

    def described_as(self, fault: str) -> str:
        return f"{self.name} is {fault}. {self.whose}"


def fault_of(name: str, copy: Writer[bytes] | None = None) -> str:
    """Read a stored file, into `copy` if there is one. Return "missing", "damaged" or nothing."""
    try:
        file = default_storage.open(name)
    except FileNotFoundError:
        return "missing"
    with file:
        return "" if name.endswith(storage.read_through(file, copy)) else "damaged"


def stored_files() -> Iterator[StoredFile]:
    """Yield the shortest-lived first. A file of two kinds, which is rare, comes twice."""
    waiting = Chunk.objects.select_related("upload__study").order_by("pk")
    for chunk in waiting.iterator(100):
        whose = f"{chunk.upload.study}: a part of the unchecked upload {chunk.upload}"
        yield StoredFile(chunks.name_of(chunk.upload_id, chunk.checksum), whose)

    uploads = Upload.objects.filter(state__in=[Upload.State.STORED, Upload.State.RETRACTED])
    snapshots = SnapshotFile.objects.filter(snapshot__voided_at=None)
    localisers, segments, sheets = (
        Localiser.objects.all(),
        Segment.objects.all(),
        Sheet.objects.all(),
    )
    home = "setup__home__"
    yield from _files(
        localisers, "a localiser of", f"{home}study", f"{home}name", f"{home}participants"
    )
    yield from _files(sheets, "the sheet", "study", "name", "people", since="uploaded_at")
    yield from _files(
        snapshots, "the snapshot", "snapshot__study", "snapshot__name", "snapshot__participants"
    )
    yield from _files(segments, "signals from", "upload__study", "upload__name", "participant")
    yield from _files(
        uploads, "the recording", "study", "name", "segments__participant", since="uploaded_at"
    )


def _files(
    rows: QuerySet[Any], kind: str, study: str, name: str, people: str, since: str = ""
) -> Iterator[StoredFile]:
    """All but `kind` are lookups from a row. Rows with `since` can outlive their files."""
    destroyed = _destroyed() if since else {}
    columns = "checksum", f"{study}__name", name, f"{people}__code", since or Value("")
    listed = rows.values_list(*columns).order_by("checksum").distinct()
    for checksum, group in groupby(listed.iterator(), itemgetter(0)):
        users = [one for one in group if checksum not in destroyed or one[4] > destroyed[checksum]]
        if users:
            names = "; ".join(sorted({f"{one[1]}: {kind} {one[2]}" for one in users}))
            codes = ", ".join(sorted({one[3] for one in users if one[3]}))
            yield StoredFile(storage.name_of(checksum), f"{names} ({codes or 'nobody'})")


def _destroyed() -> dict[str, datetime]:
    """Return when an erasure last destroyed each file. One that was shared keeps its row."""
    erasures = AuditEntry.objects.filter(action=AuditEntry.Action.ERASED).order_by("pk")
    return {
        checksum: time
        for time, checksums in erasures.values_list("time", "new__files_destroyed")
        for checksum in checksums
    }


def verify() -> tuple[int, list[str]]:
    """Return how many files were read, and a line for each that is missing or damaged."""
    count, suspects = 0, set()
    for file in stored_files():
        count += 1
        if fault_of(file.name):
            suspects.add(file.name)
    # The site may have removed one meanwhile, with its row.
    remaining = (file for file in (stored_files() if suspects else ()) if file.name in suspects)
    return count, [one.described_as(fault) for one in remaining if (fault := fault_of(one.name))]
