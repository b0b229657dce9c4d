"""A grid of participants by days, with the hours that were recorded on each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django.db.models import Max, Min, QuerySet
from django.urls import reverse
from django.utils import timezone

from clinic import queries
from clinic.models import ExcludedPeriod, Job, Participant, Segment, Study
from clinic.web.dates import today_of
from localisation.steps import merged, unix_ms
from medstate.rules import day_bounds

DAYS = 14
_HOUR_MS = 3_600_000

type _Spans = list[tuple[int, int]]


@dataclass(frozen=True)
class Cell:
    date: date
    style: str
    text: str
    has_data: bool = False


def last_date(study: Study) -> date:
    """Open on the latest recording, if that is so old that today's grid would be empty."""
    today = timezone.localdate()
    latest = study.jobs.filter(stage=Job.Stage.DAY).aggregate(last=Max("date"))["last"]
    return latest if latest and latest <= today - timedelta(DAYS) else today


def grid_of(
    people: Sequence[Participant], dates: Sequence[date]
) -> list[tuple[Participant, str, list[Cell]]]:
    start = datetime.combine(dates[0] - timedelta(1), time(), UTC)
    end = start + timedelta(len(dates) + 2)
    segments = Segment.objects.filter(participant__in=people).overlapping(start, end)
    heard, felt = (
        _by_person(segments.filter(**{kind: True}))
        for kind in ("has_strengths", "has_acceleration")
    )
    away = ExcludedPeriod.objects.filter(participant__in=people, start__lt=end, end__gt=start)
    excluded = _by_person(away)
    days = Job.objects.filter(participant__in=[one for one in people if not one.enrolled])
    first_days = dict(days.values_list("participant").annotate(first=Min("date")))
    rules = people[0].study.rules if people else None
    enough_h = rules.window_hours * rules.windows_per_day * 0.75 if rules else 0

    def cell(person: Participant, day: date) -> Cell:
        first, last = (round(1000 * t.timestamp()) for t in day_bounds(day, person.home.zone))
        heard_h, felt_h, excluded_h = (
            sum(max(0, min(b, last) - max(a, first)) for a, b in spans[person.pk]) / _HOUR_MS
            for spans in (heard, felt, excluded)
        )
        if heard_h:
            hours = f"{heard_h:.0f} h" if heard_h >= 1 else "<1 h"
            if felt_h < heard_h / 2:
                return Cell(day, "part", f"{hours}, signal only", True)
            return Cell(day, "whole" if heard_h >= enough_h else "part", hours, True)
        if felt_h:
            return Cell(day, "missing", "no signal", True)
        if excluded_h:
            return Cell(day, "not-due", "excluded")
        begun = person.enrolled or first_days.get(person.pk)
        due = begun and begun <= day <= min(person.last_day or day, today_of(person) - timedelta(1))
        return Cell(day, "missing", "missing") if due else Cell(day, "not-due", "")

    return [
        (person, reverse("days", args=[person.pk]), [cell(person, day) for day in dates])
        for person in people
    ]


def _by_person(rows: QuerySet[Any]) -> dict[int, _Spans]:
    table, spans = queries.frame(rows, "participant", "start", "end"), defaultdict(list)
    for pk, start, end in zip(
        table.participant, unix_ms(table.start).tolist(), unix_ms(table.end).tolist(), strict=True
    ):
        spans[pk].append((start, end))
    return defaultdict(list, {pk: merged(own) for pk, own in spans.items()})
