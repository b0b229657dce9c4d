"""A study's endpoints, worked out when they are asked for, from each person's stored course."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from clinic import queries
from clinic.models import Participant, Study
from medstate.endpoints import Endpoint, Period, Subject, endpoints_of
from medstate.reliability import reliability_of


def periods_of(study: Study) -> list[Period]:
    return [period.describe() for period in study.periods.all()]


def endpoints_for(person: Participant, periods: Sequence[Period]) -> list[Endpoint]:
    course = queries.course_of(person) if periods and person.enrolled else None
    return endpoints_of(Subject(course, person.enrolled, person.ended, person.withdrawn), periods)


def reliabilities(people: Mapping[Participant, Iterable[Endpoint]]) -> Iterator[dict[str, Any]]:
    """Groups are kept apart, or the difference between them would pass for reliability."""
    alike = defaultdict(list)
    for person in sorted(people, key=lambda one: not one.has_parkinsons):
        for one in people[person]:
            alike[person.group, one.period.name, one.measure].append(one)
    for (group, period, measure), endpoints in alike.items():
        found = asdict(reliability_of(endpoints))
        yield {"group": group, "period": period, "measure": measure} | found
