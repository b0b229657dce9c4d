"""Spells for `analyse_study`, from analysed days or from the truth, with no database."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import count, pairwise
from zoneinfo import ZoneInfo

import pandas as pd

from medstate.day import DayResult
from medstate.history import Spell
from medstate.rules import Rules
from medstate.transitions import pairs_of

_SPELLS = count()
_MOST_WINDOWS = 100_000


def sound_windows(days: Sequence[date], zone: ZoneInfo) -> pd.DataFrame:
    spans = [(day, *span) for day in days for span in pairwise(Rules().window_edges(day, zone))]
    return pd.DataFrame(spans, columns=["date", "start", "end"]).assign(
        observed_s=4 * 3600.0,
        unfamiliar_s=0.0,
        worn_s=[{}] * len(spans),
        room_s=[{}] * len(spans),
        gateways=[{}] * len(spans),
        fault="",
        unusable_reason="",
    )


def spell_of(windows: pd.DataFrame, crossings: pd.DataFrame) -> Spell:
    times = dict.fromkeys(["start", "end"], "datetime64[ms, UTC]")
    labels = next(_SPELLS) * _MOST_WINDOWS + pd.RangeIndex(len(windows))
    crossings = crossings.astype({"start": times["start"]}).sort_values("start", ignore_index=True)
    return Spell(
        windows.astype(times).set_axis(labels), crossings, sorted(set(pairs_of(crossings)))
    )


def analysed_spell(days: Mapping[date, DayResult]) -> Spell:
    return spell_of(
        pd.concat([result.windows.assign(date=day) for day, result in days.items()]),
        pd.concat([t for one in days.values() for t in (one.transitions, one.long_crossings)]),
    )
