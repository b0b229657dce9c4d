"""Columns as text, quickly: each distinct value is worded once, and Arrow does the rest."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def worded(values: pd.Series | np.ndarray, word: Callable[[Any], str], missing: str) -> pa.Array:
    places, distinct = pd.factorize(values)
    return pa.array([missing, *map(word, distinct.tolist())], pa.string()).take(places + 1)


def iso_times(times: pd.Series) -> pa.Array:
    """Return each like 2025-06-02T06:00:00.000+01:00."""
    wall, utc = (
        one.to_numpy("datetime64[ms]")
        for one in (times.dt.tz_localize(None), times.dt.tz_convert(None))
    )
    minutes = (wall - utc) // np.timedelta64(1, "m")
    clock = pc.binary_replace_slice(pa.array(wall).cast(pa.string()), 10, 11, "T")
    return joined([clock, worded(minutes, _offset, "")], "")


def joined(cells: Sequence[pa.Array | str], between: str) -> pa.Array:
    return pc.binary_join_element_wise(*cells, between)


def as_bytes(lines: pa.Array, between: str) -> bytes:
    whole = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), between)
    return bytes(whole[0].as_buffer())


def _offset(minutes: int) -> str:
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"
