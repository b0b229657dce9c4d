"""The four layouts of a recording, and what a batch of rows in each of them holds."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from localisation.home import fold
from localisation.readers.cells import Names, is_numeric, numbers

TIME_COLUMNS = ("timestamp", "t")
NAME_COLUMNS = ("wearable", "gateway", "true_room")
_AXES = ("x", "y", "z")
_PACKET_SAMPLES = 5
_PACKET_SAMPLE_MS = 40
_PACKET_AXES = tuple(f"s{i + 1}{axis}" for i in range(_PACKET_SAMPLES) for axis in _AXES)
_FAINTEST_DBM = -120  # below any receiver's range, so this and lower stand for "not heard"
_NOT_AVAILABLE_DBM = 127  # Bluetooth's code for a reading that it does not have


@dataclass
class Rows:
    """What the rows of a batch say. Each array has one entry, or one row of entries, for each."""

    unreadable: np.ndarray
    gateway: np.ndarray | None = None  # row, reading
    dbm: np.ndarray | None = None  # row, reading; NaN where not heard
    acceleration: np.ndarray | None = None  # row, sample, axis; NaN where not measured
    sample_offsets_ms: np.ndarray = field(default_factory=lambda: np.zeros(1, np.int64))
    serial: np.ndarray | None = None  # row, sample


@dataclass(frozen=True)
class Layout:
    name: str
    columns: tuple[str, ...]  # beside the time and the wearable
    read: Callable[[pa.Table, Names], Rows]


def lacks_a_layout(columns: Sequence[str]) -> str | None:
    if not set(TIME_COLUMNS) & set(columns):
        return "has no column timestamp or t"
    if ("gateway" in columns) != ("rssi" in columns):
        return f"has no column {'rssi' if 'gateway' in columns else 'gateway'}"
    if "seqno" in columns and 0 < len(set(_PACKET_AXES) & set(columns)) < len(_PACKET_AXES):
        return f"has no column {next(name for name in _PACKET_AXES if name not in columns)}"
    if "rssi" in columns or set(_AXES) <= set(columns):
        return None
    return "has neither the columns gateway and rssi, nor x, y and z"


def layout_of(columns: Sequence[str], gateways: Collection[str]) -> Layout:
    """Tell the layout from a header that `lacks_a_layout` has passed."""
    if "rssi" in columns:
        if {"seqno", *_PACKET_AXES} <= set(columns):
            return Layout("packets", ("gateway", "rssi", "seqno", *_PACKET_AXES), _read_packets)
        axes = _AXES if set(_AXES) <= set(columns) else ()
        return Layout("long signal strength", ("gateway", "rssi", *axes), _read_long_strength)
    listed = {fold(name) for name in gateways} & set(columns)
    others = [c for c in columns if c and c not in (*TIME_COLUMNS, *NAME_COLUMNS, *_AXES)]

    def read(batch: pa.Table, names: Names) -> Rows:
        # A gateway that the home does not list is read too, so that it can be reported.
        found = [c for c in others if c in listed or _looks_like_dbm(batch[c])]
        return _read_wide(batch, names, found)

    return Layout("wide" if listed else "long acceleration", (*_AXES, *others), read)


def _read_long_strength(batch: pa.Table, names: Names) -> Rows:
    gateway = names.codes(batch["gateway"])
    dbm, unreadable = _strengths(batch, ["rssi"])
    rows = Rows(unreadable | (gateway < 0), gateway[:, None], dbm)
    return _with_acceleration(rows, batch, _AXES) if "x" in batch.column_names else rows


def _read_wide(batch: pa.Table, names: Names, gateways: Sequence[str]) -> Rows:
    rows = Rows(np.zeros(len(batch), bool))
    if gateways:
        rows.dbm, rows.unreadable = _strengths(batch, gateways)
        rows.gateway = np.broadcast_to([names.code(name) for name in gateways], rows.dbm.shape)
    return _with_acceleration(rows, batch, _AXES)


def _read_packets(batch: pa.Table, names: Names) -> Rows:
    """A packet is sent when its last sample is taken, so the others lie before its timestamp."""
    rows = _with_acceleration(_read_long_strength(batch, names), batch, _PACKET_AXES)
    packet = numbers(batch["seqno"])
    numbered = (packet >= 0) & (packet < 2**53) & (packet == np.rint(packet))
    sample = np.arange(_PACKET_SAMPLES)
    rows.unreadable |= ~numbered
    rows.serial = np.where(numbered, packet, 0).astype(np.int64)[:, None] * _PACKET_SAMPLES + sample
    rows.sample_offsets_ms = (sample - sample[-1]) * _PACKET_SAMPLE_MS
    return rows


def _strengths(batch: pa.Table, columns: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    dbm = _matrix(batch, columns)
    unreadable = ((dbm > 0) & (dbm != _NOT_AVAILABLE_DBM)).any(axis=1)
    return np.where((dbm > _FAINTEST_DBM) & (dbm <= -1), dbm, np.float32(np.nan)), unreadable


def _with_acceleration(rows: Rows, batch: pa.Table, columns: Sequence[str]) -> Rows:
    values = _matrix(batch, columns)
    if np.isinf(values).any():
        rows.unreadable |= np.isinf(values).any(axis=1)
    rows.acceleration = values.reshape(len(batch), len(columns) // 3, 3)
    return rows


def _matrix(batch: pa.Table, columns: Sequence[str]) -> np.ndarray:
    values = np.empty((len(batch), len(columns)), np.float32)
    with np.errstate(over="ignore"):  # too large for a float32 is infinite, and so unreadable
        for index, column in enumerate(columns):
            values[:, index] = numbers(batch[column])
    return values


def _looks_like_dbm(column: pa.ChunkedArray) -> bool:
    values = numbers(column) if is_numeric(column) else np.empty(0)
    values = values[np.isfinite(values)]
    return len(values) > 0 and bool(_FAINTEST_DBM <= np.median(values) <= -20)
