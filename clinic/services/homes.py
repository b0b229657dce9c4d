"""Changes to homes, their residents, and who wears what."""

from typing import Any

from django.db import transaction
from django.db.models import Q

from clinic.models import Assignment, Home, Participant, Segment, Setup, Upload, Walk
from clinic.pipeline import marking
from localisation.errors import InputError
from localisation.home import fold

_OF_THE_HOME = ("name", "timezone")


@transaction.atomic
def save_setup(setup: Setup, values: dict[str, Any]) -> None:
    home = setup.home
    for name, value in values.items():
        setattr(home if name in _OF_THE_HOME else setup, name, value)
    home.save()
    setup.home = home  # which now has a key
    setup.save()
    _mark(setup)


@transaction.atomic
def remove_setup(setup: Setup) -> None:
    """Take back a change that was entered by mistake. Its days go to the set-up before it."""
    if not setup.is_a_change or setup.localisers.exclude(accepted_at=None).exists():
        raise InputError("Only a change that has never had a localiser can be removed.")
    setup.days.all().delete()
    setup.delete()
    _mark(setup)


@transaction.atomic
def save_participant(person: Participant) -> None:
    person.save()
    marking.hurry(person.study)


@transaction.atomic
def remove_participant(person: Participant) -> None:
    """Take back an enrolment, as in the wrong home."""
    kinds = ("segments", "states", "doses", "excluded", "changes", "corrections")
    labelled = person.home.label_sets.filter(participant=person).exists()
    if labelled or any(getattr(person, kind).exists() for kind in kinds):
        raise InputError(f"{person} has recordings, labels or records, so cannot be removed.")
    for upload in person.study.uploads.only("owners"):
        if any(owner.get("participant") == person.pk for owner in upload.owners.values()):
            raise InputError(f"{person} is named as the owner of {upload}, so cannot be removed.")
    if held := person.snapshots.filter(voided_at=None).first():
        raise InputError(f"{person} is in the snapshot {held}, so can only be withdrawn or erased.")
    person.delete()
    marking.hurry(person.study)


@transaction.atomic
def remove_home(home: Home) -> None:
    if home.participants.exists() or home.walks.exists() or Upload.objects.filter(home=home):
        raise InputError("Only a home with no participants, walks or uploads can be removed.")
    home.delete()


@transaction.atomic
def save_assignment(assignment: Assignment) -> None:
    before = Assignment.objects.filter(pk=assignment.pk).first()
    assignment.save()
    for one in filter(None, (before, assignment)):
        _mark_uploads(one)


@transaction.atomic
def remove_assignment(assignment: Assignment) -> None:
    assignment.delete()
    _mark_uploads(assignment)


def _mark(setup: Setup) -> None:
    home = setup.home
    for walk in home.walks.filter(state=Walk.State.FINISHED):
        marking.mark_walk(walk)
    marking.mark_candidates(home, only_assessed=not home.walks.exists())
    marking.mark_localisers(home)
    marking.mark_days_of_home(home)
    marking.hurry(home.study)


def _mark_uploads(assignment: Assignment) -> None:
    """Mark those that it may give to its participant, or take from them."""
    person = assignment.participant
    theirs = Segment.objects.filter(Q(participant=None) | Q(participant=person))
    rows = theirs.overlapping(*assignment.period).filter(upload__study=person.study_id)
    named = rows.values_list("upload", "wearable").distinct()
    uploads = {pk for pk, name in named if fold(name) == fold(assignment.wearable)}
    for upload in Upload.objects.filter(pk__in=uploads, state=Upload.State.STORED):
        if any("participant" not in owner for owner in upload.owners.values()):
            marking.mark_wearers(upload)
