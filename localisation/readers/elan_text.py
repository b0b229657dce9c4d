"""One tier of ELAN's tab-separated export, in seconds from the video's start.

With "separate column for each tier" the export has a header. By default it has none, and each row
is a tier, its participant, the begin, end and duration in each chosen format, and the annotation.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

import pandas as pd

from localisation.errors import InputError
from localisation.readers.elan import choose_tier
from localisation.readers.tables import MAX_ROWS, RowError, Table, read_text
from localisation.readers.text import MAX_COLUMNS
from localisation.readers.workbooks import is_workbook

_TIME_COLUMNS = ("begin time", "end time", "duration")
_LONGEST_S = 1e7
_TIER, _ANNOTATION = "Tier", "Annotation"  # a header's own names are in lower case
_FORMATS = {"hh:mm:ss.ms": r"\d\d:\d\d:\d\d\.\d+", "ss.msec": r"\d+[.,]\d+", "msec": r"\d+"}
_TIME = re.compile("|".join([*_FORMATS.values(), r"\d\d(?::\d\d){3}"]))  # the last counts frames


def is_export(columns: Sequence[str]) -> bool:
    return all(any(c.startswith(name) for c in columns) for name in _TIME_COLUMNS[:2])


def without_header(path: Path) -> Table | None:
    """Return the default export under column names, or None if the file is not one."""
    text = "" if is_workbook(path) else read_text(path)
    for delimiter in "\t,;":
        with suppress(csv.Error):  # under the wrong delimiter, a quote can swallow the whole file
            rows = dropwhile(lambda row: _is_title(row[1]), _rows(text, delimiter))
            if (first := next(rows, None)) and (names := _names_for(first[1])):
                return _table(dict([first, *rows]), names, is_open=not text.endswith(("\n", "\r")))
    return None


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    # Between tabs ELAN quotes nothing, so an annotation may hold a lone quote.
    quoting = csv.QUOTE_NONE if delimiter == "\t" else csv.QUOTE_MINIMAL
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, strict=True)
    for row in reader:
        if any(cells := [cell.strip().strip('"') for cell in row]):
            yield reader.line_num, cells


def _is_title(row: Sequence[str]) -> bool:
    return row[0].startswith("#file:") or sum(map(bool, row)) < 3


def _names_for(row: Sequence[str]) -> list[str]:
    """Name the columns by a row's times, of which there are two or three in each format."""
    times = [index for index, cell in enumerate(row[:-1]) if _TIME.fullmatch(cell)]
    for unit, pattern in _FORMATS.items():
        own = [index for index in times if re.fullmatch(pattern, row[index])]
        # Whole numbers with no tier before them are more likely someone's seconds.
        if len(own) in (2, 3) and (unit != "msec" or times[0]):
            after = next(index for index in range(own[0], len(row)) if index not in times)
            formats = own[1] - own[0]
            if own != [*range(own[0], after, formats)] or own[-1] + formats != after:
                return []
            names = {index: f"{_TIME_COLUMNS[n]} - {unit}" for n, index in enumerate(own)}
            names |= {after: _ANNOTATION} | ({0: _TIER} if times[0] else {})
            return [names.get(index, f"column {index + 1}") for index in range(len(row))]
    return []


def _table(rows: dict[int, list[str]], names: list[str], *, is_open: bool) -> Table:
    *_, last = rows
    if last > MAX_ROWS or len(names) > MAX_COLUMNS:
        raise InputError(f"has more than {MAX_ROWS:,} rows or {MAX_COLUMNS} columns")
    for line, row in rows.items():
        if any(row[len(names) :]):
            raise RowError(line, "has more cells than the first row")
    cells = [(row + [""] * len(names))[: len(names)] for row in rows.values()]
    open_line = last * (is_open and len(rows) > 1)
    return Table(
        pd.DataFrame(cells, list(rows), names, dtype=str),
        open_line=open_line,
        short_line=open_line * (len(rows[last]) <= names.index(_ANNOTATION)),
        last_cell=rows[last][-1],
    )


def tiers_of(table: Table) -> list[str]:
    if _ANNOTATION in table.rows:
        return [tier for tier in table.text(_TIER)[table.text(_ANNOTATION) != ""].unique() if tier]
    return [c for c in table.rows if c and not c.startswith(_TIME_COLUMNS) and table.text(c).any()]


def read_tier(table: Table, tier: str) -> pd.DataFrame:
    for column in filter(None, table.rows):
        if (files := table.text(column)).str.endswith(".eaf").all() and files.nunique() > 1:
            raise InputError("is an export of several files, each with its own zero; export one")
    start, end = _seconds(table, "begin time"), _seconds(table, "end time")
    _check_ends(table, start, end)
    if _ANNOTATION not in table.rows:
        room = table.name(choose_tier(tier, tiers_of(table)))
    else:
        chosen = choose_tier(tier, tiers_of(table)) if _TIER in table.rows else ""
        room = Table(table.rows[table.text(_TIER) == chosen]).name(_ANNOTATION)
    return pd.DataFrame({"start": start, "end": end, "room": room}).dropna()


def _check_ends(table: Table, start: pd.Series, end: pd.Series) -> None:
    """With no header, these show when the times are not a begin, an end and a duration."""
    wrong, reason = end < start, "is before its begin time; export begin and end times"
    if not wrong.any() and _ANNOTATION in table.rows and _column(table, "duration"):
        wrong = (end - start - _seconds(table, "duration")).abs() > 0.002
        reason = "is not its begin time and duration; export with a separate column for each tier"
    table.refuse(wrong, _column(table, "end time"), reason)


def _column(table: Table, time: str) -> str:
    names = (f"{time} - {unit}" for unit in reversed(_FORMATS))
    return next((name for name in names if name in table.rows), "")


def _seconds(table: Table, time: str) -> pd.Series:
    if not (column := _column(table, time)):
        raise InputError(f"has no {time} in msec, ss.msec or hh:mm:ss.ms")
    text = table.text(column, required=True)
    if column.endswith("hh:mm:ss.ms"):
        seconds = pd.to_timedelta(text, errors="coerce").dt.total_seconds()
        table.refuse(seconds.isna() | ~text.str.contains(":"), column, "is not a time")
        return seconds
    size_s = 1 if column.endswith("ss.msec") else 0.001
    return table.number(column, 0, _LONGEST_S / size_s) * size_s
