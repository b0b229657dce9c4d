"""A simulated study to look around in, and an account for each role."""

import secrets
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import transaction
from django.utils import timezone

from clinic.models import ROLES, Study, User
from clinic.services.importing import import_study
from localisation.errors import InputError
from medstate.simulation import demo, write_study


def import_demo() -> Study:
    """Simulate days that end yesterday, unless the demo is there with what was done in it."""
    if (study := Study.named(demo.NAME)) and study.simulated:
        return study
    yesterday = timezone.localdate() - timedelta(1)
    with TemporaryDirectory() as folder:
        write_study(Path(folder), demo.demo_cohort(yesterday))
        study = import_study(Path(folder)).study
    for person in study.participants.all():
        first = person.segments.earliest("start")
        person.assignments.create(wearable=first.wearable, wrist="left", start=first.start)
    study.participants.get(code=demo.STABLE).changes.create(
        date=yesterday - timedelta(6), note="Levodopa changed to a generic brand, at the same dose"
    )
    study.periods.create(name="Baseline", first_day=0, last_day=6)
    study.periods.create(name="Follow-up", first_day=demo.DAYS - 7, last_day=demo.DAYS - 1)
    return study


@transaction.atomic
def renew_accounts(study: Study) -> dict[str, str]:
    """Give an account for each role a fresh password, and return the passwords by username."""
    passwords = {}
    for role in ROLES:
        user, _ = User.objects.get_or_create(username=f"demo-{role.replace('_', '-')}")
        if user.is_staff or user.is_superuser or user.memberships.exclude(study=study).exists():
            raise InputError(f"{user} has access beyond the demo, so its password is not replaced")
        passwords[user.username] = secrets.token_urlsafe(12)
        user.set_password(passwords[user.username])
        user.save()
        study.members.update_or_create(user=user, defaults={role: True})
    return passwords
