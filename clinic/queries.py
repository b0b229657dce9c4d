"""Stored rows as the tables that the science takes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from clinic import storage
from clinic.models import (
    Day,
    Home,
    LongCrossing,
    Participant,
    Setup,
    StoredCourse,
    Study,
    Transition,
    Window,
)
from clinic.models.uploads import SegmentQuerySet
from localisation import catalogue
from localisation.localiser import Localiser
from localisation.recording import Recording
from localisation.steps import outside, step_at
from medstate.classifier import SCORES
from medstate.course import Course
from medstate.history import History, Treatment
from medstate.patterns import SLOWDOWN_COLUMNS
from medstate.recorded_states import recorded_state
from medstate.rules import day_bounds
from medstate.transitions import pair_name
from medstate.usability import DRIFT

type Signal = tuple[str, str, int, int]  # a wearable, a stored piece, and the steps wanted of it

_TIMES = ("start", "end", "time")
_AGAINST_BASELINE = ("walks", "over_cap", *SLOWDOWN_COLUMNS)
_MEASURED = ("duration_s", "observed_s", "usable_s", "longest_stay_s", "confidence")
_TYPES = dict.fromkeys([*_MEASURED, *SLOWDOWN_COLUMNS, *SCORES], "float64") | dict.fromkeys(
    ["walks", "over_cap", "night_toilet_visits"], "Int64"
)


def frame(rows: QuerySet[Any], *fields: str) -> pd.DataFrame:
    """Return fields as columns, indexed by primary key. `day__date` gives the column date."""
    columns = [field.rpartition("__")[2] for field in fields]
    # pandas parses a column of times many times faster than Django parses each of them.
    asked = [Cast(one, TextField()) if one in _TIMES else one for one in fields]
    found = list(rows.values_list("pk", *asked))
    pks, *values = (list(map(itemgetter(n), found)) for n in range(1 + len(fields)))
    table = {
        name: pd.to_datetime(column, format="ISO8601", utc=True, cache=False).as_unit("ms")
        if name in _TIMES
        else pd.Series(column, dtype=_TYPES.get(name)).array
        for name, column in zip(columns, values, strict=True)
    }
    return pd.DataFrame(table, pd.Index(np.array(pks, np.int64), name="pk"), copy=False)


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return rows of plain values, with None for what is missing: that alone is not itself."""
    rows = table.to_dict("records")
    return [
        {name: value if value == value else None for name, value in row.items()} for row in rows
    ]


def windows_of(participant: Participant, *, brief: bool = False, **filters: object) -> pd.DataFrame:
    """Return windows with their recorded state, findings and, unless `brief`, their quality."""
    windows = frame(
        Window.objects.filter(day__participant=participant, **filters),
        *("start", "end", "fault", "unusable_reason"),
        *(() if brief else ("observed_s", "worn_s", "gateways", "room_s")),
        *("day__date", "day__setup"),
        *(f"finding__{name}" for name in (*_AGAINST_BASELINE, *SCORES)),
        *("finding__drift", "finding__note", "finding__no_probability_reason"),
    )
    drift = windows.pop("drift").fillna("")
    unusable = windows.unusable_reason.mask(drift != "", drift)
    waiting = windows.no_probability_reason.isna() & (unusable == "")
    recorded = recorded_state(
        windows.start,
        windows.end,
        _states_around(participant, windows),
        unrecorded_is_on=participant.study.rules.unrecorded_is_on,
    )
    if not brief:
        rooms = zip(unusable, windows.room_s, strict=True)
        windows["room_s"] = [{} if why else seconds for why, seconds in rooms]
    return windows.assign(
        fault=windows.fault.mask(drift != "", DRIFT),
        unusable_reason=unusable,
        recorded_state=recorded,
        no_probability_reason=windows.no_probability_reason.mask(waiting, "Waiting to be analysed"),
    )


def _states_around(participant: Participant, windows: pd.DataFrame) -> pd.DataFrame:
    """Return the states that touch the windows, or else any one, to show that there is a diary."""
    states = participant.states.all()
    near = (
        states.filter(start__lt=windows.end.max(), end__gt=windows.start.min())
        if len(windows)
        else states.none()
    )
    found = frame(near, "start", "end", "state")
    return found if len(found) else frame(states[:1], "start", "end", "state")


def course_of(participant: Participant) -> Course | None:
    """Return None for someone who has no analysed day."""
    stored = StoredCourse.objects.filter(participant=participant)
    files = stored.values_list("windows", "days", "walks", "rooms").first()
    return Course.from_parquet(*files) if files else None


def treatment_of(participant: Participant, dates: tuple[date, date] | None = None) -> History:
    """Return a history that holds only the treatment, with the doses that bear on some dates."""
    zone, doses, changes = participant.home.zone, participant.doses.all(), participant.changes.all()
    if dates:
        start, end = day_bounds(dates[0] - timedelta(1), zone)[0], day_bounds(dates[1], zone)[1]
        doses = doses.filter(time__range=(start, end))

    def clock_times(text: str) -> list[time]:
        return [time.fromisoformat(at) for at in text.split()]

    return History(
        participant.code,
        participant.has_parkinsons,
        zone,
        spells=[],
        doses=frame(doses, "time", "drug"),
        usual_doses=clock_times(participant.usual_doses),
        changes=[Treatment(one.date, clock_times(one.usual_doses) or None) for one in changes],
        renewals=[one.date + timedelta(1) for one in changes if one.renews_baseline],
    )


def days_of(participant: Participant, **filters: object) -> pd.DataFrame:
    """Return each day's measures, in order. Drift leaves its room use unknown."""
    rows = participant.days.filter(**filters).order_by("date")
    days = frame(
        rows,
        *("date", "setup", "longest_stay_s", "night_toilet_visits"),
        *(f"finding__{name}" for name in ("usable_s", "in_baseline", *_AGAINST_BASELINE)),
        "finding__baseline_from",
    )
    drifted = days.index.isin(
        rows.filter(windows__finding__drift__gt="").values_list("pk", flat=True)
    )
    days.loc[drifted, ["longest_stay_s", "night_toilet_visits"]] = None
    return days.assign(in_baseline=days.in_baseline.eq(True))


def poor_dates(participant: Participant) -> set[date]:
    return set(participant.days.poorly_located().values_list("date", flat=True))


def poor_setups(participant: Participant, dates: tuple[date, date]) -> list[Setup]:
    days = participant.days.poorly_located().filter(date__range=dates)
    return list(Setup.objects.filter(pk__in=days.values("setup")).order_by("pk"))


def poor_homes(study: Study) -> QuerySet[Home]:
    setups = Day.objects.poorly_located().values("setup")
    return study.homes.filter(setups__in=setups).distinct().order_by("name")


def transitions_of(participant: Participant, **filters: object) -> pd.DataFrame:
    rows = Transition.objects.filter(day__participant=participant, **filters)
    return crossings(rows.order_by("day__date", "start"))  # an index gives the days in order


def crossings(rows: QuerySet[Any], *more: str) -> pd.DataFrame:
    return frame(rows, "start", "origin", "destination", "duration_s", "confidence", *more)


def states_of(participant: Participant) -> pd.DataFrame:
    return frame(participant.states.all(), "start", "end", "state")


def reported_pairs(setup: Setup) -> list[str]:
    """Return the pairs that the set-up names, or else all that anyone walked in it."""
    if setup.why_untimed(setup.localiser()):
        return []
    walked = (
        model.objects.filter(day__setup=setup).order_by().values_list("origin", "destination")
        for model in (Transition, LongCrossing)
    )
    pairs = setup.pairs or next(walked).union(*walked).order_by()
    return sorted({pair_name(*pair) for pair in pairs})


def signals_in(
    segments: SegmentQuerySet,
    start: datetime,
    end: datetime,
    hidden: Sequence[tuple[datetime, datetime]] = (),
) -> list[Signal]:
    """Return what was recorded in a period and outside the `hidden` ones, in a fixed order."""
    rows = segments.overlapping(start, end).values_list("wearable", "checksum", "start", "end")
    return sorted(
        {
            (wearable, checksum, step_at(first), step_at(last))
            for wearable, checksum, begins, ends in rows
            for first, last in outside(max(begins, start), min(ends, end), hidden)
        }
    )


def load_recordings(signals: Iterable[Signal]) -> Iterator[Recording]:
    """Open what `signals_in` lists. Lazily, so that they are freed once they are on a grid."""
    for (wearable, checksum), parts in groupby(signals, lambda signal: signal[:2]):
        piece = replace(Recording.from_bytes(storage.read(checksum)), wearable=wearable)
        cut = (piece.between(start, stop) for *_, start, stop in parts)
        yield from (one for one in cut if not one.is_empty)


@lru_cache(maxsize=8)
def load_localiser(checksum: str) -> Localiser:
    return catalogue.load(storage.read(checksum))
