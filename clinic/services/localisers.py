"""A set-up's localiser changes only when someone asks for it, or its recordings are withdrawn."""

from django.db import transaction
from django.utils import timezone

from clinic.models import Localiser, Setup, Upload, User
from clinic.pipeline import marking
from clinic.pipeline.training import Training
from localisation.errors import InputError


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


def withdraw_untaught(upload: Upload, reason: str) -> None:
    """Withdraw each localiser that learnt from signals of an upload which it should not have."""
    pieces = set(upload.segments.values_list("checksum", flat=True))
    standing = Localiser.objects.filter(setup__home__study=upload.study_id, withdrawn="")
    for localiser in standing.select_related("setup__home").defer("report"):
        learnt = pieces & Training.pieces_in(localiser.inputs)
        if learnt and learnt - Training.pieces_in(Training(localiser.setup).inputs()):
            standing.filter(pk=localiser.pk).update(withdrawn=reason)
            marking.mark_candidates(localiser.setup.home)
            marking.mark_localisers(localiser.setup.home)
            marking.mark_days_of_home(localiser.setup.home)
