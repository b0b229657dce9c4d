"""What staff do with a recording on a page: send it, move it, retract it or discard it."""

import shutil
from datetime import datetime, timedelta
from io import Reader
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from clinic import storage
from clinic.models import Home, Job, Participant, Study, Upload, User
from clinic.pipeline import marking
from clinic.services import chunks, labels, localisers, ownership
from localisation.errors import InputError
from localisation.readers.batches import MAX_BYTES, check_beginning
from localisation.readers.layouts import lacks_a_layout

MAX_UNFINISHED = 2000
KEPT_UNUSED = timedelta(30)
_ROOM_NEEDED = 3  # times its size: its chunks, the whole, and its sorted rows
_UNUSED = (Upload.State.RECEIVING, Upload.State.REFUSED, Upload.State.REPEAT)


class Hole(InputError):
    """A chunk starts after the bytes that are here. Its sender can go back and carry on."""


def begin(study: Study, user: User, name: str, size: int, stamp: str, **said: Any) -> Upload:
    """Return the upload to send bytes to: a new one, or the one that this file left unfinished."""
    unfinished = study.uploads.filter(state=Upload.State.RECEIVING)
    file = {"uploaded_by": user, "name": name, "size": size, "stamp": stamp}
    if upload := unfinished.filter(**file).first():
        # The page has been reloaded, so what is not said again still holds.
        whose = ("timezone", "home", "participant")
        kept = whose if upload.participant_id and not said["participant"] else ()
        news = {name: one for name, one in said.items() if one and name not in kept}
        unfinished.filter(pk=upload.pk).update(**news)
        return upload
    if not size:
        raise InputError("is empty")
    if size > MAX_BYTES:
        raise InputError(f"is larger than the limit of {MAX_BYTES // 2**30} GiB")
    if unfinished.count() >= MAX_UNFINISHED:
        raise InputError(f"must wait: {MAX_UNFINISHED} uploads are unfinished; discard some")
    if not storage.has_room_for(_ROOM_NEEDED * size):
        raise InputError("does not fit on the server's disk; tell whoever runs the server")
    return study.uploads.create(state=Upload.State.RECEIVING, **file, **said)


def receive(upload: Upload, offset: int, length: int, chunk: Reader[bytes]) -> None:
    """Write a chunk at its place, so that one which is sent twice does no harm."""
    if upload.state != Upload.State.RECEIVING:
        return
    if offset > upload.received:
        raise Hole(f"Only {upload.received} bytes are here. Send from that offset.")
    if offset + length > upload.size:
        raise InputError("is longer than it was said to be")
    if not length:
        raise InputError("was sent an empty chunk")
    with NamedTemporaryFile() as file:
        shutil.copyfileobj(chunk, file)
        file.flush()
        chunks.add(upload, offset, Path(file.name))
        receiving = Upload.objects.filter(pk=upload.pk, state=Upload.State.RECEIVING)
        if upload.received == upload.size:
            with transaction.atomic():
                if receiving.update(state=Upload.State.CHECKING):
                    marking.mark_upload(upload)
        elif not offset:  # so that nobody waits for gigabytes to hear that it is the wrong file
            try:
                check_beginning(Path(file.name), lacks_a_layout)
            except InputError as error:
                receiving.update(state=Upload.State.REFUSED, problem=str(error))
    upload.refresh_from_db(fields=["state", "problem"])


@transaction.atomic
def check_again(
    upload: Upload,
    *,
    timezone: str,
    start: datetime | None,
    home: Home | None,
    participant: Participant | None,
    wearable: str,
) -> None:
    refused = Upload.objects.filter(pk=upload.pk, state=Upload.State.REFUSED)
    said = {"timezone": timezone, "start": start, "home": home, "participant": participant}
    if refused.update(state=Upload.State.CHECKING, problem="", wearable=wearable, **said):
        upload.jobs.update(fingerprint="")  # the home's gateways may be all that has changed
        marking.mark_upload(upload)


@transaction.atomic
def move(upload: Upload, owners: dict[str, dict[str, Any]], words: str, user: User) -> None:
    """Say whose each wearable is. Its job takes the results from anyone who loses them."""
    marking.mark_wearers(upload)
    upload = Upload.objects.select_for_update().get(pk=upload.pk)
    if upload.state == Upload.State.STORED and owners != upload.owners:
        upload.owners = owners
        _note(upload, user, words)


@transaction.atomic
def retract(upload: Upload, user: User, reason: str) -> None:
    """Withdraw all that came from a file. The file itself is kept, as a record."""
    marking.mark_wearers(upload)
    upload = Upload.objects.select_for_update().get(pk=upload.pk)
    if upload.state != Upload.State.STORED:
        return
    upload.state, upload.problem = Upload.State.RETRACTED, ""
    _note(upload, user, f"retracted it: {reason}")
    before = list(upload.segments.select_related("participant__home"))
    marking.mark_contested(upload)
    with localisers.following(upload, f"{upload} was retracted"):
        upload.segments.update(participant=None)
        labels.follow_upload(upload)
    ownership.mark_signals(upload.study, before)
    marking.hurry(upload.study)


def discard(upload: Upload) -> None:
    """Forget a file of which nothing was stored."""
    stuck = Q(state=Upload.State.CHECKING, jobs__state=Job.State.FAILED)
    if Upload.objects.filter(Q(state__in=_UNUSED) | stuck, pk=upload.pk).delete()[0]:
        chunks.remove(upload.pk)


def discard_old() -> None:
    old = Upload.objects.filter(uploaded_at__lt=timezone.now() - KEPT_UNUSED)
    for upload in old.filter(state__in=_UNUSED):
        discard(upload)
    chunks.remove_strays()


def _note(upload: Upload, user: User, words: str) -> None:
    upload.history.append([timezone.now().isoformat(), user.username, words])
    upload.save()
