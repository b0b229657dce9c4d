"""All that is known of one participant: what the study's findings are made from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, time
from zoneinfo import ZoneInfo

import pandas as pd

from localisation.home import Home
from medstate.usability import Exclusion

MIN_LABELLED_CROSSINGS = 4
ROOM_USE_ONLY = "Room use is reported, but no slowdown or state"


def _no_rows(*times: str, other: str) -> pd.DataFrame:
    columns = {name: pd.Series(dtype="datetime64[ms, UTC]") for name in times}
    return pd.DataFrame(columns | {other: pd.Series(dtype=str)})


@dataclass(frozen=True)
class Spell:
    """The days that one localiser analysed. Durations are never compared across spells."""

    windows: pd.DataFrame  # those of `DayResult`, with a date; labels are unique in the study
    crossings: pd.DataFrame  # transitions and long crossings, in order
    pairs: list[str]  # only these enter the statistics
    untimed: str = ""  # from `why_untimed`


@dataclass(frozen=True)
class Treatment:
    """A change of treatment."""

    date: date
    usual_doses: Sequence[time] | None = None  # from that day on; None keeps the schedule


@dataclass(frozen=True)
class History:
    participant: str
    has_parkinsons: bool
    zone: ZoneInfo
    spells: Sequence[Spell]  # in order
    states: pd.DataFrame = field(default_factory=lambda: _no_rows("start", "end", other="state"))
    doses: pd.DataFrame = field(default_factory=lambda: _no_rows("time", other="drug"))
    usual_doses: Sequence[time] = ()  # of levodopa, by the home's clock
    excluded: Sequence[Exclusion] = ()
    control: str = ""  # a participant without Parkinson's in the same home
    expected: tuple[date, date] | None = None  # the first and last days whose data is due
    changes: Sequence[Treatment] = ()  # in order
    renewals: Sequence[date] = ()  # on which a new baseline starts, in order

    def usual_doses_on(self, day: date) -> Sequence[time]:
        changed = (one.usual_doses for one in reversed(self.changes) if one.date <= day)
        return next((times for times in changed if times is not None), self.usual_doses)


def why_untimed(home: Home, labelled_crossings: int | None) -> str:
    """Return why a home's walks cannot be timed, or "" if they can or it has no localiser."""
    if not home.hubs:
        return "The home has no hall or stairs in which to time a walk"
    if labelled_crossings is not None and labelled_crossings < MIN_LABELLED_CROSSINGS:
        return (
            f"Timing walks takes {MIN_LABELLED_CROSSINGS} labelled crossings from room to room, "
            f"and the home has {labelled_crossings}"
        )
    return ""
