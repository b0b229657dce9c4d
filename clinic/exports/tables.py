"""The tables of an export: each column defined once, and where the rows come from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import pandas as pd

from clinic import queries
from clinic.models import Analysis, Participant, Study, Visit


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # string, datetime, integer, number or boolean
    meaning: str
    unit: str | None = None
    decimals: int | None = None


@dataclass(frozen=True)
class Table:
    name: str
    row: str  # what one row stands for
    columns: tuple[Column, ...]
    parts: Callable[[Study], Iterator[pd.DataFrame]]  # in order, with times in the home's zone


def _each_person(
    study: Study, rows_of: Callable[[Participant], pd.DataFrame]
) -> Iterator[pd.DataFrame]:
    for person in sorted(study.participants.select_related("home"), key=lambda one: one.code):
        rows = rows_of(person)
        local = {c: rows[c].dt.tz_convert(person.home.zone) for c in ("start", "end") if c in rows}
        yield rows.assign(participant=person.code, **local)


def _visits(person: Participant) -> pd.DataFrame:
    """Join the stays that were stored in parts, one for each day."""
    stored = Visit.objects.filter(day__participant=person)
    parts = queries.frame(stored, "start", "end", "room", "confidence")
    length = (parts.end - parts.start).dt.total_seconds()
    stay = ((parts.start != parts.end.shift()) | (parts.room != parts.room.shift())).cumsum()
    stays = parts.groupby(stay).agg({"start": "first", "end": "last", "room": "first"})
    confidence = (parts.confidence * length).groupby(stay).sum() / length.groupby(stay).sum()
    return stays.assign(confidence=confidence)


def _window_pairs(study: Study) -> Iterator[pd.DataFrame]:
    pairs = cache(queries.reported_pairs)
    return _each_person(study, lambda person: queries.window_pairs_of(person, pairs))


def _wilcoxon(study: Study) -> Iterator[pd.DataFrame]:
    for tests in Analysis.objects.filter(study=study).values_list("wilcoxon", flat=True):
        if tests:
            yield pd.DataFrame(tests)


_PARTICIPANT = Column("participant", "string", "The participant's code.")
_WINDOW_START = Column("start", "datetime", "When the window starts.")
SIMULATED = Column("simulated", "boolean", "Whether the study's people are simulated.")

TABLES = (
    Table(
        "visits",
        "A stay in a room or hub, at any hour.",
        (
            _PARTICIPANT,
            Column("start", "datetime", "When the stay starts."),
            Column("end", "datetime", "When it ends."),
            Column("room", "string", "The room that the localiser inferred."),
            Column("confidence", "number", "How sure the localiser is, from 0 to 1.", decimals=2),
            SIMULATED,
        ),
        lambda study: _each_person(study, _visits),
    ),
    Table(
        "transitions",
        "Unbroken time in hubs between two different rooms, in usable windows or not.",
        (
            _PARTICIPANT,
            Column("start", "datetime", "When the person entered the hub."),
            Column("origin", "string", "The room that they left."),
            Column("destination", "string", "The room that they reached."),
            Column("duration_s", "number", "Their time in hubs.", "s", 3),
            Column("confidence", "number", "How sure the localiser is, from 0 to 1.", decimals=2),
            SIMULATED,
        ),
        lambda study: _each_person(study, queries.transitions_of),
    ),
    Table(
        "windows",
        "A window of a day that has a recording, usable or not.",
        (
            _PARTICIPANT,
            _WINDOW_START,
            Column("end", "datetime", "When it ends."),
            Column("recorded_state", "string", "ON, OFF or mixed, as recorded; empty if unknown."),
            Column("off_probability", "number", "The estimated probability of OFF.", decimals=3),
            Column("unusable_reason", "string", "Why the window is unusable; empty if usable."),
            Column("no_probability_reason", "string", "Why a usable window has no probability."),
            Column("observed_s", "number", "The time in which a worn band was heard.", "s", 1),
            SIMULATED,
        ),
        lambda study: _each_person(study, queries.windows_of),
    ),
    Table(
        "window_pairs",
        "A usable window and a pair of rooms.",
        (
            _PARTICIPANT,
            _WINDOW_START,
            Column("pair", "string", "The two rooms, in alphabetical order."),
            Column("count", "integer", "Transitions between them, in either direction."),
            Column("mean_duration_s", "number", "Their mean duration; empty if none.", "s", 3),
            SIMULATED,
        ),
        _window_pairs,
    ),
    Table(
        "wilcoxon",
        "A signed-rank test of each person's mean OFF minus mean ON duration, by recorded state.",
        (
            Column("pair", "string", "A pair of rooms, or all, which pools log ratios."),
            Column("n", "integer", "People with both states and a difference that is not zero."),
            Column("w", "number", "The sum of the positive ranks."),
            Column("z", "number", "W standardised, with no continuity correction.", decimals=3),
            Column("p", "number", "Exact, one-sided (OFF is slower), and not adjusted."),
            SIMULATED,
        ),
        _wilcoxon,
    ),
    Table(
        "alerts",
        "An alert. This version has no alert rules, so no rows does not mean that all is well.",
        (
            _PARTICIPANT,
            Column("raised", "datetime", "The time of the alert's evidence."),
            Column("kind", "string", "What the alert is about."),
            Column("status", "string", "What staff have done about it."),
            SIMULATED,
        ),
        lambda study: iter(()),
    ),
)
