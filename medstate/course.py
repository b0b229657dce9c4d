"""One person's measured windows, days and walks, ready to be cut to any dates."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from io import BytesIO
from typing import Self

import numpy as np
import pandas as pd
from pyarrow.parquet import ParquetFile

from medstate.measures import Measures

_WINDOWS = ["date", "fault", "unusable_reason", "observed_s", "unfamiliar_s", "recorded_state"]
_WALKS = [
    *("start", "date", "window", "origin", "destination", "pair", "duration_s", "over_cap"),
    *("confidence", "slowdown", "weight", "worth", "recorded_state"),
]


@dataclass(frozen=True)
class Course:
    """All are in order. Slowdowns are comparable only on days with the same `baseline_from`."""

    windows: pd.DataFrame  # all, with the `worn_s` of the band that was worn longest
    days: pd.DataFrame  # those with a usable window, by date
    walks: pd.DataFrame  # those of `Measures`
    rooms: pd.DataFrame  # date, room and room_s, of the usable windows

    @classmethod
    def of(cls, periods: Sequence[Measures]) -> Self:
        windows = pd.concat([one.windows.assign(spell=one.spell) for one in periods])
        windows = windows.sort_values("start")
        worn_s = [max(bands.values(), default=0.0) for bands in windows.worn_s]
        return cls(
            windows[[*_WINDOWS, "spell"]].assign(worn_s=worn_s),
            pd.concat(map(_days, periods)).sort_index(),
            pd.concat([one.walks[_WALKS] for one in periods]).sort_values(
                "start", ignore_index=True
            ),
            _rooms(windows[windows.fault == ""]),
        )

    @classmethod
    def from_parquet(cls, *files: bytes | memoryview) -> Self:
        # They are so small that threads cost more than they save.
        tables = (ParquetFile(BytesIO(file)).read(use_threads=False) for file in files)
        return cls(*(table.to_pandas(use_threads=False) for table in tables))

    def to_parquet(self) -> dict[str, bytes]:
        return {name: table.to_parquet(compression="zstd") for name, table in vars(self).items()}

    def between(self, first: date, last: date) -> Self:
        def cut(table: pd.DataFrame, dates: pd.Series | pd.Index) -> pd.DataFrame:
            ordered = dates.to_numpy(object)
            return table.iloc[ordered.searchsorted(first) : ordered.searchsorted(last, "right")]

        return type(self)(
            cut(self.windows, self.windows.date),
            cut(self.days, self.days.index),
            cut(self.walks, self.walks.date),
            cut(self.rooms, self.rooms.date),
        )


def _rooms(usable: pd.DataFrame) -> pd.DataFrame:
    days = zip(usable.date, usable.room_s, strict=True)
    rows = [(day, *room) for day, rooms in days for room in rooms.items()]
    table = pd.DataFrame(rows, columns=["date", "room", "room_s"])
    return table.groupby(["date", "room"], as_index=False).sum()


def _days(period: Measures) -> pd.DataFrame:
    baseline = period.baseline
    return (
        period.days[["observed_s", "walks", "slowdown"]]
        .join(period.daily)
        .assign(
            baseline_from=period.first_date,
            in_baseline=period.days.index.isin(baseline.days if baseline else []),
            why_no_baseline=period.why_no_baseline,
            walk_variance=baseline.walk_variance if baseline else np.nan,
            own_variance=baseline.own_variance if baseline else np.nan,
        )
    )
