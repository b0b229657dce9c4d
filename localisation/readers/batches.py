"""A large table, whether CSV, gzipped CSV or Parquet, a batch of rows at a time."""

import gzip
import io
import re
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from localisation.errors import InputError
from localisation.home import fold
from localisation.readers.text import (
    HeaderCheck,
    check_size,
    checked_columns,
    encoding_of,
    find_header,
)

MAX_BYTES = 100 * 2**30  # a month of two wrists and ten gateways is about 20 GiB of CSV
MAX_ROWS = 2_000_000_000  # and about 400 million rows
MAX_GZIP_RATIO = 200  # recordings shrink about tenfold
BLOCK_BYTES = 16 * 2**20
_HEAD_BYTES = 2**16
_PARQUET_ROWS = 2**19
_CUT_STRENGTH = re.compile(rb"[,;\t| ]-1?\d$")  # such as -7, with no line end, for -70
_NOT_ASCII = bytes(range(128, 256))


class CsvFile:
    def __init__(self, path: Path, check: HeaderCheck, *, zipped: bool) -> None:
        self.path, self.zipped = path, zipped
        self.broken_rows = 0
        with self._open() as file:
            head = file.read(_HEAD_BYTES)
        head = head.rstrip(_NOT_ASCII)  # it may end in half a character
        self.encoding = encoding_of(head)
        self.header = find_header(head.decode(self.encoding), check)
        self.columns = self.header.columns

    def batches(self, wanted: Collection[str], names: Collection[str]) -> Iterator[pa.Table]:
        """Yield the `wanted` columns. `names` stay text; the others take the type that fits."""
        self.broken_rows = rows = 0
        for block in self._blocks():
            if not block.isascii():  # a few corrupt bytes spoil their own row, and no other
                block = block.decode(errors="replace").encode()
            table, broken = self._parse(block, wanted, names)
            if b'"' in block and len(table) + broken != _count_lines(block):
                closed, dropped = _without_open_quotes(block)
                if dropped:
                    table, broken = self._parse(closed, wanted, names)
                    broken += dropped
            self.broken_rows += broken
            _check_rows(rows := rows + len(table))
            yield table

    def _parse(
        self, block: bytes, wanted: Collection[str], names: Collection[str]
    ) -> tuple[pa.Table, int]:
        """Return the rows of a block, and how many had the wrong number of cells."""
        delimiter, broken = self.header.delimiter, []

        def skip(row: pa.csv.InvalidRow) -> str:
            broken.append(bool(row.text.strip(f" \t\x1a{delimiter}")))
            return "skip"

        table = pa.csv.read_csv(
            pa.BufferReader(block),
            # Files are read side by side, and threads within one take a quarter more work.
            pa.csv.ReadOptions(use_threads=False, block_size=len(block), column_names=self.columns),
            pa.csv.ParseOptions(delimiter=delimiter, invalid_row_handler=skip),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string())),
                include_columns=list(wanted),
            ),
        )
        return table, sum(broken)

    def _blocks(self) -> Iterator[bytes]:
        """Yield whole lines below the header, as UTF-8."""
        limit = min(MAX_BYTES, max(self.path.stat().st_size * MAX_GZIP_RATIO, 4 * BLOCK_BYTES))
        with self._open() as file:
            source = file if self.encoding == "utf_8" else self._as_utf8(file)
            skip, total, rest = self.header.lines, 0, b""
            while block := source.read(BLOCK_BYTES):
                total += len(block)
                if total > limit:
                    raise InputError(f"unpacks to more than {limit // 2**20} MiB, past the limit")
                if skip:
                    titles = block[:_HEAD_BYTES].splitlines(keepends=True)[:skip]
                    block, skip = block[sum(map(len, titles)) :], 0
                end = (block.rfind(b"\n") + 1) or (block.rfind(b"\r") + 1)
                if end:
                    yield b"".join([rest, memoryview(block)[:end]])
                    rest = b""
                rest += block[end:]
                if len(rest) > _HEAD_BYTES:
                    raise InputError(f"has a line of more than {_HEAD_BYTES} bytes")
            if _CUT_STRENGTH.search(rest) and self.columns[-1] not in ("x", "y", "z"):
                self.broken_rows += 1
            elif rest:
                yield rest + b"\n"

    def _as_utf8(self, file: io.BufferedIOBase) -> pa.NativeFile:
        return pa.transcoding_input_stream(pa.PythonFile(file, "r"), self.encoding, "utf_8")

    @contextmanager
    def _open(self) -> Iterator[io.BufferedIOBase]:
        with gzip.open(self.path) if self.zipped else self.path.open("rb") as file:
            yield file


def _check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"has more than the limit of {MAX_ROWS:,} rows")


def _count_lines(block: bytes) -> int:
    parts = np.array_split(np.frombuffer(block, np.uint8), 16)  # each stays in the cache
    return sum(int(np.count_nonzero(part == ord("\n"))) for part in parts)


def _without_open_quotes(block: bytes) -> tuple[bytes, int]:
    """Drop and count the lines with an odd quote, which swallows the lines below it."""
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero((data == ord("\n")) | (data == ord("\r"))) + 1
    quotes = np.searchsorted(np.flatnonzero(data == ord('"')), ends)
    odd = np.diff(quotes, prepend=0) % 2 == 1
    return data[np.repeat(~odd, np.diff(ends, prepend=0))].tobytes() + b"\n", int(odd.sum())


class ParquetFile:
    broken_rows = 0

    def __init__(self, path: Path, check: HeaderCheck) -> None:
        self.path = path
        _check_rows(pa.parquet.read_metadata(path).num_rows)
        schema = pa.parquet.read_schema(path)
        self.spellings = [field.name for field in schema if not pa.types.is_nested(field.type)]
        self.columns = checked_columns(tuple(fold(name) for name in self.spellings))
        if lacks := check(self.columns):
            raise InputError(f"{lacks}; its columns are {', '.join(self.columns)!r}")

    def batches(self, wanted: Collection[str], names: Collection[str]) -> Iterator[pa.Table]:
        spelling = dict(zip(self.columns, self.spellings, strict=True))
        as_dictionary = [spelling[name] for name in names]
        with pa.parquet.ParquetFile(self.path, read_dictionary=as_dictionary) as file:
            for batch in file.iter_batches(_PARQUET_ROWS, columns=[spelling[c] for c in wanted]):
                yield pa.table(batch).rename_columns({spelling[c]: c for c in wanted})


def open_table(path: Path, check: HeaderCheck) -> CsvFile | ParquetFile:
    """Open a table by what it holds, whatever it is called."""
    check_size(path, MAX_BYTES)
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return ParquetFile(path, check)
    return CsvFile(path, check, zipped=magic.startswith(b"\x1f\x8b"))


def check_beginning(path: Path, check: HeaderCheck) -> None:
    """Refuse a table by its first megabytes, if they can tell. Parquet's columns come last."""
    with path.open("rb") as file:
        magic = file.read(4)
    if magic != b"PAR1" and path.stat().st_size > 16 * _HEAD_BYTES:
        with damage_reported():
            open_table(path, check)


@contextmanager
def damage_reported() -> Iterator[None]:
    """Turn what the libraries raise for a damaged file into an InputError."""
    try:
        yield
    except (pa.ArrowException, EOFError, gzip.BadGzipFile, zlib.error, UnicodeError) as error:
        raise InputError(f"is damaged or cut short ({error})") from error
