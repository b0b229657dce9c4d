"""An upload's bytes, until they are checked. They wait in the store, for any worker to find."""

import shutil
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from clinic import storage
from clinic.models import Chunk, Upload
from localisation.errors import InputError

_FOLDER = "incoming"
_WAITING = (Upload.State.RECEIVING, Upload.State.CHECKING, Upload.State.REFUSED)


def name_of(upload_id: int, checksum: str) -> str:
    """Uploads share no chunk, so that one's can go without a look at the others."""
    return f"{_FOLDER}/{upload_id}/{checksum}"


def add(upload: Upload, start: int, file: Path) -> None:
    end, checksum = start + file.stat().st_size, storage.checksum_of(file)
    if end <= upload.received:
        return
    with file.open("rb") as content:
        default_storage.save(name_of(upload.pk, checksum), File(content))
    with transaction.atomic():
        waiting = Upload.objects.select_for_update().filter(pk=upload.pk, state__in=_WAITING)
        if waiting:
            upload.chunks.create(start=start, end=end, checksum=checksum)
            return
    remove(upload.pk)  # it was checked, discarded or erased while the chunk was on its way
    if not Upload.objects.filter(pk=upload.pk).exists():
        raise InputError("was discarded while it was being sent")


def join(upload: Upload, target: Path) -> Path:
    with target.open("wb") as whole:
        for chunk in list(upload.chunks.order_by("start")):
            whole.seek(chunk.start)  # they may overlap
            with default_storage.open(name_of(upload.pk, chunk.checksum)) as content:
                shutil.copyfileobj(content, whole)
    return target


def remove(upload_id: int) -> None:
    """The files go once the rows have."""
    Chunk.objects.filter(upload=upload_id).delete()
    transaction.on_commit(lambda: storage.remove_folder(f"{_FOLDER}/{upload_id}"))


def remove_strays() -> None:
    """Finish for any process that died between removing the rows and removing the files."""
    folders, _ = storage.listing(_FOLDER)
    for upload_id in map(int, filter(str.isdecimal, folders)):
        if not Upload.objects.filter(pk=upload_id, state__in=_WAITING).exists():
            remove(upload_id)
