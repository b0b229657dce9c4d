"""Twelve people for four days, spliced from real radio, each localised as another taught it."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import cycle

import numpy as np
import pandas as pd

from benchmarks.localiser import folds
from benchmarks.seeds import Rows
from benchmarks.states.scoring import Scored
from benchmarks.states.spells import analysed_spell, sound_windows, spell_of
from benchmarks.states.splicing import as_recording, spliced_day
from localisation import catalogue
from localisation.localiser import Lesson, Localiser
from localisation.steps import step_at
from medstate.day import analyse_day
from medstate.history import History
from medstate.rules import Rules
from medstate.transitions import find_transitions

PEOPLE, OFF_WINDOWS = 12, 4
DAYS = [date(2026, 1, 5) + timedelta(n) for n in range(4)]
UNDISCLOSED = [f"P{n}" for n in range(PEOPLE // 2, PEOPLE)]

Pairing = tuple[Localiser, Lesson]  # a localiser, and another person's recording in its home


def pairings(seed: int) -> list[Pairing]:
    taught = [(catalogue.train(f.home, [f.teacher], seed=seed), f) for f in folds.sphere()]
    return [(localiser, source) for localiser, fold in taught for source in fold.scored]


def cohort(sources: Sequence[Pairing], crossings: float, seed: int) -> tuple[Scored, Scored]:
    """Return the study as it is measured, and as its true durations give it."""
    rng = np.random.default_rng([seed, round(crossings)])
    people = [
        tuple(_person(f"P{n}", *pairing, crossings, rng))
        for n, pairing in zip(range(PEOPLE), cycle(sources), strict=False)
    ]
    measured, true = zip(*people, strict=True)
    return Scored(measured, UNDISCLOSED), Scored(true, UNDISCLOSED)


def _person(
    code: str, localiser: Localiser, source: Lesson, crossings: float, rng: np.random.Generator
) -> Iterator[History]:
    home = localiser.home
    windows = sound_windows(DAYS, home.zone)
    off = rng.permutation(len(windows)) < OFF_WINDOWS
    results, truth = {}, []
    for day, today in windows.groupby("date"):
        start = step_at(today.start.iloc[0])
        lesson = spliced_day(source, home, start, off[today.index], rng, crossings)
        results[day] = analyse_day([as_recording(lesson)], day, home, localiser, Rules())
        truth.append(find_transitions(lesson.labels.visits(), home))
    states = windows[["start", "end"]].assign(state=np.where(off, "OFF", "ON"))
    for spell in (analysed_spell(results), spell_of(windows, pd.concat(truth))):
        yield History(code, True, home.zone, [spell], states)


def report(seed: int) -> Rows:
    sources = pairings(seed)
    for crossings in (15, 5):
        measured, true = cohort(sources, crossings, seed)
        yield (
            f"{crossings} crossings",
            measured.ours()
            | {
                "usable, %": 100 * len(measured.windows) / len(true.windows),
                "AUROC of the true durations": true.ours()["AUROC"],
                "OFF minus ON, % of the truth": 100
                * measured.off_minus_on_s()
                / true.off_minus_on_s(),
            },
        )
        for name, relative in (("as they are", False), ("against each person's mean", True)):
            six = measured.paper_features(relative=relative)
            yield f"{crossings} crossings, the paper's features {name}", measured.plain(six)
