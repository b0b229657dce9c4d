"""Files, stored under their checksums. They never change, so one that exists is the right one."""

import errno
import fcntl
import hashlib
import mmap
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from io import FileIO, Writer
from pathlib import Path
from threading import Event

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage


class WholeFileStorage(FileSystemStorage):
    """A file appears only when it is whole, so a crash never leaves half of one under its name."""

    def __init__(self) -> None:
        super().__init__(allow_overwrite=True)

    def _save(self, name: str, content: File) -> str:
        partial, size = f"partial/{uuid.uuid4().hex}", content.size
        try:
            super()._save(partial, content)  # type: ignore[misc]
            if self.size(partial) < size:  # Django's move between disks overlooks a short write
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            with Path(self.path(partial)).open("rb+") as file:
                os.fsync(file.fileno())
            target = Path(self.path(name))
            target.parent.mkdir(parents=True, exist_ok=True)
            Path(self.path(partial)).replace(target)
        finally:
            self.delete(partial)
        return name


def checksum_of(data: bytes | Path) -> str:
    if isinstance(data, bytes):
        return hashlib.sha256(data).hexdigest()
    with data.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_through(file: File, copy: Writer[bytes] | None = None) -> str:
    """Return an open file's checksum, copying it on the way if asked, and leave it at its start."""
    digest = hashlib.sha256()
    for block in file.chunks(2**20):
        digest.update(block)
        if copy:
            copy.write(block)
    file.seek(0)
    return digest.hexdigest()


@contextmanager
def copying(source: Path, target: Path) -> Iterator[Future[str]]:
    """Copy a file to disk in the background, and yield its checksum to come. Leaving stops it."""
    stopped = Event()

    def copy() -> str:
        if source == target:
            return checksum_of(source)
        digest, block = hashlib.sha256(), memoryview(mmap.mmap(-1, 2**22))  # aligned to a page
        with source.open("rb") as reader, target.open("wb", buffering=0) as writer:
            while not stopped.is_set() and (size := reader.readinto(block)):
                digest.update(block[:size])
                _bypass_cache(writer, size == len(block))
                if writer.write(block[:size]) < size:
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            os.fsync(writer.fileno())
        return digest.hexdigest()

    with ThreadPoolExecutor(1) as pool:
        try:
            yield pool.submit(copy)
        finally:
            stopped.set()


def _bypass_cache(file: FileIO, bypass: bool) -> None:
    """Filling the page cache costs more than the copy. Only whole blocks can go past it."""
    if sys.platform == "linux":
        with suppress(OSError):  # as on a file system that is all cache
            fcntl.fcntl(file, fcntl.F_SETFL, os.O_DIRECT * bypass)


def store(checksum: str, content: File) -> None:
    if not default_storage.exists(name_of(checksum)):
        default_storage.save(name_of(checksum), content)


def read(checksum: str) -> bytes:
    with opened(checksum) as file:
        return file.read()


def opened(checksum: str) -> File:
    return default_storage.open(name_of(checksum))


def remove(checksum: str) -> None:
    default_storage.delete(name_of(checksum))


def name_of(checksum: str) -> str:
    return f"{checksum[:2]}/{checksum}"


def listing(folder: str) -> tuple[list[str], list[str]]:
    """Return a folder's folders and files. As in a bucket, one that is not there is empty."""
    try:
        return default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []


def remove_folder(folder: str) -> None:
    for name in listing(folder)[1]:
        default_storage.delete(f"{folder}/{name}")
    default_storage.delete(folder)


def has_room_for(size: int) -> bool:
    """A bucket does not tell, and so is taken to have room."""
    if not isinstance(default_storage, FileSystemStorage):
        return True
    folder = Path(settings.MEDIA_ROOT)
    return shutil.disk_usage(folder if folder.exists() else settings.DATA).free >= size
