"""Noting who took whose data."""

from collections.abc import Iterable

from clinic.models import AuditEntry, Participant, Study, User
from clinic.services import audit


def note_export(user: User | None, study: Study, people: Iterable[Participant], what: str) -> None:
    audit.note_each(user, study, AuditEntry.Action.EXPORTED, people, what)
