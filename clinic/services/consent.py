"""Withdrawing a participant, and erasing them."""

from datetime import date, timedelta
from functools import partial

from django.db import transaction
from django.db.models import Q, QuerySet

from clinic import storage
from clinic.models import Analysis, AuditEntry, Day, Localiser, Participant, Sheet, Upload, User
from clinic.models.audited import unaudited
from clinic.pipeline import marking
from clinic.services import alerts, audit, cutting, snapshots
from localisation.errors import InputError

_SHEET_DESTROYED = "Someone in it was erased, so the file as it came was destroyed"


@transaction.atomic
def withdraw(person: Participant, first_day_without: date | None) -> None:
    """No day from then on is analysed. None takes back a withdrawal that was a mistake."""
    earliest = min(filter(None, [person.withdrawn, first_day_without]), default=None)
    person.withdrawn = first_day_without
    person.save(update_fields=["withdrawn"])
    if earliest:  # the day before reads a margin of it
        marking.reopen(person.jobs.filter(date__gte=earliest - timedelta(1)))
    marking.hurry(person.study)


def localisers_taught_by(person: Participant) -> list[Localiser]:
    codes = _codes_of(person)
    localisers = Localiser.objects.filter(setup__home=person.home).defer("report")
    return [
        one
        for one in localisers
        if any(labels["participant"] in codes for labels in one.inputs["labels"])
    ]


@transaction.atomic
def erase(person: Participant, user: User, reason: str) -> AuditEntry:
    """Destroy all that is stored of someone, but for their code in the audit trail."""
    study, home = person.study, person.home
    marking.hurry(study)  # first, which waits for any analysis that is being stored
    if not study.participants.select_for_update().filter(pk=person.pk, withdrawn__isnull=False):
        raise InputError(f"Withdraw {person} first.")
    voided = snapshots.erase(person)
    localisers = localisers_taught_by(person)
    Analysis.objects.filter(study=study).delete()  # it has their means, and learnt from them
    Day.objects.filter(localiser__in=localisers).delete()
    Localiser.objects.filter(pk__in=[one.pk for one in localisers]).delete()
    with unaudited():
        cut = cutting.cut_out(person, user)
        sheets = _remove_sheets(person)
        for code in _codes_of(person):
            alerts.forget_control(home, code)
        Participant.objects.filter(pk=person.pk).delete()

    files = cut.originals | cut.pieces | _unshared(localisers, sheets)
    entry = audit.note(
        user,
        study,
        AuditEntry.Action.ERASED,
        person,
        reason=reason,
        new={
            "uploads_removed": len(cut.uploads - cut.shared),
            "uploads_cut": sorted(cut.shared),
            "snapshots_voided": [one.name for one in voided],
            "files_destroyed": sorted(files),
        },
    )
    held = Q(participant=person.pk) | Q(kind=Upload._meta.verbose_name, row__in=cut.uploads)
    for model, rows in ((Sheet, sheets), (Localiser, localisers)):
        held |= Q(kind=model._meta.verbose_name, row__in=[one.pk for one in rows])
    _empty(AuditEntry.objects.filter(held, study=study), entry)

    marking.mark_candidates(home, only_assessed=True)
    marking.mark_localisers(home)
    marking.mark_days_of_home(home)
    for checksum in files:
        transaction.on_commit(partial(storage.remove, checksum))
    return entry


def _codes_of(person: Participant) -> set[str]:
    """Localisers and alerts name people by code, which may have been corrected since."""
    known = AuditEntry.objects.filter(participant=person).values_list("participant_code", flat=True)
    return {person.code, *known.distinct()}


def _remove_sheets(person: Participant) -> list[Sheet]:
    """Whom a sheet holds is known only once it is imported, so those that wait go too."""
    sheets = person.study.sheets
    theirs = Q(checksum__in=person.sheets.values("checksum"))
    held = list(sheets.filter(theirs | Q(state=Sheet.State.WAITING)))
    for sheet in held:
        row = sheets.filter(pk=sheet.pk)
        if sheet.people.exclude(pk=person.pk).exists():
            row.update(choices={}, notes=[_SHEET_DESTROYED])
        else:
            row.delete()
    return held


def _unshared(localisers: list[Localiser], sheets: list[Sheet]) -> set[str]:
    """Return their files, but for any that another row has as its own, as in another study."""
    files = {one.checksum for one in localisers} | {one.checksum for one in sheets}
    for rows in (Localiser.objects.all(), Sheet.objects.exclude(pk__in=[s.pk for s in sheets])):
        files -= set(rows.filter(checksum__in=files).values_list("checksum", flat=True))
    return files


def _empty(entries: QuerySet[AuditEntry], erasure: AuditEntry) -> None:
    """Who did what to which row, and when, stays. The database allows no other change."""
    earlier = entries.filter(pk__lt=erasure.pk, erasure=None)
    earlier.update(old=None, new=None, subject="", reason="", erasure=erasure.pk)
