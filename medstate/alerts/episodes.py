"""An episode is one stretch of trouble, and raises one alert however long it lasts."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

OFF_LIKE, SLOWDOWN, LESS_ACTIVE = "off_like_windows", "sustained_slowdown", "fall_in_activity"
NO_DATA, NOT_WORN, GATEWAY_FAULT, DRIFT = "no_data", "not_worn", "gateway_fault", "drift"
UNUSABLE = "unusable_data"
CLINICAL = (OFF_LIKE, SLOWDOWN, LESS_ACTIVE)
TITLES = {
    OFF_LIKE: "Repeated OFF-like windows",
    SLOWDOWN: "Sustained slowdown",
    LESS_ACTIVE: "Fall in activity",
    NO_DATA: "No data",
    NOT_WORN: "Not worn",
    GATEWAY_FAULT: "Gateway fault",
    DRIFT: "Drift from the labelled walk",
    UNUSABLE: "Unusable data",
}
LOW, MEDIUM, HIGH = SEVERITIES = ("low", "medium", "high")


@dataclass(frozen=True)
class Episode:
    kind: str
    first: date  # of the evidence
    raised: date  # the day that made it enough
    last: date | None  # None while data is still missing
    severity: str
    evidence: str


def spans_of(met: pd.Series, quiet_days: int) -> Iterator[pd.Index]:
    """Group the days that meet a rule. It takes `quiet_days` that do not to part two groups.

    `met` has only the days that could be judged, so missing data ends no episode.
    """
    places = np.flatnonzero(met)
    for group in np.split(places, np.flatnonzero(np.diff(places) > quiet_days) + 1):
        if len(group):
            yield met.index[group]


def dates_text(first: date, last: date) -> str:
    if first == last:
        return f"on {day_text(first)}"
    return f"from {day_text(first)} to {day_text(last)}"


def day_text(day: date) -> str:
    return f"{day.day} {day:%b %Y}"
