"""Keeps health data out of logs.

Records are cleaned as they are made, so it holds for gunicorn's and Celery's handlers as for ours.
An error keeps its type and its traceback, but not its message, which may quote any value.
"""

import logging
import logging.config
import os
import re
import traceback
from collections.abc import Iterator, Mapping
from types import TracebackType
from typing import Any

_WITHHELD = "…"
_TRUSTED = ("clinic", "celery", "kombu", "multiprocessing")  # we log ids, and tasks take only ids
_PRINTED = "celery.redirected"  # whatever a task prints
_QUOTING = ("exc", "traceback", "return_value")  # of Celery's words on a task
_ABOUT_SERVERS = ("OperationalError", "ImproperlyConfigured", "EndpointConnectionError")


def configure(config: dict[str, Any]) -> None:
    logging.config.dictConfig(config)
    logging.captureWarnings(True)
    logging.setLogRecordFactory(_clean_record)


def _clean_record(*args: Any, **options: Any) -> logging.LogRecord:
    record = logging.LogRecord(*args, **options)
    if record.name is None:  # makeLogRecord fills it in afterwards
        return record
    record.msg, record.args = _message(record), ()
    if record.exc_info:
        _, error, frames = record.exc_info
        record.exc_info = None
        record.exc_text = "".join(_trace(error, frames)).rstrip()
    return record


def _message(record: logging.LogRecord) -> str:
    if record.name == "py.warnings":
        return re.sub(r"(:\d+: \w+): .*", r"\1", record.getMessage(), count=1, flags=re.DOTALL)
    trusted = record.name.partition(".")[0] in _TRUSTED and record.name != _PRINTED
    if not record.args:  # so any values are in the words already
        where = f"Message withheld, from {record.module}.py line {record.lineno}"
        return str(_value(record.msg, trusted)) if trusted else where
    values: object
    if isinstance(record.args, Mapping):
        values = {k: _value(v, trusted and k not in _QUOTING) for k, v in record.args.items()}
    else:
        values = tuple(_value(one, trusted) for one in record.args)
    try:
        return str(record.msg) % values
    except TypeError, ValueError, KeyError:  # logging must not raise
        return str(record.msg)


def _value(value: object, trusted: bool) -> object:
    if isinstance(value, BaseException):
        return _kind_of(value)
    if isinstance(value, int) or (trusted and isinstance(value, str | float)):
        return value
    return _WITHHELD


def _trace(error: BaseException | None, frames: TracebackType | None) -> Iterator[str]:
    """Yield the error and then each of its causes. Their lines of source hold no values."""
    seen = list[BaseException]()
    cause = error
    while cause is not None and cause not in seen:
        yield "Caused by:\n" if seen else "Traceback (most recent call last):\n"
        yield from traceback.format_tb(cause.__traceback__ if seen else frames)
        yield f"{_kind_of(cause)}\n"
        seen.append(cause)
        cause = cause.__cause__ if cause.__suppress_context__ else cause.__context__


def _kind_of(error: BaseException) -> str:
    kind = type(error).__name__
    if kind in _ABOUT_SERVERS:  # PostgreSQL quotes rows only after the first line
        return f"{kind}: {str(error).partition('\n')[0]}"
    if isinstance(error, OSError) and isinstance(error.errno, int):
        return f"{kind}: {os.strerror(error.errno)}"
    return kind
