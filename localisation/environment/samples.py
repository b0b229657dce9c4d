"""What a reader heard of each tag, with two antennas at six positions along a line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from localisation.errors import InputError, naming
from localisation.home import fold
from localisation.readers.tables import Table, needs

CORRIDOR, HALL = ENVIRONMENTS = ("corridor", "hall")
POSITIONS, ANTENNAS = 6, 2
DBM_AT_ZERO, DB_PER_COUNT = 30.84, 0.632

_READING = ["series", "tag", "position", "antenna"]


def to_dbm(rssi: np.ndarray | pd.Series) -> np.ndarray:
    """Convert the 8-bit count of that paper's reader, in which more means weaker (equation 1)."""
    return DBM_AT_ZERO - DB_PER_COUNT * np.asarray(rssi)


@dataclass(frozen=True)
class Samples:
    """A sample is one tag in one series. A tag that missed a reading there gives none."""

    about: pd.DataFrame  # series, tag and environment, which is "" where it is not known
    dbm: np.ndarray  # sample, position, antenna

    @classmethod
    def of(cls, readings: pd.DataFrame) -> Self:
        """`readings` have series, tag, position, antenna (both from 1), dbm and environment."""
        every = pd.MultiIndex.from_product([range(1, n + 1) for n in (POSITIONS, ANTENNAS)])
        wide = readings.groupby(_READING).dbm.mean().unstack(_READING[2:])
        wide = wide.reindex(columns=every).dropna()
        if wide.empty:
            raise InputError(
                f"no tag was read by {ANTENNAS} antennas at all {POSITIONS} positions of a series"
            )
        about = wide.index.to_frame(index=False)
        about["environment"] = about.series.map(readings.groupby("series").environment.max())
        return cls(about, wide.to_numpy().reshape(-1, POSITIONS, ANTENNAS))

    def where(self, chosen: pd.Series) -> Self:
        return type(self)(self.about[chosen].reset_index(drop=True), self.dbm[chosen])

    def features(self) -> np.ndarray:
        """Return 14 statistics. The paper names only the first four, and the three sets of values.

        The readings give their mean, maximum, minimum, root mean square, deviation and median.
        The sizes of the differences between antennas, and between neighbouring positions, each
        give the first four.
        """
        readings, *differences = (
            values.reshape(len(values), -1)
            for values in (self.dbm, *(np.abs(np.diff(self.dbm, axis=axis)) for axis in (2, 1)))
        )
        return np.column_stack(
            [
                *_named_statistics(readings),
                readings.std(axis=1),
                np.median(readings, axis=1),
                *(column for values in differences for column in _named_statistics(values)),
            ]
        )


def _named_statistics(values: np.ndarray) -> list[np.ndarray]:
    root_mean_square = np.sqrt(np.square(values).mean(axis=1))
    return [values.mean(axis=1), values.max(axis=1), values.min(axis=1), root_mean_square]


def read_readings(path: Path) -> pd.DataFrame:
    """Read a CSV file with a row for each reading, or raise InputError with the line and cause."""
    with naming(path):
        table = Table.read(path, needs(*_READING, "dbm|rssi", "environment"))
        readings = pd.DataFrame({key: _spelled_once(table, key) for key in ("series", "tag")})
        for column, count in (("position", POSITIONS), ("antenna", ANTENNAS)):
            table.text(column, required=True)
            readings[column] = table.number(column, 1, count)
            table.refuse(readings[column] % 1 != 0, column, "is not a whole number")
        readings["dbm"] = table.number("dbm", -150, 30) if "dbm" in table.rows else _counts(table)
        known = table.choice("environment", ENVIRONMENTS, required=False)
        first = known.mask(known == "").groupby(readings.series).transform("first")
        table.refuse((known != "") & (known != first), "environment", "differs within its series")
        readings["simulated"] = table.text("simulated").str.casefold() == "true"
        return readings.assign(environment=known).astype({"position": int, "antenna": int})


def _spelled_once(table: Table, column: str) -> pd.Series:
    names = table.name(column, required=True)
    folded = names.map({name: fold(name) for name in names.unique()})
    return names.groupby(folded).transform("first")


def _counts(table: Table) -> np.ndarray:
    negative = table.number("rssi", -255, 255) < 0
    table.refuse(negative, "rssi", "is not a reader's count; if it is in dBm, name the column dbm")
    return to_dbm(table.number("rssi", 0, 255))
