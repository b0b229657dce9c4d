"""Delimited text: its encoding, its delimiter, and where its header is."""

import _csv
import csv
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from localisation.errors import InputError
from localisation.home import fold

MAX_COLUMNS = 500
MAX_UNREADABLE_SHARE = 0.05  # more than this is a wrong file, not a few bad rows
_MAX_TITLE_ROWS, _HEAD_CHARACTERS = 50, 2**20
_DELIMITERS = ",;\t|"
_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"\xd0\xcf\x11\xe0": "an old or locked Office file",
    b"PK\x03\x04": "a zip archive or a workbook",
}
_TYPED_WITH_SPACES = {
    name.replace("_", " "): name
    for name in ("true_room", "dose_mg", "years_since_diagnosis", "updrs3_on", "updrs3_off")
}

HeaderCheck = Callable[[Sequence[str]], str | None]
"""Given a row's folded cells, says what they lack to be the header, or None if they are it."""


@dataclass(frozen=True)
class Header:
    columns: tuple[str, ...]  # folded
    delimiter: str
    lines: int  # how many lines it and the title rows above it take


def check_size(path: Path, max_bytes: int) -> None:
    if path.stat().st_size > max_bytes:
        raise InputError(f"is larger than the limit of {max_bytes // 2**20:,} MiB")


def encoding_of(data: bytes) -> str:
    for magic, name in _OTHER_FORMATS.items():
        if data.startswith(magic):
            raise InputError(f"is {name}; save it as CSV")
    # UTF-8 alone first, or a few rare letters in it can pass for Windows-1252.
    for encodings in (["utf_8"], ["utf_16", "cp1252"]):
        if match := from_bytes(data, cp_isolation=encodings).best():
            return match.encoding
    raise InputError("is not text in UTF-8, UTF-16 or Windows-1252")


def rows_of(text: str, delimiter: str, *, strict: bool = False) -> _csv.Reader:
    lines = io.StringIO(text.removeprefix("\ufeff"), newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def find_header(text: str, check: HeaderCheck) -> Header:
    """Return the first row that passes the check, with whichever delimiter makes it pass."""
    if not text.strip("\ufeff \t\r\n"):
        raise InputError("is empty")
    widest: Sequence[str] = ()
    for header in _first_rows(text):
        if check(header.columns) is None:
            return replace(header, columns=checked_columns(header.columns))
        widest = max(widest, header.columns, key=lambda cells: sum(map(bool, cells)))
    raise InputError(f"{check(widest)}; its columns are {shorten(', '.join(widest))}")


def widest_names(text: str) -> HeaderCheck:
    """Return the check for a header of unknown names: the widest row with nothing like a number."""

    def width(cells: Sequence[str]) -> int:
        return (
            0
            if any(cell[:1].isdigit() or cell.endswith(":") for cell in cells)
            else sum(map(bool, cells))
        )

    widest = max([1, *(width(row.columns) for row in _first_rows(text))])
    return lambda cells: None if width(cells) == widest else "has no row of column names"


def _first_rows(text: str) -> Iterator[Header]:
    for delimiter in _DELIMITERS:
        reader = rows_of(text[:_HEAD_CHARACTERS], delimiter)
        with suppress(csv.Error):  # under the wrong delimiter, a quote can swallow the whole file
            for row in islice(reader, _MAX_TITLE_ROWS):
                yield Header(tuple(fold(cell) for cell in row), delimiter, reader.line_num)


def checked_columns(columns: tuple[str, ...]) -> tuple[str, ...]:
    if len(columns) > MAX_COLUMNS:
        raise InputError(f"has {len(columns)} columns, and the limit is {MAX_COLUMNS}")
    columns = tuple(_TYPED_WITH_SPACES.get(name, name) for name in columns)
    if twice := next((name for name in columns if name and columns.count(name) > 1), None):
        raise InputError(f"has two columns named {shorten(twice)}")
    return columns


def set_aside(rows: int, cause: str) -> str:
    return f"{rows} {'row' if rows == 1 else 'rows'} set aside for {cause}"


def shorten(value: object, limit: int = 120) -> str:
    """Quote a piece of a user's file, safe to print and short enough to read."""
    text = str(value)
    return repr(text if len(text) <= limit else text[:limit] + "...")
