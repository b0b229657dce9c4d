"""Labels as they are stored and edited: rows of start and end, in Unix ms, and room."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
lazy import pympi

from localisation.steps import merged, outside, unix_ms

type Interval = tuple[int, int, str]
type Rows = Iterable[Sequence[Any]]  # intervals, as tuples or as JSON's lists

_TOUCHING_MS = 1000
_TIME = "datetime64[ms, UTC]"


def intervals_of(table: pd.DataFrame) -> list[Interval]:
    starts, ends = (unix_ms(table[edge]).tolist() for edge in ("start", "end"))
    return tidied(zip(starts, ends, table.room, strict=True))


def table_of(rows: Rows) -> pd.DataFrame:
    labels = pd.DataFrame(list(rows), columns=["start", "end", "room"])
    return labels.astype({"start": _TIME, "end": _TIME})


def tidied(rows: Rows) -> list[Interval]:
    return sorted({(start, end, room) for start, end, room in rows if end > start})


def joined(rows: Rows) -> list[Interval]:
    """Make one interval of those of one room that touch."""
    spans = defaultdict(list)
    for start, end, room in rows:
        spans[room].append((start, end))
    return tidied((*span, room) for room, own in spans.items() for span in merged(own))


def shifted(rows: Rows, by_ms: int) -> list[Interval]:
    return tidied((start + by_ms, end + by_ms, room) for start, end, room in rows)


def within(rows: Rows, first_ms: int, last_ms: int) -> list[Interval]:
    return tidied((max(start, first_ms), min(end, last_ms), room) for start, end, room in rows)


def without(rows: Rows, first_ms: int, last_ms: int) -> list[Interval]:
    hole = [(first_ms, last_ms)]
    return tidied((*part, room) for start, end, room in rows for part in outside(start, end, hole))


def edited(rows: Rows, old: Interval | None, new: Interval | None) -> list[Interval]:
    """Put one interval in place of another. Its neighbours follow its ends, and give way to it."""
    kept = [one for one in tidied(rows) if one != old]
    if old and new and new[0] < old[1] and new[1] > old[0]:
        kept = [
            (
                new[1] if new[1] != old[1] and 0 <= start - old[1] <= _TOUCHING_MS else start,
                new[0] if new[0] != old[0] and 0 <= old[0] - end <= _TOUCHING_MS else end,
                room,
            )
            for start, end, room in kept
        ]
    return tidied([*without(kept, new[0], new[1]), new]) if new else kept


def as_eaf(tier: str, rows: Rows, zero_ms: int) -> bytes:
    """Return an ELAN file whose times count from `zero_ms`, before which nothing may start."""
    eaf = pympi.Elan.Eaf(author="homegait")
    eaf.remove_tier("default")
    eaf.add_property("zero", datetime.fromtimestamp(zero_ms / 1000, UTC).isoformat())
    eaf.add_tier(tier)
    for start, end, room in shifted(rows, -zero_ms):
        eaf.add_annotation(tier, start, end, room)
    with TemporaryDirectory() as folder:
        eaf.to_file(str(file := Path(folder, "labels.eaf")))
        return file.read_bytes()
