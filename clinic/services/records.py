"""Entering, correcting and removing what is written down about a participant."""

import json
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from clinic.models import Correction, ExcludedPeriod, Participant, Record, User
from clinic.pipeline import marking

Facts = dict[str, object]


@transaction.atomic
def save(person: Participant, record: Record, user: User) -> None:
    stored = type(record)._default_manager.filter(pk=record.pk).first()
    before = stored.facts() if stored else None
    if before != record.facts():
        record.save()
        _note(person, record, user, before, record.facts())


@transaction.atomic
def remove(person: Participant, record: Record, user: User) -> None:
    record.delete()
    _note(person, record, user, record.facts(), None)


def corrections_of(person: Participant, record: type[Record]) -> QuerySet[Correction]:
    return person.corrections.filter(kind=record.__name__).order_by("-pk")


def corrected(person: Participant) -> set[str]:
    """Return the rows that staff have changed or removed, which an import must not bring back."""
    return {_key(facts) for facts in person.corrections.values_list("before", flat=True) if facts}


def is_corrected(record: Record, keys: set[str]) -> bool:
    return bool(keys) and _key(record.facts()) in keys


def _key(facts: Facts) -> str:
    # A whole number of milligrams may come back from the database as an int or as a float.
    plain = {name: float(one) if type(one) is int else one for name, one in facts.items()}
    return json.dumps(plain, sort_keys=True)


def _note(
    person: Participant, record: Record, user: User, before: Facts | None, after: Facts | None
) -> None:
    person.corrections.create(kind=type(record).__name__, before=before, after=after, user=user)
    if isinstance(record, ExcludedPeriod):
        for period in filter(None, (before, after)):
            start, end = (datetime.fromisoformat(str(period[edge])) for edge in ("start", "end"))
            marking.mark_recorded_days(person, start, end)
    marking.hurry(person.study)
