"""Small tables that people type: read whole, and refused with the line of the first fault."""

import csv
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from localisation.errors import InputError
from localisation.home import fold
from localisation.readers import cells
from localisation.readers.text import (
    MAX_UNREADABLE_SHARE,
    HeaderCheck,
    check_size,
    encoding_of,
    find_header,
    rows_of,
    set_aside,
    shorten,
    widest_names,
)
from localisation.readers.times import NO_TIME, Clock, second_time_round
from localisation.readers.workbooks import is_workbook, sheets_of

MAX_BYTES, MAX_ROWS = 50 * 2**20, 1_000_000
_STRAY_YEARS, _DATED = 10, ("start", "time", "date")
_CLOCK_TIME = r"([01]?\d|2[0-3]):([0-5]\d)(?::00)?"  # spreadsheets add the seconds
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_WORDED_DATE = re.compile(
    r"^(?:(?P<day>\d\d?)[- ])?(?P<month>[A-Za-z]{3,9})\.?"
    r"(?(day)[- ]| (?P<day_after>\d\d?),? )(?P<year>\d{4})"
)
_AFTER_A_QUOTE = re.compile(r'" +(?=[,;\t|\r\n]|$)')


def read_text(path: Path) -> str:
    check_size(path, MAX_BYTES)
    data = path.read_bytes()
    return data.decode(encoding_of(data)).removeprefix("\ufeff")


def needs(*required: str) -> HeaderCheck:
    """Return the check for a header with these columns. "a|b" is satisfied by either."""

    def check(columns: Sequence[str]) -> str | None:
        missing = [name for name in required if not set(name.split("|")) & set(columns)]
        return f"has no column {', '.join(missing).replace('|', ' or ')}" if missing else None

    return check


class RowError(InputError):
    def __init__(self, line: int, reason: str, cell: str = "") -> None:
        super().__init__(f"line {line}: {reason}")
        self.line, self.cell = line, cell


@dataclass(frozen=True)
class Table:
    """Trimmed text under folded column names, indexed by line number."""

    rows: pd.DataFrame
    points_may_group: bool = False  # whether 1.250 may be over a thousand
    day_first: bool | None = None  # if someone has said so; otherwise the dates must show it
    open_line: int = 0  # the last line, if nothing ends it: the file may have been cut there
    short_line: int = 0  # that line again, if it alone lacks cells
    last_cell: str = ""

    @classmethod
    def read(cls, path: Path, check: HeaderCheck | None = None, sheet: str = "") -> Self:
        """Read delimited text or a workbook. With no `check`, any names make a header."""
        check_size(path, MAX_BYTES)
        text = _sheet(path, check, sheet) if is_workbook(path) else read_text(path)
        if text.count("\n") > MAX_ROWS:
            raise InputError(f"has more than the limit of {MAX_ROWS:,} rows")
        header = find_header(text, check or widest_names(text))
        width, rows, read = len(header.columns), {}, 0
        # Strict, or a quote that is never closed would swallow the rows below it.
        reader = rows_of(_AFTER_A_QUOTE.sub('"', text), header.delimiter, strict=True)
        try:
            for row in reader:
                row, read = [cell.strip() for cell in row], reader.line_num
                if any(row[width:]) and read > header.lines:
                    raise RowError(read, "has more cells than the header")
                if any(row) and read > header.lines:
                    rows[read] = row[:width]
        except csv.Error as error:
            raise RowError(read + 1, "has a quote that does not end its cell") from error
        is_open = len(rows) > 1 and read in rows and not text.endswith(("\n", "\r"))
        is_short = is_open and [line for line, row in rows.items() if len(row) < width] == [read]
        last_cell = rows[read][-1] if is_open else ""
        cells = [row + [""] * (width - len(row)) for row in rows.values()]
        table = pd.DataFrame(cells, list(rows), list(header.columns), dtype=str)
        # A workbook's true numbers have no trailing zeros, so such a cell was typed as text.
        grouping = header.delimiter == ";" or is_workbook(path)
        return cls(table, grouping, None, read * is_open, read * is_short, last_cell)

    def log[T](self, read: Callable[[Self], T]) -> tuple[T, list[str]]:
        """Read a table of events, less a last line cut short and a few rows dated decades away.

        Return what `read` makes of it, and a note for each kind of row that was set aside.
        """
        aside = {"a date decades from the rest": self._strays()}
        try:
            if self.short_line:
                raise RowError(self.short_line, "")
            result = read(self._without(aside))
        except RowError as error:
            at_the_cut = not error.cell or (self.last_cell and error.cell.endswith(self.last_cell))
            if error.line != self.open_line or not at_the_cut:
                raise
            aside["being cut short"] = [error.line]
            result = read(self._without(aside))
        return result, [
            f"{set_aside(len(lines), cause)}: line {', '.join(map(str, lines[:10]))}"
            for cause, lines in aside.items()
            if lines
        ]

    def _without(self, aside: Mapping[str, list[int]]) -> Self:
        return replace(self, rows=self.rows.drop([*lines for lines in aside.values()]))

    def _strays(self) -> list[int]:
        years = pd.DataFrame({name: _years(self.text(name)) for name in _DATED})
        year = years.max(axis=1)
        far = year.index[(year - year.median()).abs() >= _STRAY_YEARS].tolist()
        few = len(far) <= max(3, MAX_UNREADABLE_SHARE * len(year)) and 2 * len(far) < len(year)
        return far if few else []

    def text(self, column: str, *, required: bool = False) -> pd.Series:
        """Return a column, or empty cells if the table lacks it. "dose mg" is dose_mg."""
        spellings = {re.sub("[ -]", "_", name): name for name in self.rows.columns}
        found = column if column in self.rows else spellings.get(column)
        values = self.rows.get(found, pd.Series("", self.rows.index, dtype=str))
        if required and (values == "").any():
            raise RowError((values == "").idxmax(), f"{column} is empty")
        return values

    def name(
        self, column: str, limit: int = 100, *, required: bool = False, prose: bool = False
    ) -> pd.Series:
        values = self.text(column, required=required).str.replace("\xa0", " ")
        if prose:
            words = values.str.normalize("NFC").str.replace("\u200d", "").str.split()
            values = words.map(" ".join).astype(str)
        unfit = (values.str.len() > limit) | ~values.map(str.isprintable).astype(bool)
        self.refuse(unfit, column, f"must be at most {limit} printable characters")
        return values

    def choice(self, column: str, options: Collection[str], *, required: bool = True) -> pd.Series:
        """Return a column spelled as `options` spell it."""
        values = self.text(column, required=required)
        spelling = {fold(option): option for option in options}
        known = values.map(lambda value: spelling.get(fold(value), "")).astype(str)
        listed = shorten(", ".join(options))
        self.refuse((known == "") & (values != ""), column, f"is not one of {listed}")
        return known

    def number(self, column: str, low: float, high: float) -> pd.Series:
        text = self.text(column)
        grouped = text.str.fullmatch(r"[1-9]\d{0,2},\d{3}")
        grouped |= text.str.fullmatch(r"[1-9]\.\d\d0") & self.points_may_group
        self.refuse(grouped, column, "may have a thousands or a decimal mark; write it without")
        values = pd.Series(cells.numbers(pa.array(text)), self.rows.index)
        wrong = values.notna() & ~values.between(low, high)
        self.refuse(wrong, column, f"is not a number from {low:g} to {high:g}")
        return values

    def times(
        self,
        column: str,
        zones: ZoneInfo | pd.Series,
        start: datetime | None = None,
        *,
        required: bool = True,
    ) -> pd.Series:
        """Return a column in UTC. `zones`, one or one for each row, reads times with no offset."""
        text = _with_month_numbers(self.text(column, required=required))
        zones = pd.Series(zones, text.index, dtype=object)
        ms, repeat_ms = np.full(len(text), NO_TIME), np.zeros(len(text), int)
        for zone in zones.unique():
            here = (zones == zone).to_numpy()
            times = Clock(zone, start, self._all_cells, self.day_first).read(pa.array(text[here]))
            ms[here], repeat_ms[here] = times.ms, times.repeat_ms
        if (repeated := repeat_ms > 0).any():
            people = pd.factorize(self.text("participant")[repeated].map(fold))[0]
            later = second_time_round(ms[repeated], [people])
            ms[repeated] += (later == 1) * repeat_ms[repeated]
            repeated[repeated] = np.isnan(later)
        self.refuse(
            (text != "") & (ms == NO_TIME),
            column,
            "is not a date and time that the home's clocks showed, with the year in full, "
            "such as 2026-03-04 10:00",
        )
        self.refuse(repeated, column, "came twice, as the clocks went back; add its UTC offset")
        return pd.Series(ms.view("M8[ms]"), text.index).dt.tz_localize("UTC")

    def dates(self, column: str) -> pd.Series:
        """Return a column of optional dates. A time of day after one is ignored."""
        text = self.text(column)
        noon = _with_month_numbers(text).str.replace(r"[T ].*", "", regex=True) + " 12:00"
        ms = Clock(ZoneInfo("UTC"), None, self._all_cells).read(pa.array(noon)).ms
        self.refuse((text != "") & (ms == NO_TIME), column, "is not a date, such as 2026-03-04")
        return pd.Series(ms.view("M8[ms]"), text.index).dt.date

    def clock_times(self, column: str) -> pd.Series:
        """Return a column of lists of times of day, each list in order and like "08:00 12:30"."""
        text = self.text(column)
        listed = text.str.fullmatch(rf"(?:{_CLOCK_TIME}(?:[\s,;/]+|$))*")
        self.refuse(
            ~listed, column, "is not a list of times on the 24-hour clock, like 08:00 12:30"
        )
        times = text.map(lambda cell: {f"{h:0>2}:{m}" for h, m in re.findall(_CLOCK_TIME, cell)})
        self.refuse(times.map(len) > 24, column, "has more than 24 times")
        return times.map(sorted).map(" ".join).astype(str)

    def whole_days(self) -> Self:
        """Let a start or an end that is only a date take in all of that day."""
        filled = {
            column: text.mask(text.str.fullmatch(r"\d+[-/.]\d+[-/.]\d+"), text + time)
            for column, time in (("start", " 00:00"), ("end", " 23:59:59.999"))
            for text in [self.text(column)]
        }
        return replace(self, rows=self.rows.assign(**filled))

    def periods(self, zones: ZoneInfo | pd.Series, start: datetime | None = None) -> pd.DataFrame:
        """Return the columns start and end."""
        periods = pd.DataFrame({end: self.times(end, zones, start) for end in ("start", "end")})
        self.refuse(periods.end < periods.start, "end", "is before its start")
        return periods

    def refuse(self, wrong: pd.Series | np.ndarray, column: str, reason: str) -> None:
        """Raise for the first row that is wrong, if there is one."""
        if wrong.any():
            line = self.rows.index[np.argmax(wrong)]
            cell = self.text(column)[line]
            raise RowError(line, f"{column} {shorten(cell)} {reason}", cell)

    def _all_cells(self) -> list[pa.Array]:
        return [pa.array(self.rows.to_numpy().ravel(), pa.string())]


def _with_month_numbers(text: pd.Series) -> pd.Series:
    """Rewrite dates like 14 Mar 2026 or March 14, 2026 as 2026-3-14."""

    def numbered(found: re.Match[str]) -> str:
        named = (n for n, name in enumerate(_MONTHS, 1) if name.startswith(found["month"].lower()))
        return f"{found['year']}-{next(named, 0)}-{found['day'] or found['day_after']}"

    worded = text.str.contains("[A-Za-z]{3}")
    return text.mask(worded, text[worded].map(lambda cell: _WORDED_DATE.sub(numbered, cell)))


def _years(text: pd.Series) -> pd.Series:
    text = _with_month_numbers(text)
    number = pd.to_numeric(text, errors="coerce")
    unix_s = number.where(number < 1e11, number / 1000).where(number >= 1e8)
    written = text.str.extract(r"^(\d{4})[-/.]\d+[-/.]|^\d+[-/.]\d+[-/.](\d{4})").astype(float)
    return written.max(axis=1).fillna(1970 + unix_s / (365.25 * 86_400))


def _sheet(path: Path, check: HeaderCheck | None, chosen: str) -> str:
    """Return the chosen sheet, or the only one with such a header."""
    sheets = sheets_of(path)
    fitting = [name for name in sheets if name == chosen or len(sheets) == 1]
    for name, text in sheets.items() if not fitting else ():
        with suppress(InputError):
            find_header(text, check or widest_names(text))
            fitting.append(name)
    if len(fitting) > 1:
        raise InputError(f"has several sheets that may be meant, {shorten(', '.join(fitting))}")
    return sheets[fitting[0]] if fitting else next(iter(sheets.values()), "")
