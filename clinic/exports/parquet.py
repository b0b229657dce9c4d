"""Tables as Parquet. Times are in UTC, and each column carries its meaning and unit."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from clinic.exports.dataset import Dataset, File
from clinic.exports.pipe import Pipe
from clinic.exports.schema import Table
from clinic.exports.tables import TABLES

_TYPES = {
    "string": pa.string(),
    "date": pa.date32(),
    "datetime": pa.timestamp("ms", "UTC"),
    "integer": pa.int64(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
}


def files(dataset: Dataset) -> Iterator[File]:
    return (File(f"{table.name}.parquet", _chunks(dataset, table), table) for table in TABLES)


def _chunks(dataset: Dataset, table: Table) -> Iterator[bytes]:
    fields = [
        pa.field(
            one.name, _TYPES[one.type], metadata={"meaning": one.meaning, "unit": one.unit or ""}
        )
        for one in table.columns
    ]
    schema, pipe = pa.schema(fields, {"row": table.row}), Pipe()
    with pq.ParquetWriter(pipe, schema) as writer:
        for part in dataset.parts(table):
            columns = [pa.array(part[one.name], one.type) for one in fields]
            writer.write_table(pa.table(columns, schema=schema))
            yield pipe.drain()
    yield pipe.drain()
