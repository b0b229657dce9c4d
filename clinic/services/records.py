"""Entering, correcting and removing what is written down about a participant."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pandas as pd
from django.db import transaction
from django.db.models import QuerySet

from clinic import queries
from clinic.models import Correction, Dose, ExcludedPeriod, Participant, Record, RecordedState, User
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


@dataclass(frozen=True)
class Merge:
    new: list[Any]
    known: list[int]  # the stored rows that the table has too
    unlisted: int  # its people's stored rows that it does not have
    corrected: int

    @property
    def corrected_note(self) -> str:
        return f"{self.corrected} rows were corrected or removed on the site, and stay so"


def merge(model: type[RecordedState | Dose | ExcludedPeriod], table: pd.DataFrame) -> Merge:
    """Add the rows of a table that are not stored yet. Its column participant holds models."""
    people = set(table.participant)
    table = table.assign(participant_id=[one.pk for one in table.participant])
    table = table.drop(columns="participant")
    listed = {tuple(row.values()): row for row in queries.records(table)}
    theirs = model.objects.filter(participant__in=people).values_list(*table.columns, "pk")
    stored = {row[:-1]: row[-1] for row in theirs}
    absent: list[Any] = [model(**row) for key, row in listed.items() if key not in stored]
    undone = {person.pk: corrected(person) for person in people}
    new = [row for row in absent if not is_corrected(row, undone[row.participant_id])]
    known = [pk for key, pk in stored.items() if key in listed]
    model.objects.bulk_create(new, batch_size=1000)
    return Merge(new, known, len(stored) - len(known), len(absent) - len(new))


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
