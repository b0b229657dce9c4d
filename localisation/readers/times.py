"""Times as people and devices write them, as milliseconds since the epoch."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from localisation.errors import InputError
from localisation.readers.cells import Column, is_numeric, numbers, texts

NO_TIME = np.iinfo(np.int64).min
_EARLIEST_MS, _LATEST_MS = 946_684_800_000, 4_102_444_800_000  # the years 2000 and 2100
_SMALL_S = 1e8  # three years: a smaller number counts from the start, a larger one from 1970
_UNIX_MS_FROM = 1e11
_IN_A_MS = {"ms": 1, "us": 10**3, "ns": 10**6}
_SPREADSHEET_EPOCH_DAYS = 25_569  # the number that spreadsheets give 1 January 1970
_QUARTER_MS = 15 * 60_000  # clocks change on a quarter hour, in every zone
_DATE_AND_TIME = (
    r"(?i)^(?P<a>\d{1,4})[-/.](?P<b>\d\d?)[-/.](?P<c>\d{1,4})(?:(?:T|,? +)"
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))? *(?P<half>[AP]M)?)? *"
    r"(?P<zone>Z|UTC|GMT)?(?:(?P<zone_hours>[-+]\d\d):?(?P<zone_minutes>\d\d)?)?$"
)


@dataclass(frozen=True)
class Times:
    """Times in UTC, NO_TIME where unreadable. A repeated local time is taken as the earlier."""

    ms: np.ndarray
    repeat_ms: np.ndarray  # how much later the same local time comes again; 0 for nearly all


class Clock:
    """Reads the times of one file.

    `start` is what small numbers count seconds from. `all_columns` yields every time in the
    file, and is called only if it takes that to tell days from months.
    """

    def __init__(
        self,
        zone: ZoneInfo,
        start: datetime | None,
        all_columns: Callable[[], Iterable[Column]],
        day_first: bool | None = None,
    ) -> None:
        self.zone, self.start, self.all_columns = zone, start, all_columns
        self._day_first = day_first

    def read(self, column: Column) -> Times:
        if pa.types.is_timestamp(column.type):
            ticks = column.cast(pa.int64()).fill_null(0).to_numpy()  # 1970 is no time either
            ms = ticks * 1000 if column.type.unit == "s" else ticks // _IN_A_MS[column.type.unit]
            return self._in_utc(ms, local=np.full(len(ms), column.type.tz is None))
        ms = self._from_numbers(numbers(column))
        if is_numeric(column):
            return self._in_utc(ms, local=np.zeros(len(ms), bool))
        written, local = self._from_text(column)
        return self._in_utc(np.where(written == NO_TIME, ms, written), local)

    def _from_numbers(self, values: np.ndarray) -> np.ndarray:
        readable = np.abs(values) < _LATEST_MS
        small = np.abs(values) < _SMALL_S
        if self._are_spreadsheet_dates(values[small]):
            raise InputError(
                f"has times such as {values[small][0]:g}, which look like a spreadsheet's day "
                "numbers; save them as dates and times"
            )
        if self.start is None:
            if small.any() and small.sum() * 2 > readable.sum():
                raise InputError(
                    f"has times in seconds, such as {values[small][0]:g}, but no start; "
                    "if those are a spreadsheet's day numbers, save them as dates and times"
                )
            readable &= ~small
        # Rounded to microseconds first, or 0.6 s would land a step early, as 599.99 ms.
        micros = np.where(readable, values, 0) * np.where(values < _UNIX_MS_FROM, 1e6, 1e3)
        ms = np.rint(micros).astype(np.int64) // 1000
        if self.start is not None:
            ms += small * round(self.start.timestamp() * 1000)
        return np.where(readable, ms, NO_TIME)

    def _are_spreadsheet_dates(self, values: np.ndarray) -> bool:
        """Tell whether they fall just after the start as days, and are too dense for seconds."""
        if self.start is None or not len(values):
            return False
        days = values - _SPREADSHEET_EPOCH_DAYS - self.start.timestamp() / 86_400
        return bool(((days > -1) & (days < 31)).all() and np.ptp(days) < len(days) / 100)

    def _from_text(self, column: Column) -> tuple[np.ndarray, np.ndarray]:
        text = _fields(column)
        a, b, c, hour, minute, second, zone_hours, zone_minutes = (
            numbers(text[name])
            for name in ("a", "b", "c", "hour", "minute", "second", "zone_hours", "zone_minutes")
        )
        year_last = c > 1000
        day_first = (year_last & (a != b)).any() and self._is_day_first()
        days = pd.to_datetime(
            {
                "year": np.where(year_last, c, np.where(a > 1000, a, np.nan)),
                "month": np.where(year_last & (not day_first), a, b),
                "day": np.where(year_last, a if day_first else b, c),
            },
            errors="coerce",
        )
        half = pc.ascii_upper(text["half"]).to_numpy(zero_copy_only=False)
        hour = np.where(half == "PM", hour % 12 + 12, np.where(half == "AM", hour % 12, hour))
        second = np.nan_to_num(second)
        readable = days.notna().to_numpy() & (hour <= 24) & (minute < 60) & (second <= 60)
        offset = np.nan_to_num(
            zone_hours * 60 + np.copysign(np.nan_to_num(zone_minutes), zone_hours)
        )
        seconds = np.where(readable, (hour * 60 + minute - offset) * 60 + second, 0)
        ms = (
            days.to_numpy("M8[ms]").view(np.int64) + np.rint(seconds * 1e6).astype(np.int64) // 1000
        )
        no_zone = pc.equal(text["zone"].fill_null(""), "").to_numpy(zero_copy_only=False)
        return np.where(readable, ms, NO_TIME), readable & no_zone & np.isnan(zone_hours)

    def _is_day_first(self) -> bool:
        if self._day_first is not None:
            return self._day_first
        example = ""
        for column in self.all_columns():
            text = _fields(column)
            a, b, year_last = numbers(text["a"]), numbers(text["b"]), numbers(text["c"]) > 1000
            day_first, month_first = (year_last & (a > 12)).any(), (year_last & (b > 12)).any()
            if day_first and month_first:
                raise InputError("has some dates with the day first, and some with the month first")
            if day_first or month_first:
                self._day_first = bool(day_first)
                return self._day_first
            if year_last.any():
                example = example or column[int(year_last.argmax())].as_py()
        raise InputError(
            f"does not show whether {example!r} has the day or the month first; "
            "write dates as year-month-day"
        )

    def _in_utc(self, ms: np.ndarray, local: np.ndarray) -> Times:
        ms = np.where((ms >= _EARLIEST_MS) & (ms < _LATEST_MS), ms, NO_TIME)
        local = local & (ms != NO_TIME)
        repeat_ms = np.zeros(len(ms), np.int32)
        if local.any():
            index, quarters = pd.factorize(ms[local] // _QUARTER_MS)
            before, after = np.array([self._offsets_ms(int(q)) for q in quarters]).T
            # An offset that grows marks a time that the clocks skipped.
            ms[local] = np.where((after > before)[index], NO_TIME, ms[local] - before[index])
            repeat_ms[local] = np.maximum(before - after, 0)[index]
        return Times(ms, repeat_ms)

    def _offsets_ms(self, quarter: int) -> list[int]:
        """Return the zone's offset before and after any change of the clocks at this local time."""
        wall = datetime(1970, 1, 1) + timedelta(milliseconds=quarter * _QUARTER_MS)
        offsets = (self.zone.utcoffset(wall.replace(fold=fold)) for fold in (0, 1))
        return [(offset or timedelta()) // timedelta(milliseconds=1) for offset in offsets]


def _fields(column: Column) -> dict[str, Column]:
    found = pc.extract_regex(texts(column), _DATE_AND_TIME)
    return {field.name: pc.struct_field(found, field.name) for field in found.type}


def second_time_round(ms: np.ndarray, streams: list[np.ndarray]) -> np.ndarray:
    """Settle rows of a repeated hour by their order: 0 before the clock goes back, 1 after it.

    `streams` are ever finer groupings of the rows, such as by wearable and then also by gateway.
    A row is NaN if no grouping shows its clock going back exactly once.
    """
    rows = pd.Series(ms)
    later = pd.Series(np.nan, index=rows.index)
    keys = [ms // (30 * 86_400_000)]  # a long file may hold more than one such night
    for stream in streams:
        keys.append(stream)
        went_back = (rows.groupby(keys).diff() < -60_000).groupby(keys)
        later = later.fillna(went_back.cumsum().where(went_back.transform("sum") == 1))
    return later.to_numpy()
