"""Tables as CSV (RFC 4180, in UTF-8 and with bare line feeds), safe to open in a spreadsheet."""

import re
from collections.abc import Iterator

import pandas as pd
import pyarrow as pa

from clinic.exports import cells
from clinic.exports.dataset import Dataset, File
from clinic.exports.schema import Column, Table
from clinic.exports.tables import TABLES
from localisation.tidy import inert_text

_NEEDS_QUOTES = re.compile('[",\r\n]')


def files(dataset: Dataset) -> Iterator[File]:
    return (File(f"{table.name}.csv", lines_of(dataset, table), table) for table in TABLES)


def lines_of(dataset: Dataset, table: Table) -> Iterator[bytes]:
    yield (",".join(column.name for column in table.columns) + "\n").encode()
    for part in dataset.parts(table):
        row = [_cells(part[column.name], column) for column in table.columns]
        yield cells.as_bytes(cells.joined(row, ","), "\n") + b"\n"


def _cells(values: pd.Series, column: Column) -> pa.Array:
    if column.type == "datetime":
        return cells.iso_times(values)
    return cells.worded(values, _text if column.type == "string" else _literal, "")


def _text(typed: str) -> str:
    text = inert_text(typed)
    return '"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text


def _literal(value: object) -> str:
    return str(value).lower()
