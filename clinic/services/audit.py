"""Noting in the audit trail what changes no row, and reading the trail."""

from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from clinic import access, acting
from clinic.database import write_without_waiting
from clinic.models import AuditEntry, Participant, Study, User


def note(
    user: User | None,
    study: Study | None,
    action: AuditEntry.Action,
    participant: Participant | None = None,
    subject: str = "",
    **details: Any,
) -> AuditEntry:
    """Add an entry, by default as the request's user. `details` are any of its other fields."""
    entry = _entry(user, study, action, participant, subject=subject, **details)
    entry.save()
    return entry


def note_each(
    user: User | None,
    study: Study,
    action: AuditEntry.Action,
    participants: Iterable[Participant],
    subject: str = "",
    **details: Any,
) -> None:
    """Add an entry for each of the people in an export or a list."""
    AuditEntry.objects.bulk_create(
        _entry(user, study, action, one, subject=subject, **details) for one in participants
    )


def note_account(changed: User, **new: object) -> None:
    """For a change to an account that is kept outside its own row."""
    action, kind = AuditEntry.Action.CHANGED, User._meta.verbose_name
    note(None, None, action, subject=changed.username, kind=kind, row=changed.pk, new=new)


def note_viewing(user: User, participant: Participant, subject: str) -> None:
    entry = _entry(user, participant.study, AuditEntry.Action.VIEWED, participant, subject=subject)
    write_without_waiting(entry.save)


def entries_for(user: User | AnonymousUser) -> QuerySet[AuditEntry]:
    """Return the entries that a user may read. Those of accounts belong to no study."""
    theirs = Q(study__in=access.studies_where(user, "audit"))
    return AuditEntry.objects.filter(theirs | Q(study=None) if user.is_superuser else theirs)


def erased_codes(study: Study) -> list[str]:
    """They are never used again, so that no old file or folder brings their person back."""
    erasures = AuditEntry.objects.filter(study=study, action=AuditEntry.Action.ERASED)
    return list(erasures.values_list("participant_code", flat=True))


def _entry(
    user: User | None,
    study: Study | None,
    action: AuditEntry.Action,
    participant: Participant | None,
    **details: Any,
) -> AuditEntry:
    return AuditEntry(
        **acting.actor(user),
        study=study,
        action=action,
        participant=participant,
        participant_code=participant.code if participant else "",
        **details,
    )
