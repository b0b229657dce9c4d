"""Tells a fault of the database, disk or file store, which will pass, from a job's own."""

import errno
import sqlite3

from django.db import InterfaceError, OperationalError
lazy from botocore import exceptions as s3

_OF_DISK = {errno.ENOSPC, errno.EDQUOT, errno.EROFS}
_OF_SQLITE = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}
# Classes of SQLSTATE: connection, deadlock, resources and shutdown. A lost server sends none.
_OF_POSTGRESQL = ("08", "40", "53", "57P")


def is_outage(error: Exception) -> bool:
    cause = error.__cause__
    if isinstance(error, OperationalError | InterfaceError):
        if isinstance(cause, sqlite3.Error):
            return cause.sqlite_errorcode & 0xFF in _OF_SQLITE  # the rest only adds detail
        state = getattr(cause, "sqlstate", None)
        return not state or state.startswith(_OF_POSTGRESQL)
    if isinstance(error, OSError) and error.errno in _OF_DISK:
        return True
    return isinstance(error, s3.ConnectionError | s3.HTTPClientError)
