"""A study's endpoints, worked out when they are asked for, from each person's stored course."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, cast

from django.core.cache.backends.locmem import LocMemCache

from clinic import queries
from clinic.models import Participant, Study
from clinic.pipeline.histories import people_of
from clinic.storage import checksum_of
from medstate.course import Course
from medstate.endpoints import Endpoint, Period, Subject, endpoints_of
from medstate.reliability import reliability_of

# A snapshot asks for each person's nine times. The key is a checksum of all that goes in, so an
# entry cannot be stale.
_worked_out = LocMemCache("endpoints", {"TIMEOUT": 3600, "OPTIONS": {"MAX_ENTRIES": 5000}})


def periods_of(study: Study) -> list[Period]:
    return [period.describe() for period in study.periods.all()]


def endpoints_for(person: Participant, periods: Sequence[Period]) -> list[Endpoint]:
    if not periods:
        return []
    files, dates = queries.course_files(person), (person.enrolled, person.ended, person.withdrawn)

    def work_out() -> list[Endpoint]:
        return endpoints_of(
            Subject(Course.from_parquet(*files) if files else None, *dates), periods
        )

    inputs = b"".join([*files, repr((dates, list(periods))).encode()])
    return cast(list[Endpoint], _worked_out.get_or_set(checksum_of(inputs), work_out))


def reliabilities(study: Study) -> Iterator[dict[str, Any]]:
    """Groups are kept apart, or the difference between them would pass for reliability."""
    alike, periods = defaultdict(list), periods_of(study)
    for person in sorted(people_of(study), key=lambda one: not one.has_parkinsons):
        for one in endpoints_for(person, periods):
            alike[person.group, one.period.name, one.measure].append(one)
    for (group, period, measure), endpoints in alike.items():
        found = asdict(reliability_of(endpoints))
        yield {"group": group, "period": period, "measure": measure} | found
