"""What differs between SQLite and PostgreSQL: locks and consistent reads. And migration."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock, Timeout

_LOCK_FILES = 4096  # names share files, so the folder stays small; never hold two locks at once


@contextmanager
def lock(name: str, *, wait: bool = True) -> Iterator[bool]:
    """Hold a lock that dies with its process. Yield False if it is taken and `wait` is false."""
    key = int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
    with (_advisory_lock if connection.vendor == "postgresql" else _file_lock)(key, wait) as held:
        yield held


@contextmanager
def _advisory_lock(key: int, wait: bool) -> Iterator[bool]:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT pg_{'' if wait else 'try_'}advisory_lock(%s)", [key])
        held = wait or cursor.fetchone()[0]
        try:
            yield held
        finally:
            if held:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [key])


@contextmanager
def _file_lock(key: int, wait: bool) -> Iterator[bool]:
    try:
        held = FileLock(settings.DATA / "locks" / str(key % _LOCK_FILES)).acquire(blocking=wait)
    except Timeout:
        yield False
    else:
        with held:
            yield True


@contextmanager
def consistent_reads() -> Iterator[None]:
    """See the database as it stood at the first read, without holding up writers."""
    postgresql = connection.vendor == "postgresql"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ" if postgresql else "BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def migrate() -> None:
    """Create the tables, or bring them up to date."""
    with lock("migrate"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
