"""One entrant on one fold: it is taught, tested, and leaves a few plain tables."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from localisation import agreement
from localisation.clips import without_slivers
from localisation.errors import InputError
from localisation.home import Home
from localisation.localiser import CannotLearn, Lesson, Localiser
from localisation.steps import STEP_S, step_at
from localisation.track import UNKNOWN, RoomTrack
from medstate.day import MARGIN, analyse_day
from medstate.evaluation.entrants import Entrant
from medstate.evaluation.outcome import Outcome
from medstate.evaluation.protocols import Fold
from medstate.evaluation.residents import Resident
from medstate.recorded_states import recorded_state
from medstate.rules import Rules, day_bounds
from medstate.transitions import find_transitions, pair_name, pairs_of
from medstate.windows import in_usable_windows

NO_ROOM = "(no room)"
COLUMNS = {
    "trials": ["teachers", "tested", "taught_s", "choices", "cpu_s", "refused"],
    "rooms": ["precision", "f1", "accuracy", "labelled_s"],
    "hallway": ["precision", "f1", "labelled_s"],
    "room_scores": ["room", "labelled_s", "precision", "sensitivity", "specificity", "f1"],
    "confusion": ["room", "predicted", "time_s"],
    "crossings": ["participant", "start", "pair", "true_s", "claimed_s", "error_s"],
    "windows": ["participant", "window", "recorded_state"],
    "walks": ["participant", "window", "pair", "duration_s", "recorded_state"],
}

type Part = tuple[str, pd.DataFrame]  # some rows of one of those tables


@dataclass(frozen=True)
class Trial:
    fold: Fold
    entrant: Entrant
    rules: Rules
    seed: int = 0

    def train(self) -> Localiser:
        """The tested people are not touched here."""
        home = self.fold.home
        method = self.entrant.build(home)
        return Localiser.train(self.entrant.name, method, home, self.fold.lessons(), self.seed)

    def run(self) -> dict[str, pd.DataFrame]:
        began, parts = time.process_time(), defaultdict(list)
        facts: dict[str, object] = {
            role: " ".join(one.code for one in getattr(self.fold, role))
            for role in ("teachers", "tested")
        }
        try:
            localiser = self.train()
        except CannotLearn as why:
            facts["refused"] = str(why)
        else:
            facts["taught_s"] = sum(localiser.labelled_s.values())
            facts["choices"] = json.dumps(localiser.method.choices(), ensure_ascii=False)
            for name, rows in self._test(localiser):
                parts[name].append(rows)
        facts["cpu_s"] = round(time.process_time() - began, 1)
        parts["trials"].append(pd.DataFrame([{"choices": "", "refused": ""} | facts]))
        return {
            name: pd.concat(rows).reindex(columns=COLUMNS[name]) for name, rows in parts.items()
        }

    def _test(self, localiser: Localiser) -> Iterator[Part]:
        home, counts = localiser.home, []
        for person in self.fold.tested:
            for lesson in person.lessons():
                track = localiser.locate(lesson.grid)
                if len(wrong := np.setdiff1d(track.room, [UNKNOWN, *range(len(home.rooms))])):
                    raise InputError(
                        f"{self.entrant.name} gave the room {wrong[0]}, "
                        f"and this home's are 0 to {len(home.rooms) - 1}"
                    )
                counts.append(agreement.confusion(lesson.room, track.room, len(home.rooms)))
                outcome = Outcome(home, _unbroken(lesson), track, self.rules.max_transition_s)
                yield "crossings", _crossings(outcome).assign(participant=person.code)
            if has_states(person):
                yield from self._days(person, localiser)
        yield from _scores(np.sum(counts, axis=0), home)

    def _days(self, person: Resident, localiser: Localiser) -> Iterator[Part]:
        """Analyse all of a patient's days as the nightly work would, labelled or not."""
        excluded = [*person.excluded[["start", "end", "reason"]].itertuples(False, None)]
        for day in person.days:
            start, end = day_bounds(day, person.home.zone)
            recordings = person.recordings(step_at(start - MARGIN), step_at(end + MARGIN))
            if result := analyse_day(recordings, day, person.home, localiser, self.rules, excluded):
                windows = _with_state(result.windows, result.windows.end, person, self.rules)
                windows["window"] = person.code + " " + _iso(windows.start)
                yield "windows", windows[windows.unusable_reason == ""]
                walks = _walks(in_usable_windows(result.transitions, windows), person, self.rules)
                yield "walks", walks.assign(window=windows.window[walks.window].array)


def has_states(person: Resident) -> bool:
    return person.group == "PD" and len(person.states) > 0


def labelled_walks(person: Resident, rules: Rules) -> Iterator[pd.DataFrame]:
    """Yield the transitions of a person's labels, with the state recorded at each one's start."""
    for lesson in person.lessons():
        visits = _unbroken(lesson).visits()
        found = find_transitions(visits, person.home, max_duration_s=rules.max_transition_s)
        yield _walks(found, person, rules)


def _unbroken(lesson: Lesson) -> RoomTrack:
    return replace(lesson.labels, room=without_slivers(lesson.labels.room))


def _reported(transitions: pd.DataFrame, home: Home) -> pd.DataFrame:
    paired = transitions.assign(pair=pairs_of(transitions))
    return paired[paired.pair.isin([pair_name(*x) for x in home.pairs] or paired.pair)]


def _walks(transitions: pd.DataFrame, person: Resident, rules: Rules) -> pd.DataFrame:
    walks = _reported(transitions, person.home)
    return _with_state(walks, walks.start + pd.Timedelta("1ms"), person, rules)


def _with_state(rows: pd.DataFrame, end: pd.Series, person: Resident, rules: Rules) -> pd.DataFrame:
    state = recorded_state(rows.start, end, person.states, unrecorded_is_on=rules.unrecorded_is_on)
    return rows.assign(participant=person.code, recorded_state=state)


def _iso(times: pd.Series) -> pd.Series:
    return pd.Series([t.isoformat(timespec="milliseconds") for t in times], times.index, dtype=str)


def _crossings(outcome: Outcome) -> pd.DataFrame:
    """A missed crossing has no claimed duration, and a false one no true duration."""
    real = outcome.real.rename(columns={"duration_s": "true_s"})
    false = outcome.claimed.drop(real.claim, errors="ignore")
    both = pd.concat([real, false.rename(columns={"duration_s": "claimed_s"})], ignore_index=True)
    both = _reported(both.sort_values("start"), outcome.home)
    return both.assign(start=_iso(both.start))


def _scores(counts: np.ndarray, home: Home) -> Iterator[Part]:
    time_s = counts * STEP_S
    yield "rooms", pd.DataFrame([agreement.overall_scores(counts) | {"labelled_s": time_s.sum()}])
    rooms = pd.DataFrame(agreement.room_scores(counts))
    rooms = rooms.assign(room=home.rooms, labelled_s=time_s.sum(axis=1))
    yield "room_scores", rooms[rooms.labelled_s > 0]
    cells = pd.DataFrame(product(home.rooms, [*home.rooms, NO_ROOM]), columns=["room", "predicted"])
    yield "confusion", cells.assign(time_s=time_s.ravel())
    # The hallway is all the hubs together, as in the paper's loss.
    side = np.eye(3)[[*(int(room not in home.hubs) for room in home.rooms), 2]]
    if (hub_s := side[:-1, :2].T @ time_s @ side)[0].any():
        hallway = pd.DataFrame(agreement.room_scores(hub_s))[:1]
        yield "hallway", hallway.assign(labelled_s=hub_s[0].sum())
