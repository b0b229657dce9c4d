"""A simulated cohort like the paper's, from its radio through the default localiser."""

from collections.abc import Iterator
from dataclasses import asdict

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.localiser.folds import as_lesson, as_recording
from benchmarks.seeds import Figures, Rows
from benchmarks.states.scoring import Scored
from benchmarks.states.spells import analysed_spell, sound_windows, spell_of
from localisation import catalogue
from localisation.localiser import Lesson, Localiser
from localisation.recording import Recording
from localisation.seats import LONGEST_CROSSING_S
from medstate.day import analyse_day
from medstate.evaluation.states import demographic_features
from medstate.history import History, Spell
from medstate.patterns import SINCE_DOSE
from medstate.recorded_states import OFF
from medstate.rules import Rules
from medstate.simulation import Cohort, Day, Person, paper_cohort, simulate_days
from medstate.transitions import find_transitions
from medstate.wilcoxon import ALL_PAIRS, ALPHA


def report(seed: int) -> Rows:
    cohort = paper_cohort(seed, tremor=True)
    measured = Scored([measured_history(cohort, person) for person in _patients(cohort)])
    yield "ours", measured.ours() | _tests(measured)
    yield "ours, on the true durations", _true(cohort).ours()
    yield "the paper's six features", measured.plain(measured.paper_features(relative=False))
    yield (
        "the six, against each person's mean",
        measured.plain(measured.paper_features(relative=True)),
    )
    people = (
        pd.DataFrame(
            {one.code: asdict(one.demographics) for one in _patients(cohort) if one.demographics}
        )
        .T.loc[measured.windows.participant]
        .set_axis(measured.windows.index)
    )
    leaky = demographic_features(people, measured.windows.true_state == OFF)
    yield "demographics, with the state's own UPDRS", measured.plain(leaky)
    yield "demographics, without it", measured.plain(demographic_features(people))


def short_report(seed: int) -> Rows:
    """These rest on the true durations, so they are the most that could be seen."""
    for spread in (0.25, 0.7):
        scored = _true(paper_cohort(seed, short_offs=True, days=28, walk_spread=spread))
        off_s = _seconds_off(scored)
        has_off = off_s > 0
        pattern = pd.concat(one.patterns for one in scored.findings.people.values())
        pattern = pattern[pattern.by == SINCE_DOSE].set_index("from_h")
        timed = scored.windows.slowdown.notna()
        late = pattern.loc[3]
        yield (
            f"spread {spread}",
            _tests(scored)
            | {
                "windows with some OFF, %": 100 * has_off.mean(),
                "windows recorded as OFF, %": 100 * (scored.windows.true_state == OFF).mean(),
                "AUROC of slowdown for some OFF": roc_auc_score(
                    has_off[timed], scored.windows.slowdown[timed]
                ),
                "slowdown 1-2 h after a dose, %": pattern.slowdown_percent.loc[1].mean(),
                "slowdown 3-4 h after a dose, %": late.slowdown_percent.mean(),
                "people whose 3-4 h interval is above 0, %": 100
                * (late.slowdown_low_percent > 0).mean(),
            },
        )


def taught(cohort: Cohort, person: Person, seed: int = 0) -> Localiser:
    """Learn a person's home from the walk of its first resident."""
    teacher = next(one for one in cohort.people if one.plan == person.plan)
    day = next(simulate_days(cohort, teacher))
    assert day.labels is not None
    lesson = as_lesson(person.plan.home, list(_recordings(day)), day.labels)
    walk = lesson.grid.between(
        lesson.grid.start, lesson.grid.start + np.flatnonzero(lesson.room >= 0)[-1]
    )
    return catalogue.train(person.plan.home, [Lesson(walk, lesson.labels)], seed=seed)


def measured_history(cohort: Cohort, person: Person, localiser: Localiser | None = None) -> History:
    localiser, days = localiser or taught(cohort, person), list(simulate_days(cohort, person))
    results = {
        day.date: analyse_day(_recordings(day), day.date, localiser.home, localiser, Rules())
        for day in days
    }
    return _history(days, analysed_spell(results))


def _recordings(day: Day) -> Iterator[Recording]:
    for wrist in day.cohort.wrists:
        if len(felt := day.acceleration(wrist)):
            yield as_recording(wrist, day.rssi(wrist), felt)


def _patients(cohort: Cohort) -> list[Person]:
    return [person for person in cohort.people if person.group == "PD"]


def _true(cohort: Cohort) -> Scored:
    histories = []
    for person in _patients(cohort):
        home, days = person.plan.home, list(simulate_days(cohort, person))
        visits = pd.concat([day.visits for day in days], ignore_index=True)
        crossings = find_transitions(visits, home, max_duration_s=LONGEST_CROSSING_S)
        histories.append(
            _history(days, spell_of(sound_windows(cohort.dates, home.zone), crossings))
        )
    return Scored(histories)


def _history(days: list[Day], spell: Spell) -> History:
    person = days[0].person
    doses = pd.concat(pd.DataFrame({"time": day.doses, "drug": "levodopa"}) for day in days)
    states = pd.concat([day.states for day in days], ignore_index=True)
    return History(person.code, True, person.plan.home.zone, [spell], states, doses)


def _tests(scored: Scored) -> Figures:
    pooled = scored.findings.wilcoxon.set_index("pair").loc[ALL_PAIRS]
    own = [one.rank_sum.p for one in scored.findings.people.values() if one.rank_sum]
    return {
        "Wilcoxon, all pairs: p": pooled.p,
        "Wilcoxon, all pairs: effect, %": pooled.effect,
        "people whose rank-sum test rejects, %": 100 * np.mean(np.array(own) < ALPHA),
    }


def _seconds_off(scored: Scored) -> pd.Series:
    periods = {one.participant: one.states[one.states.state == OFF] for one in scored.histories}
    return pd.Series(
        {
            window.Index: (
                off.end.clip(window.start, window.end) - off.start.clip(window.start, window.end)
            )
            .sum()
            .total_seconds()
            for window in scored.windows.itertuples()
            for off in [periods[window.participant]]
        }
    )
