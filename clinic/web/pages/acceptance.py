"""A localiser's stored report, as a verdict."""

from datetime import date

from clinic.models import Localiser, Participant, Setup
from localisation.acceptance import HeldOut
from localisation.home import Home
from localisation.verdict import Grade, Verdict


def verdict_of(localiser: Localiser | None) -> Verdict | None:
    if not localiser or not localiser.report:
        return None
    home = Home.describe(**localiser.inputs["home"] | {"pairs": ()})
    return Verdict(home, HeldOut(**localiser.report["figures"]))


def is_poor(localiser: Localiser | None) -> bool:
    verdict = verdict_of(localiser)
    return bool(verdict and verdict.grade == Grade.POOR)


def poor_setups(person: Participant, dates: tuple[date, date]) -> list[Setup]:
    """Return those whose localiser made some of these days, though it failed its test."""
    used = person.days.filter(date__range=dates).values("localiser")
    tested = Localiser.objects.filter(pk__in=used, report__isnull=False).select_related("setup")
    return [one.setup for one in tested.order_by("pk") if is_poor(one)]
