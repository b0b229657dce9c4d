"""A study's endpoints. They are stored with its findings, beside the dates that they assume."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from datetime import date
from typing import Any

from clinic import queries
from clinic.models import Participant, ParticipantFinding, Study
from clinic.pipeline.histories import people_of
from medstate.course import Course
from medstate.endpoints import Endpoint, Period, Subject, endpoints_of
from medstate.reliability import reliability_of


def periods_of(study: Study) -> list[Period]:
    return [period.describe() for period in study.periods.all()]


def to_store(
    person: Participant, course: Course | None, periods: list[Period], *, is_waiting: bool = False
) -> dict[str, Any]:
    found = endpoints_of(Subject(course, *_dates(person), is_waiting), periods)
    return {"assumes": _assumed(person, periods), "found": [one.to_json() for one in found]}


def endpoints_for(study: Study, people: Sequence[Participant]) -> Iterator[list[Endpoint]]:
    """Yield each person's. After an edit of a period or a date, they are worked out afresh."""
    periods = periods_of(study)
    findings = ParticipantFinding.objects.filter(participant__in=people)
    stored = dict(findings.values_list("participant", "endpoints"))
    for person in people:
        theirs = stored.get(person.pk, {})
        if theirs.get("assumes") != _assumed(person, periods):
            course = queries.course_of(person) if periods else None
            is_waiting = person.pk not in stored and person.days.exists()  # as after an erasure
            theirs = to_store(person, course, periods, is_waiting=is_waiting)
        yield [Endpoint.from_json(one) for one in theirs["found"]]


def reliabilities(study: Study) -> Iterator[dict[str, Any]]:
    """Groups are kept apart, or the difference between them would pass for reliability."""
    alike = defaultdict(list)
    people = sorted(people_of(study), key=lambda one: not one.has_parkinsons)
    for person, theirs in zip(people, endpoints_for(study, people), strict=True):
        for one in theirs:
            alike[person.group, one.period.name, one.measure].append(one)
    for (group, period, measure), endpoints in alike.items():
        found = asdict(reliability_of(endpoints))
        yield {"group": group, "period": period, "measure": measure} | found


def _dates(person: Participant) -> tuple[date | None, date | None, date | None]:
    return person.enrolled, person.ended, person.withdrawn


def _assumed(person: Participant, periods: list[Period]) -> list[object]:
    return [*map(str, _dates(person)), *map(vars, periods)]
