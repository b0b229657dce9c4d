"""What differs between SQLite and PostgreSQL: locks and consistent reads. And migration."""

import hashlib
import logging
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import Error, OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock, Timeout

_LOCK_FILES = 4096  # names share files, so the folder stays small; never hold two locks at once
_PATIENCE_MS = 100
_waiting_writes = ThreadPoolExecutor(1)

logger = logging.getLogger(__name__)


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
            if held and not cursor.connection.closed:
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


def write_without_waiting(write: Callable[[], object]) -> None:
    """For what a page writes as it is read. SQLite has one writer at a time, and may be busy for
    minutes with an import or a study's findings. Then a thread waits, and the reader does not.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        write()
    elif not _wrote_within(_PATIENCE_MS, write):
        _waiting_writes.submit(_write_at_last, write)


def _wrote_within(patience_ms: int, write: Callable[[], object]) -> bool:
    connection.ensure_connection()
    (usual_ms,) = connection.connection.execute("PRAGMA busy_timeout").fetchone()
    connection.connection.execute(f"PRAGMA busy_timeout = {patience_ms}")
    try:
        write()
    except OperationalError as error:
        if getattr(error.__cause__, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
            raise
        return False
    finally:
        connection.connection.execute(f"PRAGMA busy_timeout = {usual_ms}")
    return True


def _write_at_last(write: Callable[[], object]) -> None:
    try:
        while not _wrote_within(100 * _PATIENCE_MS, write):
            pass
    except Exception:  # nobody waits for this thread, so only the log can tell
        logger.exception("A write that had to wait was lost")
    finally:
        connection.close()


def answers() -> bool:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        connection.close()  # so that the next use connects afresh
        return False
    return True


def migrate() -> None:
    """Create the tables, or bring them up to date."""
    with lock("migrate"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
