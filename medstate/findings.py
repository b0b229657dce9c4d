"""A study's histories in; measures, ON/OFF estimates, tests and alerts out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from medstate import classifier, wilcoxon
from medstate.alerts.clinical import clinical_episodes
from medstate.alerts.episodes import Episode
from medstate.alerts.technical import technical_episodes
from medstate.alerts.thresholds import Thresholds
from medstate.history import History
from medstate.measures import Measures, measure
from medstate.patterns import find_patterns
from medstate.rank_sum import RankSum, compare_episodes
from medstate.rules import Rules

NOT_SCORED = "Controls are not scored"


@dataclass(frozen=True)
class PersonFindings:
    periods: list[Measures]  # their windows have the SCORES, or else the no_probability_reason
    patterns: pd.DataFrame  # this and the test are of the latest period that has a baseline
    rank_sum: RankSum | None
    episodes: list[Episode]

    @property
    def windows(self) -> pd.DataFrame:
        return _all_windows(self.periods)


@dataclass(frozen=True)
class Findings:
    people: dict[str, PersonFindings]
    validation: classifier.Validation | None
    state_means: pd.DataFrame
    wilcoxon: pd.DataFrame


def analyse_study(histories: Iterable[History], rules: Rules, thresholds: Thresholds) -> Findings:
    people = {history.participant: history for history in histories}
    measured = {code: list(measure(history, rules)) for code, history in people.items()}
    patients = {code: measured[code] for code, history in people.items() if history.has_parkinsons}
    scorable = _joined(_scorable(patients), "participant", "recorded_state", *classifier.FEATURES)
    scores = classifier.score(scorable)
    measured = {
        code: [_scored(one, scores, is_patient=code in patients) for one in periods]
        for code, periods in measured.items()
    }
    transitions = (
        one.walks[~one.walks.over_cap].assign(participant=code, spell=one.spell)
        for code, periods in patients.items()
        for one in periods
    )
    means = wilcoxon.state_means(
        _joined(transitions, "participant", "spell", "pair", "duration_s", "recorded_state")
    )
    return Findings(
        {code: _person(history, measured, thresholds) for code, history in people.items()},
        classifier.validate(scorable, scores.off_probability),
        means,
        wilcoxon.compare_states(means),
    )


def _scorable(patients: dict[str, list[Measures]]) -> Iterator[pd.DataFrame]:
    for code, periods in patients.items():
        for one in periods:
            if one.baseline:
                windows = one.windows.dropna(subset="slowdown")
                features = classifier.features(windows, one.baseline)
                yield features.assign(participant=code, recorded_state=windows.recorded_state)


def _scored(measures: Measures, scores: pd.DataFrame, *, is_patient: bool) -> Measures:
    windows = measures.windows.join(scores)
    why = np.select(
        [
            windows.off_probability.notna() | (windows.fault != ""),
            not is_patient,
            windows.reason != "",
        ],
        ["", NOT_SCORED, windows.reason],
        classifier.TOO_FEW_STATES,
    )
    return replace(measures, windows=windows.assign(no_probability_reason=why))


def _person(
    history: History, measured: dict[str, list[Measures]], thresholds: Thresholds
) -> PersonFindings:
    periods, beside = measured[history.participant], measured.get(history.control, [])
    episodes = technical_episodes(_all_windows(periods), history, thresholds)
    for one in periods if history.has_parkinsons else ():
        control = (history.control, beside) if beside else None
        episodes += clinical_episodes(one, control, thresholds)
    latest = next((one for one in reversed(periods) if one.baseline), None)
    if not latest:
        return PersonFindings(periods, pd.DataFrame(), None, episodes)
    control_walks = next((one.walks for one in reversed(beside) if one.baseline), None)
    return PersonFindings(
        periods,
        find_patterns(latest.walks, control_walks, history),
        compare_episodes(latest.walks) if history.has_parkinsons else None,
        episodes,
    )


def _all_windows(periods: list[Measures]) -> pd.DataFrame:
    if not periods:
        return pd.DataFrame(columns=["date", "fault"])
    return pd.concat([one.windows for one in periods]).sort_values("start")


def _joined(parts: Iterable[pd.DataFrame], *columns: str) -> pd.DataFrame:
    tables = [part[list(columns)] for part in parts]
    return pd.concat(tables) if tables else pd.DataFrame(columns=columns)
