"""Stored rows as the tables that the science takes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd
from django.db.models import QuerySet

from clinic import storage
from clinic.models import LongCrossing, Participant, Segment, Setup, Transition, Window
from localisation.recording import Recording
from medstate.classifier import SCORES
from medstate.recorded_states import recorded_state
from medstate.transitions import pair_name
from medstate.windows import summarise_pairs

_TIME = "datetime64[ms, UTC]"
_SLOWDOWN = ("slowdown_percent", "slowdown_low_percent", "slowdown_high_percent")
_AGAINST_BASELINE = ("walks", "over_cap", *_SLOWDOWN)
_MEASURED = ("duration_s", "observed_s", "usable_s", "longest_stay_s", "confidence")
_TYPES = (
    dict.fromkeys(["start", "end", "time"], _TIME)
    | dict.fromkeys([*_MEASURED, *_SLOWDOWN, *SCORES], "float64")
    | dict.fromkeys(["walks", "over_cap", "night_toilet_visits"], "Int64")
)


def frame(rows: QuerySet[Any], *fields: str) -> pd.DataFrame:
    """Return fields as columns, indexed by primary key. `day__date` gives the column date."""
    columns = [field.rpartition("__")[2] for field in fields]
    table = pd.DataFrame(list(rows.values_list("pk", *fields)), columns=["pk", *columns])
    return table.set_index("pk").astype({c: _TYPES[c] for c in columns if c in _TYPES})


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Return rows of plain values, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def windows_of(participant: Participant, **filters: object) -> pd.DataFrame:
    """Return windows with their quality, recorded state and findings."""
    windows = frame(
        Window.objects.filter(day__participant=participant, **filters),
        *("start", "end", "observed_s", "worn_s", "gateways", "room_s", "unusable_reason"),
        *("day__date", "day__setup"),
        *(f"finding__{name}" for name in (*_AGAINST_BASELINE, *SCORES)),
        *("finding__drift", "finding__note", "finding__no_probability_reason"),
    )
    drift = windows.pop("drift").fillna("")
    unusable = windows.unusable_reason.mask(drift != "", drift)
    waiting = windows.no_probability_reason.isna() & (unusable == "")
    recorded = recorded_state(
        windows.start,
        windows.end,
        states_of(participant),
        unrecorded_is_on=participant.study.rules.unrecorded_is_on,
    )
    return windows.assign(
        unusable_reason=unusable,
        room_s=[{} if why else rooms for why, rooms in zip(unusable, windows.room_s, strict=True)],
        recorded_state=recorded,
        no_probability_reason=windows.no_probability_reason.mask(waiting, "Waiting to be analysed"),
    )


def days_of(participant: Participant, **filters: object) -> pd.DataFrame:
    """Return each day's measures, in order. Drift leaves its room use unknown."""
    rows = participant.days.filter(**filters).order_by("date")
    days = frame(
        rows,
        *("date", "setup", "longest_stay_s", "night_toilet_visits"),
        *(f"finding__{name}" for name in ("usable_s", "in_baseline", *_AGAINST_BASELINE)),
    )
    drifted = days.index.isin(
        rows.filter(windows__finding__drift__gt="").values_list("pk", flat=True)
    )
    days.loc[drifted, ["longest_stay_s", "night_toilet_visits"]] = None
    return days.assign(in_baseline=days.in_baseline.eq(True))


def window_pairs_of(participant: Participant, pairs: Callable[[Setup], list[str]]) -> pd.DataFrame:
    """Return `summarise_pairs` for all of a person's windows, given each set-up's pairs."""
    windows, transitions = windows_of(participant), transitions_of(participant)
    return pd.concat(
        summarise_pairs(windows[windows.setup == setup.pk], transitions, pairs(setup))
        for setup in participant.home.setups.all()
    ).reset_index(drop=True)


def transitions_of(participant: Participant, **filters: object) -> pd.DataFrame:
    return crossings(Transition.objects.filter(day__participant=participant, **filters))


def crossings(rows: QuerySet[Any]) -> pd.DataFrame:
    return frame(rows, "start", "origin", "destination", "duration_s", "confidence")


def states_of(participant: Participant) -> pd.DataFrame:
    return frame(participant.states.all(), "start", "end", "state")


def reported_pairs(setup: Setup) -> list[str]:
    """Return the pairs that the set-up names, or else all that anyone walked in it."""
    if setup.why_untimed(setup.localiser()):
        return []
    walked = (
        model.objects.filter(day__setup=setup).order_by().values_list("origin", "destination")
        for model in (Transition, LongCrossing)
    )
    return sorted({pair_name(*pair) for pair in setup.pairs or next(walked).union(*walked)})


def signals_in(segments: QuerySet[Segment]) -> list[tuple[str, str]]:
    """Return the wearable and checksum of each segment, once and in a fixed order."""
    return sorted(set(segments.values_list("assignment__wearable__name", "checksum")))


def load_recordings(signals: Iterable[tuple[str, str]]) -> Iterator[Recording]:
    """Open what `signals_in` lists. Lazily, so that they are freed once they are on a grid."""
    for wearable, checksum in signals:
        yield replace(Recording.from_bytes(storage.read(checksum)), wearable=wearable)


def labels_table(intervals: Iterable[Iterable[object]]) -> pd.DataFrame:
    """Return the `intervals` of Labels as a table of start, end and room."""
    labels = pd.DataFrame(list(intervals), columns=["start", "end", "room"])
    return labels.astype({"start": _TIME, "end": _TIME})
