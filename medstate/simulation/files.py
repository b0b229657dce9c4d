"""Writes the files of a study folder, with the same bytes every time."""

import gzip
import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from medstate.simulation.cohort import Cohort


def write_description(path: Path, cohort: Cohort) -> None:
    """Write study.toml."""
    lines = [f"name = {_toml(cohort.name)}", "simulated = true"]
    for plan in cohort.plans:
        lines += ["", f"[homes.{_toml(plan.name)}]"]
        for key in ("timezone", "rooms", "hubs", "gateways", "doors"):
            lines.append(f"{key} = {_toml(getattr(plan.home, key))}")
    path.write_text("\n".join([*lines, ""]), newline="\n")


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a small CSV file, with times in ISO 8601."""
    times = {
        name: [time.isoformat(timespec="milliseconds") for time in column]
        for name, column in table.select_dtypes("datetimetz").items()
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    table.assign(**times).to_csv(path, index=False, lineterminator="\n")


def write_recording(path: Path, samples: pd.DataFrame, wearable: str) -> None:
    """Write one wearable's samples in a long layout, in the format that the suffix names."""
    table = pa.Table.from_pandas(samples, preserve_index=False, nthreads=1)
    table = table.add_column(1, "wearable", pa.repeat(wearable, len(table)).dictionary_encode())
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(
            table,
            path,
            use_dictionary=table.column_names[1:],
            column_encoding={"timestamp": "DELTA_BINARY_PACKED"},
            write_statistics=["timestamp"],
            store_schema=False,  # so that names are read back as plain strings
        )
    elif path.suffix == ".gz":
        with gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) as file:
            pyarrow.csv.write_csv(table, file)
    else:
        pyarrow.csv.write_csv(table, path)


def _toml(value: object) -> str:
    """Strings, and lists of them, are spelt in TOML as in JSON."""
    return json.dumps(value, ensure_ascii=False)
