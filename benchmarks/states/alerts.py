"""False and true alerts, and what is found where there is nothing to find. All is simulated."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.seeds import Figures, Rows
from benchmarks.states.durations import FIRST_DAY, Walker
from benchmarks.states.scoring import Scored
from medstate.alerts.episodes import CLINICAL, LESS_ACTIVE, OFF_LIKE, SLOWDOWN, Episode
from medstate.baseline import FROZEN_DAYS
from medstate.history import History
from medstate.wilcoxon import ALL_PAIRS, ALPHA

PEOPLE, TEACHERS, WATCHED_DAYS = 100, 12, 90
CONDITIONS = {
    "spread 0.25, 15 crossings": Walker(),
    "spread 0.58, 5 crossings": Walker(spread=0.58, crossings=5),
}


def report(seed: int) -> Rows:
    rng = np.random.default_rng(seed)
    for name, walker in CONDITIONS.items():
        stable = episodes_of(replace(walker, days=FROZEN_DAYS + WATCHED_DAYS), rng)
        false = Counter(one.kind for person in stable for one in person)
        yield (
            f"{name}: false alerts in 90 days",
            {"all": false.total() / PEOPLE} | {kind: false[kind] / PEOPLE for kind in CLINICAL},
        )
        changed = replace(walker, days=FROZEN_DAYS + 24, changes_on_day=FROZEN_DAYS + 10)
        slower = replace(changed, lasting_slowdown=0.3)
        yield f"{name}: 30% slower", caught(slower, SLOWDOWN, rng)
        yield (
            f"{name}: half the windows OFF",
            caught(replace(changed, off_share=0.5), OFF_LIKE, rng),
        )
        yield (
            f"{name}: half the walks",
            caught(replace(changed, lasting_activity=0.5), LESS_ACTIVE, rng),
        )


def episodes_of(
    walker: Walker, rng: np.random.Generator, people: int = PEOPLE
) -> list[list[Episode]]:
    """The study also has people with diaries, so that every window gets an OFF estimate."""
    teacher = Walker(FROZEN_DAYS, walker.crossings, walker.spread, off_share=0.25)
    teachers = [teacher.history(f"T{n}", rng, diary=True) for n in range(TEACHERS)]
    watched = [walker.history(f"P{n}", rng) for n in range(people)]
    found = Scored([*teachers, *watched]).findings.people
    return [found[one.participant].episodes for one in watched]


def caught(walker: Walker, kind: str, rng: np.random.Generator, people: int = PEOPLE) -> Figures:
    """Only a new alert of the right kind counts. The first changed day is day 1."""
    delays = []
    for episodes in episodes_of(walker, rng, people):
        days = [(one.raised - FIRST_DAY).days + 1 for one in episodes if one.kind == kind]
        since = [day - walker.changes_on_day for day in days if day > walker.changes_on_day]
        delays.append(min(since, default=np.inf))
    return {f"caught within {n} days, %": 100 * np.mean(np.array(delays) <= n) for n in (5, 14)}


def shuffled_report(seed: int, studies: int = 100) -> Rows:
    """People really are slower when OFF, but their diaries name the wrong windows."""
    rng, walker, rows = np.random.default_rng(seed), Walker(days=5, off_share=0.25), []
    for _ in range(studies):
        scored = Scored(
            [_shuffled(walker.history(f"P{n}", rng, diary=True), rng) for n in range(12)]
        )
        tests = scored.findings.wilcoxon.set_index("pair")
        own = [one.rank_sum.p for one in scored.findings.people.values() if one.rank_sum]
        pairs = tests.drop(ALL_PAIRS)
        rows.append(
            {
                "AUROC": scored.ours()["AUROC"],
                "all pairs pooled rejects, %": 100 * (tests.p[ALL_PAIRS] < ALPHA),
                "a single pair rejects, %": 100 * (pairs.p < ALPHA).mean(),
                "any pair rejects after Holm, %": 100 * (pairs.p_holm < ALPHA).any(),
                "one person's rank-sum test rejects, %": 100 * np.mean(np.array(own) < ALPHA),
            }
        )
    yield "states shuffled", pd.DataFrame(rows).mean().to_dict()


def _shuffled(history: History, rng: np.random.Generator) -> History:
    states = history.states.assign(state=rng.permutation(history.states.state))
    return replace(history, states=states)
