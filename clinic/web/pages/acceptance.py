"""A localiser's stored report, as a verdict."""

from clinic.models import Localiser
from localisation.acceptance import HeldOut
from localisation.home import Home
from localisation.verdict import Verdict


def verdict_of(localiser: Localiser | None) -> Verdict | None:
    if not localiser or not localiser.report:
        return None
    home = Home.describe(**localiser.inputs["home"] | {"pairs": ()})
    return Verdict(home, HeldOut(**localiser.report["figures"]))
