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


def poor_setups(person: Participant, dates: tuple[date, date]) -> list[Setup]:
    """Return those whose localiser made some of these days, though it failed its test."""
    days = person.days.filter(date__range=dates, localiser__grade=Grade.POOR)
    return list(Setup.objects.filter(pk__in=days.values("setup")).order_by("pk"))
