"""Naming the periods in which a trial measures its endpoints."""

from django.db import transaction

from clinic.models import AnalysisPeriod
from clinic.pipeline import marking
from localisation.errors import InputError
from localisation.home import find_name
from medstate.comparison import MIN_DAYS

EARLIEST_DAY, LATEST_DAY = -365, 3650


@transaction.atomic
def save(period: AnalysisPeriod) -> None:
    study = period.study
    marking.hurry(study)  # which also keeps other edits of its periods waiting
    others = study.periods.exclude(pk=period.pk)
    days = period.last_day - period.first_day + 1
    hours = study.rules.window_hours * study.rules.windows_per_day
    if taken := find_name(period.name, others.values_list("name", flat=True)):
        raise InputError(f"There is a period {taken} already.")
    if period.first_day < EARLIEST_DAY or period.last_day > LATEST_DAY:
        raise InputError(f"A period lies within days {EARLIEST_DAY} to {LATEST_DAY}.")
    if days < MIN_DAYS:
        raise InputError(f"A period lasts at least {MIN_DAYS} days, from its first to its last.")
    if not MIN_DAYS <= period.min_valid_days <= days:
        raise InputError(f"The valid days needed must be from {MIN_DAYS} to the period's {days}.")
    if not 1 <= period.min_usable_h <= hours:
        raise InputError(f"The usable hours must be from 1 to the {hours} of a day's windows.")
    if other := others.filter(
        first_day__lte=period.last_day, last_day__gte=period.first_day
    ).first():
        raise InputError(f"It overlaps {other}, days {other.first_day} to {other.last_day}.")
    period.save()


@transaction.atomic
def remove(period: AnalysisPeriod) -> None:
    marking.hurry(period.study)
    period.delete()
