"""Locking a study's exports, handing them over, and voiding those that hold someone erased."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from tempfile import TemporaryFile
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from clinic import storage
from clinic.database import consistent_reads
from clinic.exports.archive import zipped
from clinic.exports.dataset import Dataset
from clinic.exports.files import FORMATS
from clinic.models import Participant, Snapshot, SnapshotFile, SnapshotRequest, Study, User
from clinic.pipeline import marking
from localisation.errors import InputError
from localisation.home import find_name

ERASED = "It held a participant who has since been erased."


@transaction.atomic
def ask(study: Study, name: str, user: User, *, even_if_behind: bool, **choices: Any) -> None:
    """Have a job call `lock`. What it would refuse at present is refused at once."""
    Study.objects.select_for_update().get(pk=study.pk)
    _check(study, name)
    waiting = study.jobs.hurried("snapshots").values_list("snapshot__name", flat=True)
    if other := find_name(name, waiting):
        raise InputError(f"{other} is being locked already.")
    _jobs_behind(study, allowed=even_if_behind)
    asked = SnapshotRequest.objects.create(
        study=study, name=name, asked_by=user, even_if_behind=even_if_behind, **choices
    )
    marking.mark_snapshot(asked)


def lock(
    study: Study,
    name: str,
    user: User | None,
    *,
    formats: Iterable[str] = FORMATS,
    pseudonymous: bool = False,
    even_if_behind: bool = False,
) -> Snapshot:
    """Store each format as the study stands at one moment. No transaction may be open."""
    _check(study, name)
    dataset = Dataset.of(study, pseudonymous=pseudonymous)
    with ExitStack() as stack:
        zips = {format: stack.enter_context(TemporaryFile()) for format in formats}
        with consistent_reads():
            behind = _jobs_behind(study, allowed=even_if_behind)
            people = [person.pk for person in dataset.people]
            for format, file in zips.items():
                file.writelines(zipped(dataset, format))
        with transaction.atomic():
            Study.objects.select_for_update().get(pk=study.pk)
            _check(study, name)
            if len(study.participants.select_for_update().filter(pk__in=people)) < len(people):
                raise InputError("Someone was erased meanwhile. Try again.")
            snapshot = study.snapshots.create(
                name=name, pseudonymous=pseudonymous, out_of_date=behind, locked_by=user
            )
            snapshot.participants.set(people)
            for format, file in zips.items():
                size, checksum = file.tell(), storage.read_through(stored := File(file))
                snapshot.files.create(format=format, checksum=checksum, size=size)
                storage.store(checksum, stored)
    return snapshot


def opened(file: SnapshotFile) -> File:
    """Return the bytes that were locked, or none at all."""
    if file.snapshot.voided_at:
        raise InputError(f"The snapshot is void. {file.snapshot.voided_because}")
    try:
        stored = storage.opened(file.checksum)
    except FileNotFoundError:
        raise InputError("The snapshot's file is lost. Restore it from a backup.") from None
    if storage.read_through(stored) != file.checksum:
        stored.close()
        raise InputError("The snapshot's file is damaged. Restore it from a backup.")
    return stored


@transaction.atomic
def erase(participant: Participant) -> list[Snapshot]:
    """Void the snapshots that hold someone, and return them. Their files go at the commit.

    Call it in the transaction that deletes the participant, before they are deleted.
    """
    Participant.objects.select_for_update().get(pk=participant.pk)
    voided = list(participant.snapshots.filter(voided_at=None))
    for snapshot in voided:
        snapshot.voided_at, snapshot.voided_because = timezone.now(), ERASED
        snapshot.save()
        for file in snapshot.files.all():
            transaction.on_commit(partial(storage.remove, file.checksum))
    return voided


def _check(study: Study, name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > 100:
        raise InputError("A snapshot needs a name, of up to 100 characters that can be shown.")
    if other := find_name(name, study.snapshots.values_list("name", flat=True)):
        raise InputError(f"There is a snapshot {other} already, and a name is never used twice.")


def _jobs_behind(study: Study, *, allowed: bool) -> int:
    behind = study.jobs.of_results().out_of_date().count()
    if behind and not allowed:
        raise InputError("Some results are out of date. Wait for their jobs, or lock anyway.")
    return behind
