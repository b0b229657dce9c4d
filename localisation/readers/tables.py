"""Small tables that people type: read whole, and refused with the line of the first fault."""

import csv
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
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
    HeaderCheck,
    check_size,
    encoding_of,
    find_header,
    rows_of,
    shorten,
)
from localisation.readers.times import NO_TIME, Clock

MAX_BYTES = 50 * 2**20
_CLOCK_TIME = r"([01]?\d|2[0-3]):([0-5]\d)(?::00)?"  # spreadsheets add the seconds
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


@dataclass(frozen=True)
class Table:
    """Trimmed text under folded column names, indexed by line number."""

    rows: pd.DataFrame
    delimiter: str = ","

    @classmethod
    def read(cls, path: Path, check: HeaderCheck) -> Self:
        text = read_text(path)
        header = find_header(text, check)
        width, rows, read = len(header.columns), {}, 0
        # Strict, or a quote that is never closed would swallow the rows below it.
        reader = rows_of(_AFTER_A_QUOTE.sub('"', text), header.delimiter, strict=True)
        try:
            for row in reader:
                row, read = [cell.strip() for cell in row], reader.line_num
                if any(row[width:]) and reader.line_num > header.lines:
                    raise InputError(f"line {reader.line_num}: has more cells than the header")
                if any(row) and reader.line_num > header.lines:
                    rows[reader.line_num] = (row + [""] * width)[:width]
        except csv.Error as error:
            raise InputError(f"line {read + 1}: has a quote that does not end its cell") from error
        table = pd.DataFrame(rows.values(), list(rows), list(header.columns), dtype=str)
        return cls(table, header.delimiter)

    def text(self, column: str, *, required: bool = False) -> pd.Series:
        """Return a column, or empty cells if the table lacks it. "dose mg" is dose_mg."""
        spellings = {re.sub("[ -]", "_", name): name for name in self.rows.columns}
        found = column if column in self.rows else spellings.get(column)
        values = self.rows.get(found, pd.Series("", self.rows.index, dtype=str))
        if required and (values == "").any():
            raise InputError(f"line {(values == '').idxmax()}: {column} is empty")
        return values

    def name(
        self, column: str, limit: int = 100, *, required: bool = False, prose: bool = False
    ) -> pd.Series:
        values = self.text(column, required=required)
        if prose:
            values = values.map(lambda cell: " ".join(cell.replace("\u200d", "").split())).astype(
                str
            )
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
        grouped |= text.str.fullmatch(r"[1-9]\.\d\d0") & (self.delimiter == ";")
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
        text = self.text(column, required=required)
        zones = pd.Series(zones, text.index, dtype=object)
        ms, repeated = np.full(len(text), NO_TIME), np.zeros(len(text), bool)
        for zone in zones.unique():
            here = (zones == zone).to_numpy()
            times = Clock(zone, start, self._all_cells).read(pa.array(text[here]))
            ms[here], repeated[here] = times.ms, times.repeat_ms > 0
        self.refuse(
            (text != "") & (ms == NO_TIME),
            column,
            "is not a date and time, such as 2026-03-04 10:00, that the home's clocks showed",
        )
        self.refuse(repeated, column, "came twice, as the clocks went back; add its UTC offset")
        return pd.Series(ms.view("M8[ms]"), text.index).dt.tz_localize("UTC")

    def dates(self, column: str) -> pd.Series:
        """Return a column of optional dates. A time of day after one is ignored."""
        text = self.text(column)
        noon = text.str.replace(r"[T ].*", "", regex=True) + " 12:00"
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
        return type(self)(self.rows.assign(**filled), self.delimiter)

    def periods(self, zones: ZoneInfo | pd.Series, start: datetime | None = None) -> pd.DataFrame:
        """Return the columns start and end."""
        periods = pd.DataFrame({end: self.times(end, zones, start) for end in ("start", "end")})
        self.refuse(periods.end < periods.start, "end", "is before its start")
        return periods

    def refuse(self, wrong: pd.Series | np.ndarray, column: str, reason: str) -> None:
        """Raise for the first row that is wrong, if there is one."""
        if wrong.any():
            line = self.rows.index[np.argmax(wrong)]
            raise InputError(f"line {line}: {column} {shorten(self.text(column)[line])} {reason}")

    def _all_cells(self) -> list[pa.Array]:
        return [pa.array(self.rows.to_numpy().ravel(), pa.string())]
