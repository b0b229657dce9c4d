"""A table as CSV."""

from pathlib import Path

import numpy as np
import pandas as pd

from clinic.exports.schema import SIMULATED, Column, Table
from clinic.models import Study
from localisation.tidy import inert


def write_csv(table: Table, study: Study, path: Path) -> int:
    """Write one participant at a time, and return the number of rows."""
    rows = 0
    with path.open("w", newline="") as file:
        file.write(",".join(column.name for column in table.columns) + "\n")
        for part in table.parts(study):
            if len(part):
                part = part.assign(**{SIMULATED.name: study.simulated})
                cells = pd.DataFrame({c.name: _cells(part[c.name], c) for c in table.columns})
                cells.to_csv(file, header=False, index=False, lineterminator="\n")
                rows += len(cells)
    return rows


def _cells(values: pd.Series, column: Column) -> pd.Series:
    if column.type == "datetime":
        return _iso_times(values)
    if column.type == "string":
        return inert(values)
    if column.type == "boolean":
        return values.map({True: "true", False: "false"})
    if column.decimals is None:
        return values
    return values.astype(float).round(column.decimals) + 0.0  # databases differ over -0.0


def _iso_times(times: pd.Series) -> pd.Series:
    wall = times.dt.tz_localize(None)
    minutes = (wall - times.dt.tz_convert(None)) // pd.Timedelta(minutes=1)
    offsets = {
        m: f"{'-' if m < 0 else '+'}{abs(m) // 60:02}:{abs(m) % 60:02}" for m in set(minutes)
    }
    return np.datetime_as_string(wall.to_numpy(), unit="ms") + minutes.map(offsets).astype(object)
