"""What each gateway adds to a home, and the fewest that would do, judged on its labelled walk.

It is in the spirit of the four-gateway ablation of Jovan et al. 2023, and of the ranking of tags
by Dufau et al. 2021.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from localisation.home import Home
from localisation.localiser import Lesson
from localisation.rehearsal import Rehearsal
from localisation.track import UNKNOWN

MIN_LABELLED_S = 180
F1_TOLERANCE = 0.01
MIN_CROSSINGS = 20  # one more in so many may be missed or false, and a walk with fewer cannot tell


@dataclass(frozen=True)
class Worth:
    """What is lost when one gateway is left out. By chance, it can be below zero."""

    name: str
    f1_lost: float
    crossings_lost: int


@dataclass(frozen=True)
class Advice:
    """F1 is from 0 to 1. The smallest set was chosen by its own figures, which flatters them."""

    gateways: list[Worth]  # the most missed first
    smallest: list[str]  # with hubs but under MIN_CROSSINGS, all that heard anything
    f1: float
    smallest_f1: float
    crossings: int  # labelled walks through a hub, from one room to another
    found: int
    smallest_found: int


def advise(home: Home, lessons: Sequence[Lesson]) -> Advice | None:
    """Return None for a walk of one room, or too short to hold parts out."""
    walk = Rehearsal(home, lessons)
    if walk.labelled_s < MIN_LABELLED_S or len(set(walk.label) - {UNKNOWN}) < 2:
        return None
    others = {name: set(home.gateways) - {name} for name in home.gateways}
    whole, smallest = walk.using(home.gateways), _smallest(walk)
    worths = [
        Worth(name, round(whole.f1 - without.f1, 4), whole.found - without.found)
        for name in sorted(others, key=lambda name: walk.merit(others[name]))
        for without in [walk.using(others[name])]
    ]
    return Advice(
        worths,
        smallest,
        f1=round(whole.f1, 4),
        smallest_f1=round(walk.using(smallest).f1, 4),
        crossings=len(walk.crossings),
        found=whole.found,
        smallest_found=walk.using(smallest).found,
    )


def best_gateways(home: Home, lessons: Sequence[Lesson], count: int) -> list[str]:
    """Choose `count` gateways, each the one that adds most to those before it."""
    walk, chosen = Rehearsal(home, lessons), list[str]()
    while len(chosen) < min(count, len(home.gateways)):
        chosen.append(walk.best_addition(chosen))
    return chosen


def _smallest(walk: Rehearsal) -> list[str]:
    """Add the best gateway until they are enough, then drop any that the later ones replaced."""
    whole = walk.using(walk.home.gateways)
    if walk.home.hubs and len(walk.crossings) < MIN_CROSSINGS:
        return [name for name in walk.home.gateways if name in walk.live]

    def enough(gateways: Sequence[str]) -> bool:
        shown = walk.using(gateways)
        mistakes = max(whole.found - shown.found, 0) + max(shown.false - whole.false, 0)
        keeps_crossings = mistakes <= len(walk.crossings) / MIN_CROSSINGS
        return keeps_crossings and shown.f1 >= whole.f1 - F1_TOLERANCE

    chosen = [walk.best_addition([])]
    while not enough(chosen):
        chosen.append(walk.best_addition(chosen))
    for name in list(chosen):
        if (rest := [one for one in chosen if one != name]) and enough(rest):
            chosen = rest
    return [name for name in walk.home.gateways if name in chosen]
