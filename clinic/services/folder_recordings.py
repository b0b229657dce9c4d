"""The recordings that a study folder lists: staged side by side, then stored."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from django.db import connection
from tqdm import tqdm

from clinic import storage
from clinic.models import Participant, Segment, Study, Upload, User
from clinic.services import intake, ownership
from clinic.services.folder_labels import Labelled
from clinic.services.upload_notes import notes_on
from localisation.errors import InputError, naming
from localisation.home import find_name
from medstate.study_description import ALWAYS
from medstate.study_folder import ListedRecording, StudyFolder
from medstate.wearables import sources_of

_FILES_AT_ONCE = 2

Reading = tuple[str, str, datetime | None]  # a file, its zone and its start
Staged = dict[Reading, intake.StagedFile]


@dataclass
class Stored:
    segments: dict[Upload, list[Segment]] = field(default_factory=lambda: defaultdict(list))
    labels: list[Labelled] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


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
        study = people[rows[0].participant].study
        same = study.uploads.filter(checksum=file.checksum, timezone=timezone, start=start)
        upload = same.filter(state=Upload.State.STORED).first()
        if not upload and same.filter(state=Upload.State.RETRACTED).exists():
            stored.notes.append(f"{name}: was retracted on the site, and stays so")
            continue
        upload = upload or study.uploads.create(
            **{"checksum": file.checksum, "timezone": timezone, "start": start},
            **{"name": name, "size": file.size, "report": file.report, "uploaded_by": owner},
        )
        with naming(name):
            segments = [
                *_share_out(row, people[row.participant], upload, file, stored) for row in rows
            ]
            ownership.check(upload, segments, read)
        if segments:
            upload.save()
            stored.segments[upload] += Segment.objects.bulk_create(segments)
            stored.labels += _labels(upload, file, segments)
            stored.notes += [f"{name}: {note}" for note in [*notes_on(upload), *_unused(upload)]]
    return stored


def _listings(folder: StudyFolder) -> dict[Reading, list[ListedRecording]]:
    listings = defaultdict(list)
    for row in folder.recordings:
        setups = folder.description.homes[folder.participants.home[row.participant]]
        listings[row.file, setups[ALWAYS].timezone, row.start].append(row)
    return listings


def _share_out(
    row: ListedRecording,
    person: Participant,
    upload: Upload,
    file: intake.StagedFile,
    stored: Stored,
) -> Iterator[Segment]:
    for source in sources_of(row.wearable, file.report["wearables"]):
        if not row.wearable and (other := find_name(source, _others(person))):
            raise InputError(
                f"is listed for {person}, but has a wearable named after {other}; "
                "say whose each is in the column wearable of recordings.csv"
            )
        wearer = upload.owners.get(source, {}).get("participant")
        if source not in upload.surveys:
            file.describe(source, upload)
            upload.owners[source] = {"participant": person.pk, "wearable": source or row.wearable}
            yield from ownership.share_out(upload, source, file.sources[source].pieces)
        elif wearer and wearer != person.pk and not (upload.history or upload.stamp):
            what = f"the wearable {source}" if source else "this recording"
            whose = person.study.participants.get(pk=wearer)
            raise InputError(f"gives {person} {what}, which is {whose}'s in {upload}")
        elif wearer != person.pk and not upload.segments.filter(participant=person).exists():
            stored.notes.append(f"{row.file}: is not {person}'s on the site, and stays so")


def _labels(upload: Upload, file: intake.StagedFile, segments: list[Segment]) -> Iterator[Labelled]:
    for source, person in dict.fromkeys((one.source, one.participant) for one in segments):
        assert person
        if len(table := file.sources[source].labels):
            # A file of the same name revises these labels if it covers the same time.
            same_time = Segment.objects.of(person).overlapping(*file.sources[source].period)
            first = same_time.filter(upload__name=upload.name).earliest("upload").upload
            name = " ".join(filter(None, [upload.name, source, f"({first.checksum[:8]})"]))
            yield person, name, table, upload


def _others(person: Participant) -> list[str]:
    return list(person.study.participants.exclude(pk=person.pk).values_list("code", flat=True))


def _unused(upload: Upload) -> Iterator[str]:
    if unused := set(upload.report["wearables"]) - set(upload.surveys):
        yield f"wearables that are listed for nobody are not used: {', '.join(sorted(unused))}"
