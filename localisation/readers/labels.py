"""Labels, from any source, as a table of start, end (both in UTC) and room."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from localisation.errors import InputError
from localisation.grid import MAX_GAP_S
from localisation.readers import elan, elan_text
from localisation.readers.tables import Table, needs
from localisation.steps import steps_in, times_of

_LABEL_COLUMNS = needs("start", "end", "room|name")
_UTC = "datetime64[ms, UTC]"


def read_labels(
    path: Path, zone: ZoneInfo, start: datetime | None = None, tier: str = ""
) -> tuple[pd.DataFrame, list[str]]:
    """Read a table of labels, an ELAN file, or ELAN's export. Seconds count from `start`.

    Return the labels, and notes on any rows that were set aside.
    """
    if _is_eaf(path):
        return _from_seconds(elan.read_eaf(path, tier), start), []

    def read(table: Table) -> pd.DataFrame:
        if elan_text.is_export(table.rows.columns):
            return _from_seconds(elan_text.read_tier(table, tier), start)
        room = table.name("room" if "room" in table.rows else "name")
        return _tidy(table.periods(zone, start).assign(room=room))

    return _table(path).log(read)


def tiers_of(path: Path) -> list[str]:
    """Return the tiers that have annotations. A plain table has none."""
    if _is_eaf(path):
        return elan.eaf_tiers(path)
    table = _table(path)
    return elan_text.tiers_of(table) if elan_text.is_export(table.rows.columns) else []


def _is_eaf(path: Path) -> bool:
    return path.suffix.lower() == ".eaf"


def _table(path: Path) -> Table:
    try:
        return Table.read(path, lambda c: None if elan_text.is_export(c) else _LABEL_COLUMNS(c))
    except InputError:
        if table := elan_text.without_header(path):
            return table
        raise


def labels_from_steps(parts: Sequence[pd.DataFrame], rooms: Sequence[str]) -> pd.DataFrame:
    """Join labelled steps (step, and an index into `rooms`) into stays, across lost packets."""
    steps = pd.concat([pd.DataFrame({"room": [], "step": []}, dtype=np.int64), *parts])
    steps = steps.sort_values(["room", "step"], ignore_index=True)
    begins = (steps.room.diff() != 0) | (steps.step.diff() > steps_in(MAX_GAP_S) + 1)
    stays = steps.groupby(begins.cumsum())
    return _tidy(
        pd.DataFrame(
            {
                "start": times_of(stays.step.min()),
                "end": times_of(stays.step.max() + 1),
                "room": [rooms[index] for index in stays.room.first()],
            }
        )
    )


def _from_seconds(labels: pd.DataFrame, start: datetime | None) -> pd.DataFrame:
    if start is None:
        raise InputError("has times that count from the start of a video, but no start")
    ends = {
        end: start + pd.to_timedelta(labels[end], "s").dt.round("ms") for end in ("start", "end")
    }
    return _tidy(labels.assign(**ends))


def _tidy(labels: pd.DataFrame) -> pd.DataFrame:
    labels = labels.astype({"start": _UTC, "end": _UTC, "room": str})
    labels = labels[(labels.room != "") & (labels.end > labels.start)].drop_duplicates()
    return labels.sort_values(["start", "end", "room"], ignore_index=True)
