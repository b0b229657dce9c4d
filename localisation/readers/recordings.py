"""Reads a recording file of any layout and length, and reports what was in it."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import SpooledTemporaryFile
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from localisation.errors import InputError
from localisation.readers import layouts
from localisation.readers.batches import damage_reported, open_table
from localisation.readers.cells import Names, texts
from localisation.readers.labels import labels_from_steps
from localisation.readers.spool import Spool
from localisation.readers.text import MAX_UNREADABLE_SHARE, shorten
from localisation.readers.times import NO_TIME, Clock, Times, second_time_round
from localisation.recording import Recording
from localisation.steps import STEP_MS

UNNAMED = ""  # the wearable of a file that has no column for it
_SPOOL_IN_MEMORY_BYTES = 48 * 2**20  # a day of one wrist


@dataclass(frozen=True)
class Report:
    layout: str
    rows: int  # those that were kept
    set_aside: dict[str, int]  # by cause
    wearables: list[str]
    gateways: list[str]  # those that heard anything
    has_strengths: bool
    acceleration_units: list[str]


class RecordingFile:
    """A file that has been read and checked, whose recordings wait on disk."""

    def __init__(
        self,
        path: Path,
        spool: Spool,
        zone: ZoneInfo,
        gateways: Collection[str],
        start: datetime | None,
    ) -> None:
        self._spool = spool
        self._wearables, self._gateways = Names("wearable"), Names("gateway")
        self._rooms = Names("room")
        self._set_aside: Counter[str] = Counter()
        self._example = ""
        self._labelled: list[pd.DataFrame] = []

        table = open_table(path, layouts.lacks_a_layout)
        self._layout = layouts.layout_of(table.columns, gateways)
        self._time = next(name for name in layouts.TIME_COLUMNS if name in table.columns)
        names = [name for name in layouts.NAME_COLUMNS if name in table.columns]
        wanted = dict.fromkeys([self._time, *names, *self._layout.columns])

        def all_times() -> Iterator[pa.ChunkedArray]:
            again = open_table(path, layouts.lacks_a_layout)
            return (batch[self._time] for batch in again.batches([self._time], []))

        clock, repeated = Clock(zone, start, all_times), []
        for batch in table.batches(wanted, names):
            times = clock.read(batch[self._time])
            time_ms, twice = times.ms, times.repeat_ms > 0
            if twice.any():
                repeated.append(
                    (batch.filter(twice), Times(time_ms[twice], times.repeat_ms[twice]))
                )
                batch, time_ms = batch.filter(~twice), time_ms[~twice]
            self._add(batch, time_ms)
        if repeated:
            self._add_repeated_hour(repeated)
        self._set_aside["cells missing, extra or cut short"] = table.broken_rows
        self.report = self._report()

    def recordings(self, wearable: str) -> Iterator[Recording]:
        """Yield the recording of one of `report.wearables`, a few hours at a time."""
        return self._spool.segments(self._code(wearable), wearable, self._gateways.spellings)

    def labels(self, wearable: str) -> pd.DataFrame:
        """Return the labels that the column true_room gives a wearable."""
        code = self._code(wearable)
        parts = [part[part.wearable == code] for part in self._labelled]
        return labels_from_steps(parts, self._rooms.spellings)

    def _code(self, wearable: str) -> int:
        return self._wearables.code(wearable) + 1  # so that UNNAMED is 0

    def _codes(self, batch: pa.Table, column: str, names: Names) -> np.ndarray:
        if column in batch.column_names:
            return names.codes(batch[column])
        return np.full(len(batch), -1, np.int16)

    def _add(self, batch: pa.Table, time_ms: np.ndarray) -> None:
        if not len(batch):
            return
        rows = self._layout.read(batch, self._gateways)
        wearable = self._codes(batch, "wearable", self._wearables) + 1
        no_time = time_ms == NO_TIME
        self._note(batch, no_time, "no readable time")
        self._note(batch, rows.unreadable & ~no_time, "an unreadable value")
        keep = ~(no_time | rows.unreadable)
        self._spool.add(rows, keep, time_ms, wearable, self._gateways.spellings)
        if "true_room" in batch.column_names:
            room = self._rooms.codes(batch["true_room"])
            steps = pd.DataFrame({"wearable": wearable, "room": room, "step": time_ms // STEP_MS})
            self._labelled.append(steps[keep & (room >= 0)].drop_duplicates())

    def _add_repeated_hour(self, held: list[tuple[pa.Table, Times]]) -> None:
        streams = [
            np.concatenate([self._codes(batch, column, names) for batch, _ in held])
            for column, names in (("wearable", self._wearables), ("gateway", self._gateways))
        ]
        later = second_time_round(np.concatenate([times.ms for _, times in held]), streams)
        parts = np.split(later, np.cumsum([len(batch) for batch, _ in held]))
        for (batch, times), part in zip(held, parts, strict=False):
            settled = ~np.isnan(part)
            self._note(batch, ~settled, "a local time that came twice, as the clocks went back")
            self._add(batch.filter(settled), (times.ms + (part == 1) * times.repeat_ms)[settled])

    def _note(self, batch: pa.Table, wrong: np.ndarray, cause: str) -> None:
        """Count rows that are set aside. Empty rows are nobody's loss."""
        if not wrong.any():
            return
        cells = pa.table([texts(c) for c in batch.filter(wrong).columns], batch.column_names)
        filled = cells.to_pandas().dropna(how="all").fillna("")
        self._set_aside[cause] += len(filled)
        if len(filled) and not self._example:
            row = ", ".join(f"{name}={value}" for name, value in filled.iloc[0].items())
            self._example = f"; the first is {shorten(row)}"

    def _report(self) -> Report:
        spool = self._spool
        if spool.rows:
            self._set_aside["a date over a year from the rest"] = spool.drop_strays()
        if any(code for code, _ in spool.rows):
            nameless = [key for key in spool.rows if key[0] == self._code(UNNAMED)]
            self._set_aside["no wearable"] = sum(spool.rows.pop(key) for key in nameless)
        kept, lost = spool.rows.total(), self._set_aside.total()
        if not kept and not lost:
            raise InputError("has a header but no rows")
        if not kept or lost > max(3, MAX_UNREADABLE_SHARE * (kept + lost)):
            cause = self._set_aside.most_common(1)[0][0]
            raise InputError(f"has {cause} in {lost} of its {kept + lost} rows{self._example}")
        codes = sorted({code for code, _ in spool.rows})
        return Report(
            layout=self._layout.name,
            rows=kept,
            set_aside=dict(+self._set_aside),
            wearables=sorted([UNNAMED, *self._wearables.spellings][code] for code in codes),
            gateways=sorted(self._gateways.spellings[code] for code in spool.heard),
            has_strengths=bool(self._gateways.spellings),
            acceleration_units=sorted({unit for code in codes if (unit := spool.unit(code))}),
        )


@contextmanager
def open_recording(
    path: Path, zone: ZoneInfo, gateways: Collection[str], start: datetime | None = None
) -> Iterator[RecordingFile]:
    """Read and check a whole file, or raise InputError with the cause.

    `zone` reads times with no offset, `gateways` tells the columns of a wide file from other
    columns, and `start` is what times in seconds count from.
    """
    with SpooledTemporaryFile(_SPOOL_IN_MEMORY_BYTES) as scratch:
        with damage_reported():
            file = RecordingFile(path, Spool(scratch), zone, gateways, start)
        yield file
