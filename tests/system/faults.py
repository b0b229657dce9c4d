"""Ways to stop a worker at a known point, and to fill a disk, from outside the product."""

import os
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.system.servers import children_of, running

# A module for workers to include.
EACH_TASK_TWICE = """
from celery import Task
send = Task.apply_async
Task.apply_async = lambda *args, **options: send(*args, **options) and send(*args, **options)
"""


@contextmanager
def held(file):
    """Put a pipe in a file's place, so that a job which reads it waits until this ends.

    Yield a function that lists the waiting processes of a worker.
    """
    data = file.read_bytes()
    aside = file.rename(file.with_suffix(".aside"))
    os.mkfifo(file)
    waiting = []

    def has_open(pid):
        with suppress(OSError):  # processes and their files come and go
            return any(one.samefile(file) for one in Path(f"/proc/{pid}/fd").iterdir())

    def readers(worker):
        waiting[:] = filter(has_open, children_of(worker.pid))
        return waiting

    with os.fdopen(os.open(file, os.O_RDWR), "wb") as pipe:
        yield readers
        is_awaited = any(map(has_open, waiting))
        aside.replace(file)
        if is_awaited:
            pipe.write(data)


@contextmanager
def small_disk(folder):
    """Yield a tmpfs. It is mounted in a namespace of its own, and goes when its process does."""
    folder.mkdir()
    script = 'mount -t tmpfs -o size=64m tmpfs "$0" && echo mounted && exec sleep infinity'
    command = "unshare", "--map-root-user", "--mount", "sh", "-c", script, folder
    with running(*command, stdout=subprocess.PIPE) as holder, holder.stdout:
        if not holder.stdout.readline():
            pytest.skip("A tmpfs cannot be mounted")
        yield Path(f"/proc/{holder.pid}/root{folder}")


@contextmanager
def filled(disk, leaving=8192):
    free = os.statvfs(disk)
    (disk / "filler").write_bytes(bytes(free.f_bavail * free.f_frsize - leaving))
    yield
    (disk / "filler").unlink()
