"""Tables as CDISC Dataset-JSON 1.1. They are homegait's own tables, not SDTM or ADaM domains."""

import json
from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from tempfile import TemporaryFile

import pandas as pd
import pyarrow as pa
from django.utils import timezone

from clinic.exports import cells
from clinic.exports.dataset import Dataset, File
from clinic.exports.schema import Column, Table
from clinic.exports.tables import TABLES


def files(dataset: Dataset) -> Iterator[File]:
    return (File(f"{table.name}.json", _chunks(dataset, table), table) for table in TABLES)


def _chunks(dataset: Dataset, table: Table) -> Iterator[bytes]:
    # Readers expect the number of records before the rows, so those wait on disk.
    with TemporaryFile() as rows:
        for part in dataset.parts(table):
            row = [_cells(part[column.name], column) for column in table.columns]
            rows.write(b",[" if rows.tell() else b"[")  # on one line, or it is taken for NDJSON
            rows.write(cells.as_bytes(cells.joined(row, ","), "],[") + b"]")
        yield json.dumps(_metadata(dataset, table)).removesuffix("}").encode() + b', "rows": ['
        rows.seek(0)
        yield from iter(partial(rows.read, 2**20), b"")
    yield b"]}\n"


def _metadata(dataset: Dataset, table: Table) -> dict[str, object]:
    return {
        "datasetJSONCreationDateTime": timezone.now().isoformat(timespec="seconds"),
        "datasetJSONVersion": "1.1.0",
        "sourceSystem": {"name": "homegait", "version": version("homegait")},
        "studyOID": dataset.study.name,
        "itemGroupOID": f"IG.{table.name}",
        "records": dataset.rows[table.name],
        "name": table.name,
        "label": table.row,
        "columns": [
            {
                "itemOID": f"IT.{table.name}.{one.name}",
                "name": one.name,
                "label": one.meaning + (f" ({one.unit})" if one.unit else ""),
                "dataType": "double" if one.type == "number" else one.type,
            }
            for one in table.columns
        ],
    }


def _cells(values: pd.Series, column: Column) -> pa.Array:
    if column.type == "datetime":
        return cells.joined(['"', cells.iso_times(values), '"'], "")
    return cells.worded(values, partial(json.dumps, default=str, allow_nan=False), "null")
