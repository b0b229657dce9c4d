"""One tier of ELAN's tab-separated export, in seconds from the video's start.

With "separate column for each tier" the export has a header. By default it has none, and each row
is a tier, its participant, the begin, end and duration in each chosen format, and the annotation.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from localisation.errors import InputError
from localisation.readers.elan import choose_tier
from localisation.readers.tables import MAX_ROWS, RowError, Table, read_text
from localisation.readers.text import checked_columns
from localisation.readers.workbooks import is_workbook

_TIME_COLUMNS = ("begin time", "end time", "duration")
_LONGEST_S = 1e7
_TIER, _ANNOTATION = "Tier", "Annotation"  # a header's own names are in lower case
_FORMATS = {"hh:mm:ss.ms": r"\d\d:\d\d:\d\d\.\d+", "ss.msec": r"\d+\.\d+", "msec": r"\d+"}
_TIME = re.compile("|".join([*_FORMATS.values(), r"\d\d(?::\d\d){3}"]))  # the last counts frames
_MEDIA_LINE = re.compile(r'"?#file:')


def is_export(columns: Sequence[str]) -> bool:
    return all(any(c.startswith(name) for c in columns) for name in _TIME_COLUMNS[:2])


def without_header(path: Path) -> Table | None:
    """Return the default export under column names, or None if the file is not one."""
    lines = [] if is_workbook(path) else re.split(r"\r\n?|\n", read_text(path), maxsplit=MAX_ROWS)
    if len(lines) > MAX_ROWS:
        raise InputError(f"has more than the limit of {MAX_ROWS:,} rows")
    rows = {
        number: [cell.strip() for cell in line.split("\t")]
        for number, line in enumerate(lines, 1)
        if line.strip() and not _MEDIA_LINE.match(line)
    }
    if not rows or not (names := _names_for(next(iter(rows.values())))):
        return None
    *_, last = rows
    for number, row in rows.items():
        if any(row[len(names) :]):
            raise RowError(number, "has more cells than the first row")
    cells = [(row + [""] * len(names))[: len(names)] for row in rows.values()]
    table = pd.DataFrame(cells, list(rows), names, dtype=str)
    open_line = last * (last == len(lines) and len(rows) > 1)
    short_line = open_line * (len(rows[last]) <= names.index(_ANNOTATION))
    return Table(table, "\t", None, open_line, short_line, rows[last][-1])


def _names_for(row: Sequence[str]) -> list[str]:
    """Name the columns by a row's times, of which there are two or three in each format."""
    checked_columns(("",) * len(row))
    times = [index for index, cell in enumerate(row[:-1]) if _TIME.fullmatch(cell)]
    for unit, pattern in _FORMATS.items():
        own = [index for index in times if re.fullmatch(pattern, row[index])]
        # Whole numbers with no tier before them are more likely someone's seconds.
        if len(own) in (2, 3) and (unit != "msec" or times[0]):
            names = {index: f"{_TIME_COLUMNS[n]} - {unit}" for n, index in enumerate(own)}
            after = next(index for index in range(own[-1], len(row)) if index not in times)
            names |= {after: _ANNOTATION} | ({0: _TIER} if times[0] else {})
            return [names.get(index, f"column {index + 1}") for index in range(len(row))]
    return []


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
