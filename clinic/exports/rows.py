"""Where the rows of an export's tables come from."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cache
from itertools import batched
from typing import Any

import pandas as pd
from django.db.models import Exists, OuterRef, QuerySet
from django.forms import model_to_dict

from clinic import queries
from clinic.exports.schema import Parts
from clinic.models import (
    Alert,
    Analysis,
    Participant,
    ParticipantFinding,
    Study,
    Visit,
    Window,
)
from medstate.rules import day_bounds
from medstate.windows import summarise_pairs

type RowsOf = Callable[[Participant], pd.DataFrame | Iterator[pd.DataFrame]]

DAYS_AT_ONCE = 200
VISITS, WINDOWS = (one.objects.filter(day__participant=OuterRef("pk")) for one in (Visit, Window))


def each_person(rows_of: RowsOf, having: QuerySet[Any] | None = None) -> Parts:
    """An empty table costs as much to build as a small one, so `having` can name who has any."""

    def parts(study: Study, people: Sequence[Participant]) -> Iterator[pd.DataFrame]:
        if having is not None:
            some = set(study.participants.filter(Exists(having)).values_list("pk", flat=True))
            people = [one for one in people if one.pk in some]
        for person in people:
            found = rows_of(person)
            for rows in [found] if isinstance(found, pd.DataFrame) else found:
                times = [name for name, kind in rows.dtypes.items() if hasattr(kind, "tz")]
                local = {name: rows[name].dt.tz_convert(person.home.zone) for name in times}
                yield rows.assign(participant=person.code, **local)

    return parts


def with_poor_days(rows_of: Callable[[Participant], pd.DataFrame]) -> RowsOf:
    def marked(person: Participant) -> pd.DataFrame:
        rows = rows_of(person)
        return rows.assign(poor_localiser=rows.date.isin(queries.poor_dates(person)))

    return marked


def participant(person: Participant) -> pd.DataFrame:
    partner = person.partner.code if person.partner else ""
    others = {"home": person.home.name, "timezone": person.home.timezone, "partner": partner}
    return pd.DataFrame([model_to_dict(person) | others])


def records(model: type[Any]) -> Parts:
    """Give the facts of one kind of `Record`."""

    def rows_of(person: Participant) -> pd.DataFrame:
        stored = model.objects.filter(participant=person)
        return queries.frame(stored, *model.FACTS).sort_values(list(model.FACTS))

    return each_person(rows_of, model.objects.filter(participant=OuterRef("pk")))


def _spans(person: Participant) -> Iterator[tuple[date, date]]:
    """Cut someone's days into spans, so that memory does not follow the years."""
    dates = person.days.order_by("date").values_list("date", flat=True)
    return ((some[0], some[-1]) for some in batched(dates, DAYS_AT_ONCE, strict=False))


def transitions(person: Participant) -> Iterator[pd.DataFrame]:
    return (queries.transitions_of(person, day__date__range=span) for span in _spans(person))


def visits(person: Participant) -> Iterator[pd.DataFrame]:
    """Join the stays that were stored in parts, one for each day."""
    unfinished: list[pd.DataFrame] = []
    for span in _spans(person):
        stored = Visit.objects.filter(day__participant=person, day__date__range=span)
        if len(found := queries.frame(stored, "start", "end", "room", "confidence")):
            parts = pd.concat([*unfinished, found])
            stay = (
                (parts.start != parts.end.shift()) | (parts.room != parts.room.shift())
            ).cumsum()
            parts, last = parts.assign(stay=stay), stay == stay.iloc[-1]
            unfinished = [parts[last]]
            yield _joined(parts[~last])
    yield from map(_joined, unfinished)


def _joined(parts: pd.DataFrame) -> pd.DataFrame:
    length = (parts.end - parts.start).dt.total_seconds()
    sums = pd.DataFrame({"length": length, "total": parts.confidence * length})
    sums = sums.groupby(parts.stay).sum()
    stays = parts.groupby("stay").agg({"start": "first", "end": "last", "room": "first"})
    return stays.assign(confidence=sums.total / sums.length)


def day_sources(person: Participant) -> pd.DataFrame:
    uploads = defaultdict(set)
    for piece, upload in person.segments.values_list("checksum", "upload__checksum"):
        uploads[piece].add(upload)
    days = person.days.order_by("date").values_list("date", "inputs", "localiser__checksum")
    return pd.DataFrame(
        {"date": day, "upload_sha256": upload, "localiser_sha256": localiser}
        for day, inputs, localiser in days
        # A piece that has since been retracted leaves its day with an empty source.
        for upload in sorted(
            {u for _, piece, *_ in inputs["signals"] for u in uploads[piece] or [""]}
        )
    )


def window_pairs(study: Study, people: Sequence[Participant]) -> Iterator[pd.DataFrame]:
    pairs = cache(queries.reported_pairs)

    def rows_of(person: Participant) -> Iterator[pd.DataFrame]:
        setups = person.home.setups.in_bulk()
        for span in _spans(person):
            windows = queries.windows_of(person, brief=True, day__date__range=span)
            for setup, theirs in windows.groupby("setup", sort=False):
                walks = queries.transitions_of(person, day__date__range=span, day__setup=setup)
                yield summarise_pairs(theirs, walks, pairs(setups[setup]))

    return each_person(rows_of, WINDOWS)(study, people)


def unpacked(column: str, key: str, *, usable_only: bool = False) -> Parts:
    """Give a row to each entry of a column of windows that holds mappings."""

    def rows_of(person: Participant) -> pd.DataFrame:
        windows = (
            queries.windows_of(person)  # which knows of drift, and is slower
            if usable_only
            else queries.frame(Window.objects.filter(day__participant=person), "start", column)
        )
        return pd.DataFrame(
            {"start": start, key: name} | (value if isinstance(value, dict) else {column: value})
            for start, entries in zip(windows.start, windows[column], strict=True)
            for name, value in sorted(entries.items())
        )

    return each_person(rows_of, WINDOWS)


def patterns(person: Participant) -> pd.DataFrame:
    found = ParticipantFinding.objects.filter(participant=person).first()
    control = found.control.code if found and found.control else ""
    return pd.DataFrame(found.patterns if found else []).assign(control=control)


def rank_sum(person: Participant) -> pd.DataFrame:
    tests = ParticipantFinding.objects.filter(participant=person).values_list("rank_sum", flat=True)
    return pd.DataFrame(filter(None, tests))


def wilcoxon(study: Study, people: Sequence[Participant]) -> Iterator[pd.DataFrame]:
    return map(
        pd.DataFrame, Analysis.objects.filter(study=study).values_list("wilcoxon", flat=True)
    )


def alerts(person: Participant) -> pd.DataFrame:
    in_order = sorted(person.alerts.all(), key=lambda one: (one.raised, one.kind, one.pk))
    return pd.DataFrame(map(alert, in_order))


def alert(one: Alert) -> dict[str, Any]:
    return {
        "raised": day_bounds(one.raised, one.participant.home.zone)[1],
        "kind": one.kind,
        "status": one.status,
        "audience": "clinical" if one.is_clinical else "technical",
        "severity": one.severity,
        "first_date": one.first,
        "last_date": one.last,
        "evidence": one.evidence,
    }
