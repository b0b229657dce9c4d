"""Columns of numbers and of names, however their cells were typed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from localisation.errors import InputError
from localisation.home import MAX_NAME_LENGTH, MAX_NAMES, fold

type Column = pa.Array | pa.ChunkedArray

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_NOTHING = pa.array(["", "na", "n/a", "#n/a", "nan", "null", "none", "-"])


def is_numeric(column: Column) -> bool:
    kind = column.type
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_null(kind)


def texts(column: Column) -> Column:
    """Return the cells as trimmed text, null where they hold nothing."""
    trimmed = pc.utf8_trim_whitespace(column.cast(pa.string()))
    return pc.if_else(pc.is_in(pc.ascii_lower(trimmed), _NOTHING), None, trimmed)


def numbers(column: Column) -> np.ndarray:
    """Return the cells as floats: NaN where empty, and infinite where they are not a number."""
    if is_numeric(column):
        return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    text = pc.replace_substring(texts(column), "\N{MINUS SIGN}", "-")
    text = pc.replace_substring(text, ",", ".")
    readable = pc.if_else(pc.match_substring_regex(text, _NUMBER), text, "inf")
    return readable.cast(pa.float64()).to_numpy(zero_copy_only=False)


class Names:
    """Numbers the names of a column, the same in every batch and whatever their case."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.spellings: list[str] = []
        self._codes: dict[str, int] = {"": -1}

    def code(self, name: str) -> int:
        key = fold(name)
        if key not in self._codes:
            if len(self.spellings) == MAX_NAMES:
                raise InputError(f"names more than {MAX_NAMES} {self.kind}s")
            if len(key) > MAX_NAME_LENGTH or not key.isprintable():
                raise InputError(f"has a {self.kind} whose name is too long or not printable")
            self._codes[key] = len(self.spellings)
            self.spellings.append(name.strip())
        return self._codes[key]

    def codes(self, column: pa.ChunkedArray) -> np.ndarray:
        """Return each cell's number, or -1 where it is empty."""
        encoded = pc.dictionary_encode(column).combine_chunks()
        names = encoded.dictionary.cast(pa.string()).to_pylist()
        lookup = np.array([*(self.code(name or "") for name in names), -1], np.int16)
        return lookup[encoded.indices.fill_null(-1).to_numpy()]
