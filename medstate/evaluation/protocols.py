"""Who teaches and who is tested: the protocols of Jovan et al. 2023, section 5, and one more.

A localiser belongs to a home, so every fold lies within one. The paper's "LOO" learns from one
person, and does not leave one out.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from localisation.errors import InputError
from localisation.home import Home
from localisation.localiser import Lesson
from localisation.steps import steps_in
from localisation.track import UNKNOWN
from medstate.evaluation.residents import Resident

ALL_HC, ALL_BUT_ONE = "all-hc", "all-but-one"
PROTOCOLS = {
    ALL_HC: "All the controls teach, and the people with Parkinson's are tested.",
    "loo-hc": "Each control teaches in turn, and the people with Parkinson's are tested.",
    "loo-pd": "Each person with Parkinson's teaches in turn, and the others are tested.",
    "4m-hc": "Four minutes of each control teach, and the people with Parkinson's are tested.",
    "4m-pd": "Four minutes of each person with Parkinson's teach, and the others are tested.",
    ALL_BUT_ONE: "Each participant is tested in turn, and the others teach.",
}
_GROUPS = ("HC", "PD")
_BRIEF_STEPS = steps_in(240)


@dataclass(frozen=True)
class Fold:
    protocol: str
    name: str
    teachers: Sequence[Resident]
    tested: Sequence[Resident]  # some may have recorded states but no labels

    @property
    def home(self) -> Home:
        return self.teachers[0].home

    def lessons(self) -> list[Lesson]:
        """All that a method may learn from."""
        lessons = [lesson for teacher in self.teachers for lesson in teacher.lessons()]
        return four_minutes(lessons) if self.protocol.startswith("4m") else lessons


def four_minutes(lessons: Sequence[Lesson]) -> list[Lesson]:
    """Keep the earliest labels of each room, in equal shares as far as they go.

    The paper does not say how it chooses. The first four minutes would often be of one room.
    """
    room = pd.Series(np.concatenate([lesson.room for lesson in lessons]))
    place = room[room != UNKNOWN].groupby(room).cumcount()
    kept = room.where(room.index.isin(place.nsmallest(_BRIEF_STEPS).index), UNKNOWN)
    parts = np.split(kept.to_numpy(), np.cumsum([len(lesson.grid) for lesson in lessons[:-1]]))
    return [
        Lesson(lesson.grid, replace(lesson.labels, room=part))
        for lesson, part in zip(lessons, parts, strict=True)
    ]


def folds_of(protocol: str, residents: Sequence[Resident]) -> list[Fold]:
    """Return the folds that the labels allow, or raise InputError with the reason."""
    if protocol not in PROTOCOLS:
        raise InputError(f"there is no protocol {protocol!r}; there are {', '.join(PROTOCOLS)}")
    sites = defaultdict(list)
    for one in residents:
        sites[one.site].append(one)
    folds = [
        fold
        for neighbours in sites.values()
        for fold in _candidates(protocol, neighbours, residents)
        if fold.teachers and any(one.is_labelled for one in fold.tested)
    ]
    if not folds:
        raise InputError(f"{protocol} cannot be run: {_lack(protocol, residents)}")
    return folds


def _candidates(
    protocol: str, neighbours: Sequence[Resident], everyone: Sequence[Resident]
) -> Iterator[Fold]:
    labelled = [one for one in neighbours if one.is_labelled]
    patients = [one for one in neighbours if one.group == "PD"]
    if protocol == ALL_HC:
        controls = [one for one in labelled if one.group == "HC"]
        yield Fold(protocol, neighbours[0].site, controls, patients)
        return
    for one in labelled:
        has_moved = sum(other.code == one.code for other in everyone) > 1
        name = f"{one.code}, {one.site}" if has_moved else one.code
        if protocol == ALL_BUT_ONE:
            yield Fold(protocol, name, [other for other in labelled if other is not one], [one])
        elif protocol.endswith(one.group.lower()):
            yield Fold(protocol, name, [one], [other for other in patients if other is not one])


def _lack(protocol: str, residents: Sequence[Resident]) -> str:
    needed = "two participants" if protocol == ALL_BUT_ONE else "two people with Parkinson's"
    if protocol.endswith("hc"):
        needed = "a control and a person with Parkinson's"
    counts = [len({x.code for x in residents if x.is_labelled and x.group == g}) for g in _GROUPS]
    return (
        f"it needs {needed} in the same home, each with labelled recordings, "
        f"and the whole study has labels for {counts[0]} HC and {counts[1]} PD participants"
    )
