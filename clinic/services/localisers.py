"""A set-up's localiser changes only when someone asks for it, or its recordings are withdrawn."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from clinic import storage
from clinic.models import Localiser, Setup, Upload, User
from clinic.pipeline import marking
from clinic.pipeline.training import Training
from clinic.services import revisions
from localisation.errors import InputError
from localisation.verdict import Grade


def retrain(setup: Setup) -> Localiser:
    """Learn a set-up from its present labels, or raise CannotLearn. Its days become out of date."""
    training = Training(setup)
    trained = training.train()
    with transaction.atomic():
        marking.mark_localisers(setup.home)
        return training.store(trained, accepted=True)


@transaction.atomic
def accept(candidate: Localiser, user: User, because: str) -> None:
    home = candidate.setup.home
    marking.mark_localisers(home)
    waiting = Localiser.objects.filter(pk=candidate.pk, accepted_at=None, withdrawn="")
    if not Training(candidate.setup).made(candidate) or not waiting.update(
        accepted_at=timezone.now(), accepted_by=user, accepted_because=because
    ):
        raise InputError("Its labels or recordings have changed since this report was made.")
    marking.mark_days_of_home(home)
    marking.hurry(home.study)


def grade(localiser: Localiser, report: dict[str, Any]) -> None:
    """One that is in use may prove poor, and then each row of its days changes to say so."""
    was_poor, localiser.report = localiser.grade == Grade.POOR, report
    localiser.grade = verdict.grade if (verdict := localiser.verdict()) else None
    localiser.save(update_fields=["report", "grade"])
    if was_poor != (localiser.grade == Grade.POOR) and localiser.accepted_at:
        marking.mark_study(localiser.setup.home.study)  # first, as all who take revisions do
        for day in localiser.days.select_related("participant__study").defer("inputs"):
            revisions.note_day(day.participant, day.date)


def destroy(localisers: QuerySet[Localiser]) -> None:
    """Their files go too: with no row to name its teachers, an erasure would not find one."""
    checksums = set(localisers.values_list("checksum", flat=True))
    localisers.delete()

    def remove_files() -> None:
        for checksum in checksums:
            if not Localiser.objects.filter(checksum=checksum).exists():
                storage.remove(checksum)

    transaction.on_commit(remove_files)


@contextmanager
def following(upload: Upload, reason: str) -> Iterator[None]:
    """Withdraw each localiser whose labels lose, in this block, signals that it learnt from."""
    standing = Localiser.objects.filter(setup__home__study=upload.study_id, withdrawn="")
    pieces = set(upload.segments.values_list("checksum", flat=True))
    learnt = {
        one: own
        for one in standing.select_related("setup__home").defer("report")
        if (own := pieces & Training.pieces_in(one.inputs))
    }

    def labelled(localiser: Localiser) -> set[str]:
        return Training.pieces_in(Training(localiser.setup).inputs)

    if upload.state != Upload.State.RETRACTED:  # labels that went earlier are no reason
        learnt = {one: own & labelled(one) for one, own in learnt.items()}
    yield
    for localiser, own in learnt.items():
        if own - labelled(localiser):
            home = localiser.setup.home
            standing.filter(pk=localiser.pk).update(withdrawn=reason)
            marking.mark_candidates(home)
            marking.mark_localisers(home)
            marking.mark_days_of_home(home)
            marking.hurry(home.study)
