"""Tables of ON and OFF periods, doses and excluded periods, wherever they come from."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import pandas as pd

from localisation.readers.tables import Table
from medstate.recorded_states import OFF, ON

_LONGEST_PERIOD = pd.Timedelta(days=366)
_LONG_OFF_H = 8
_BEGINNINGS = ("start", "started_at", "start_time", "begin", "from")
_OTHER_NAMES = {
    "participant": ("participant_id", "patient", "patient_id", "subject", "subject_id", "code"),
    "start": _BEGINNINGS,
    "end": ("finished_at", "ended_at", "end_time", "stop", "until", "to"),
    "time": ("taken_at", "timestamp", "datetime", *_BEGINNINGS),
    "drug": ("medication", "medicine"),
    "dose_mg": ("dose_(mg)", "mg"),
}


def column_for(name: str, columns: Sequence[str]) -> str:
    """Return the column that has this name or another usual one, or "" if none has."""
    spelled = {re.sub("[ -]", "_", column): column for column in columns}
    return next((spelled[n] for n in (name, *_OTHER_NAMES.get(name, ())) if n in spelled), "")


def lacks_times(columns: Sequence[str]) -> str | None:
    return None if column_for("time", columns) else "has no column of times"


def doubts(rows: pd.DataFrame, now: datetime) -> list[str]:
    """Name the rows, by line, that can be read but are probably mistyped."""
    odd = {"a time that has not come": rows.get("end", rows.get("time")) > now}
    if "state" in rows:
        hours = (rows.end - rows.start) / pd.Timedelta(hours=1)
        odd[f"OFF for over {_LONG_OFF_H} hours"] = (rows.state == OFF) & (hours > _LONG_OFF_H)
        ordered = rows.assign(who=pd.factorize(rows.participant)[0]).sort_values("start")
        clashes = pd.Series(False, ordered.index)
        for state in (ON, OFF):
            ends = ordered.end.where(ordered.state == state).groupby(ordered.who).cummax()
            clashes |= (ordered.state != state) & (
                ordered.start < ends.groupby(ordered.who).ffill()
            )
        odd["both ON and OFF at once"] = clashes.sort_index()
    return [
        f"check line {', '.join(map(str, wrong.index[wrong][:10]))}: {what}"
        for what, wrong in odd.items()
        if wrong.any()
    ]


def read_states(table: Table, zones: pd.Series) -> pd.DataFrame:
    return _periods(_dated(table), zones).assign(state=table.choice("state", [ON, OFF]))


def read_doses(table: Table, zones: pd.Series) -> pd.DataFrame:
    amount = table.text("dose_mg").str.replace(r"(?i)\s*mg$", "", regex=True)
    bare = replace(table, rows=table.rows.assign(dose_mg=amount))
    return pd.DataFrame(
        {
            "time": _dated(table).times("time", zones),
            "drug": table.name("drug", prose=True),
            "dose_mg": bare.number("dose_mg", 0, 100_000),
        }
    )


def read_excluded(table: Table, zones: pd.Series) -> pd.DataFrame:
    periods = _periods(table.whole_days(), zones)
    table.refuse(periods.end == periods.start, "end", "is the same as its start")
    return periods.assign(reason=table.name("reason", 200, required=True, prose=True))


def _dated(table: Table) -> Table:
    """Give times of day the date in their row. An end before its start is on the next day."""
    day = table.text("date").str.replace(r"[T ]\d\d?:.*", "", regex=True)
    bare = {
        name: (day != "") & table.text(name).str.match(r"\d\d?:\d\d")
        for name in ("time", "start", "end")
    }
    cells = {name: table.text(name).mask(bare[name], day + " " + table.text(name)) for name in bare}
    table = replace(table, rows=table.rows.assign(**cells))
    if bare["end"].any():
        start, end = (table.times(name, ZoneInfo("UTC")) for name in ("start", "end"))
        next_day = (end + pd.Timedelta(days=1)).dt.strftime("%Y-%m-%d %H:%M:%S")
        ends = cells["end"].mask(bare["end"] & (end < start), next_day)
        table = replace(table, rows=table.rows.assign(end=ends))
    return table


def _periods(table: Table, zones: pd.Series) -> pd.DataFrame:
    periods = table.periods(zones)
    table.refuse(periods.end - periods.start > _LONGEST_PERIOD, "end", "is over a year later")
    return periods
