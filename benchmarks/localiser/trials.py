"""A method taught by each fold, and the questions put to it."""

import time
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Self

import numpy as np

from benchmarks.localiser import alterations, measures
from benchmarks.localiser.folds import Fold
from benchmarks.seeds import Figures, Rows
from localisation.localiser import Lesson, Localiser, Method
from medstate.evaluation.outcome import Outcome
from medstate.transitions import find_transitions

STRETCHES = (1.25, 1.5, 2)
APPROACH_S = 3
SITTING_HOURS = 3
MISHAPS: dict[str, Callable[[Lesson], Lesson]] = {
    "tremor of 0.3 g": alterations.with_tremor,
    "upside down": partial(alterations.turned, signs=(-1, -1, 1)),
    "mirrored": partial(alterations.turned, signs=(-1, 1, 1)),
    "3 dB weaker": partial(alterations.offset, db=-3),
    "3 dB stronger": partial(alterations.offset, db=3),
    "a gateway out for 30 s in every 5 min": alterations.with_outages,
}


@dataclass(frozen=True)
class Trial:
    method: Callable[[], Method]
    seed: int
    folds: Sequence[Fold]
    localisers: Sequence[Localiser]
    training_s: float  # of one core, for each fold

    @classmethod
    def train(cls, method: Callable[[], Method], folds: Sequence[Fold], seed: int) -> Self:
        began = time.process_time()
        taught = [Localiser.train("", method(), f.home, [f.teacher], seed) for f in folds]
        return cls(method, seed, folds, taught, (time.process_time() - began) / len(folds))

    def outcomes(self, alter: Callable[[Lesson], Lesson] = lambda same: same) -> list[Outcome]:
        return [
            Outcome(fold.home, lesson.labels, localiser.locate(lesson.grid))
            for fold, localiser in zip(self.folds, self.localisers, strict=True)
            for lesson in map(alter, fold.scored)
        ]

    def stretched(self, factor: float, approach_s: float = 0) -> list[Outcome]:
        return [
            Outcome(fold.home, slow.labels, localiser.locate(slow.grid))
            for fold, localiser in zip(self.folds, self.localisers, strict=True)
            for lesson in fold.scored
            for slow in [alterations.stretched(lesson, fold.home, factor, approach_s)]
        ]

    def locating_with(self, **settings: object) -> Self:
        """Keep what was learnt, and change how it is used."""
        localisers = [replace(one, method=copy(one.method)) for one in self.localisers]
        for one in localisers:
            vars(one.method).update(settings)
        return replace(self, localisers=localisers)

    def without_doors(self) -> Self:
        """Learn each home again, from a description that has no doors."""
        folds = [replace(fold, home=replace(fold.home, doors=())) for fold in self.folds]
        return self.train(self.method, folds, self.seed)

    def taught_on(self, wearable: str) -> Self:
        """Learn each home again, from one of the teacher's wrists."""
        folds = [
            replace(fold, teacher=alterations.on_one_wrist(fold.teacher, wearable))
            for fold in self.folds
        ]
        return self.train(self.method, folds, self.seed)

    def headline(self) -> Figures:
        """Return the accuracy with the slowdown kept: one can be bought with the other."""
        plain = self.outcomes()
        figures = measures.accuracy(plain)
        if "error, s" in figures:
            figures["kept at 1.5, %"] = measures.time_kept(plain, self.stretched(1.5))["kept, %"]
        return figures

    def daily_life(self) -> Rows:
        plain = self.outcomes()
        altered = {name: self.outcomes(alter) for name, alter in MISHAPS.items()}
        for name, outcomes in altered.items():
            yield name, measures.accuracy(outcomes)
        shaded = self.outcomes(alterations.on_the_other_wrist)
        yield "as if on the other wrist", measures.accuracy(shaded)
        loudest = self.outcomes(partial(alterations.with_outages, loudest=True))
        yield "the loudest gateway out, likewise", measures.accuracy(loudest)
        if len(self.folds[0].scored[0].grid.wearables) > 1:
            yield from self.wrists()
        gentle = [replace(f, scored=[*map(alterations.gentler, f.scored)]) for f in self.folds]
        slow = replace(self, folds=gentle).stretched(2, APPROACH_S)
        yield "half the movement", measures.accuracy(self.outcomes(alterations.gentler))
        yield "half the movement, and walks stretched to 2", measures.accuracy(slow)
        yield "no doors given", measures.accuracy(self.without_doors().outcomes())
        yield "sitting", self.sitting()
        yield "sitting with tremor", self.sitting(alterations.with_tremor)
        yield "sitting with outages", self.sitting(alterations.with_outages)
        yield "confidence", measures.separation(plain)
        # As recorded, hardly a transition is wrong except by its label.
        yield "confidence, with mishaps", measures.separation([*chain(*altered.values())])
        wild = self.outcomes(alterations.with_wild_gains)
        yield "confidence, with wild gains", measures.separation(wild)
        for factor in STRETCHES if any(len(outcome.real) for outcome in plain) else ():
            yield f"hubs stretched to {factor}", measures.time_kept(plain, self.stretched(factor))
            walks = self.stretched(factor, APPROACH_S)
            yield f"walks stretched to {factor}", measures.time_kept(plain, walks)

    def wrists(self) -> Rows:
        """Only simulated people have two, each with its own side of the body in the way."""
        left, right = (partial(alterations.on_one_wrist, wearable=one) for one in ("left", "right"))
        yield "bands swapped", measures.accuracy(self.outcomes(alterations.swapped))
        yield "one wrist missing", measures.accuracy(self.outcomes(right))
        one_band = self.taught_on("left")
        yield "one band, on the wrist that taught", measures.accuracy(one_band.outcomes(left))
        yield "one band, on the other wrist", measures.accuracy(one_band.outcomes(right))
        imitated = one_band.outcomes(lambda lesson: alterations.on_the_other_wrist(left(lesson)))
        yield "one band, as if on the other wrist", measures.accuracy(imitated)

    def sitting(self, alter: Callable[[Lesson], Lesson] = lambda same: same) -> Figures:
        """Sit for hours in each room that is not a hub, and that the teacher was labelled in."""
        transitions, right = [], []
        for fold, localiser in zip(self.folds, self.localisers, strict=True):
            for room, name in enumerate(fold.home.rooms):
                if name in fold.home.hubs or not localiser.labelled_s[name]:
                    continue
                for lesson in fold.scored:
                    if sat := alterations.sitting(lesson, room, SITTING_HOURS):
                        track = localiser.locate(alter(sat).grid)
                        transitions.append(len(find_transitions(track.visits(), fold.home)))
                        right.append((track.room == room).mean())
        return {
            "hours": SITTING_HOURS * len(right),
            "transitions": sum(transitions),
            "sittings with any": float(np.count_nonzero(transitions)),
            "time in the right room, %": 100 * np.mean(right),
        }
