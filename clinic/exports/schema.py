"""What a table of an export is, and the columns that several share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pandas as pd

from clinic.models import Study


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # string, date, datetime, integer, number or boolean
    meaning: str
    unit: str | None = None
    decimals: int | None = None


@dataclass(frozen=True)
class Table:
    name: str
    row: str  # what one row stands for
    own_columns: tuple[Column, ...]
    parts: Callable[[Study], Iterator[pd.DataFrame]]  # in order, with times in the home's zone

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.own_columns, SIMULATED)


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


PARTICIPANT = Column("participant", "string", "The participant's code.")
WINDOW_START = Column("start", "datetime", "When the window starts.")
SIMULATED = Column("simulated", "boolean", "Whether the study's people are simulated.")
AGAINST_BASELINE = (
    Column("walks", "integer", "Crossings between reported rooms, those over the cap included."),
    Column("over_cap", "integer", "Those that took longer than a transition may."),
    *slowdown_columns(),
)
