"""Replaces a home's localisers, when someone asks for it."""

from django.db import transaction

from clinic.models import Localiser, Setup
from clinic.pipeline import marking
from clinic.pipeline.training import Training


def retrain(setup: Setup) -> Localiser:
    """Learn a set-up from its present labels, or raise CannotLearn. Its days become out of date."""
    training = Training(setup)
    trained = training.train()
    with transaction.atomic():
        marking.mark_localisers(setup.home)
        return training.accept(trained)
