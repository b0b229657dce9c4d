"""What a table of an export is, and the columns that several share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

import pandas as pd

from clinic.models import Participant, Study

# Rows in order, a few at a time, with times in the home's zone. Tests of a study ignore the people.
type Parts = Callable[[Study, Sequence[Participant]], Iterator[pd.DataFrame]]

FREE_TEXT = "(?s).+"


@dataclass(frozen=True)
class Column:
    name: str
    type: Literal["string", "date", "datetime", "integer", "number", "boolean"]
    meaning: str
    unit: str | None = None  # in UCUM's notation
    decimals: int | None = None
    _: KW_ONLY
    while_blinded: bool = False  # whether a blinded member may see it, where they may see the table
    names: Literal["participant", "home", "site", "wearable"] | None = None  # pseudonyms replace it
    private: str | None = None  # matches what pseudonyms remove from it


@dataclass(frozen=True)
class Table:
    name: str
    row: str  # what one row stands for
    own_columns: tuple[Column, ...]
    parts: Parts
    while_blinded: bool = False  # whether a blinded member may know which rows there are

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.own_columns, SIMULATED)

    @property
    def blinded_columns(self) -> tuple[Column, ...]:
        return tuple(one for one in self.columns if self.while_blinded and one.while_blinded)


def slowdown_columns(prefix: str = "", whose: str = "their") -> tuple[Column, ...]:
    meanings = {
        "slowdown": f"How much longer {whose} walks took than in {whose} baseline.",
        "slowdown_low": "The lower end of its 95% interval.",
        "slowdown_high": "The upper end.",
    }
    return tuple(
        Column(f"{prefix}{name}_percent", "number", meaning, "%", 1)
        for name, meaning in meanings.items()
    )


def for_anyone(*columns: Column) -> tuple[Column, ...]:
    """Mark columns that hold no measure, state or dose."""
    return tuple(replace(one, while_blinded=True) for one in columns)


PARTICIPANT, WINDOW_START, POOR_LOCALISER, SIMULATED = for_anyone(
    Column("participant", "string", "The participant's code.", names="participant"),
    Column("start", "datetime", "When the window starts."),
    Column(
        "poor_localiser",
        "boolean",
        "Whether rooms and walks may be wrong: the localiser was not good enough in its test.",
    ),
    Column("simulated", "boolean", "Whether the study's people are simulated."),
)
AGAINST_BASELINE = (
    Column("walks", "integer", "Crossings between reported rooms, those over the cap included."),
    Column("over_cap", "integer", "Those that took longer than a transition may."),
    *slowdown_columns(),
)
