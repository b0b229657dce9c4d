"""Alerts about the equipment."""

from collections.abc import Iterator
from datetime import date, timedelta

import pandas as pd

from medstate import usability
from medstate.alerts import episodes as kinds
from medstate.alerts.episodes import HIGH, MEDIUM, Episode, dates_text, day_text, spans_of
from medstate.alerts.thresholds import Thresholds
from medstate.history import History

QUIET_DAYS = 3
LONG_DAYS = 7  # a fault that lasts this long costs a week of measures
_ADVICE = {
    kinds.NOT_WORN: "Ask whether the band is being worn.",
    kinds.GATEWAY_FAULT: "Check the gateway.",
    kinds.DRIFT: "If a gateway or furniture has moved, the home needs a new labelled walk.",
    kinds.UNUSABLE: "The page of each day gives its causes.",
}


def last_day_due(last_known: date, today: date, thresholds: Thresholds) -> date:
    """Return the last day whose data is due. Yesterday's may still be on its way.

    It stops once a silence has had its full effect, so that a finished study stays as it is.
    """
    settled = last_known + timedelta(max(thresholds.no_data_days, LONG_DAYS) + 1)
    return min(today - timedelta(2), settled)


def technical_episodes(
    windows: pd.DataFrame, history: History, thresholds: Thresholds
) -> list[Episode]:
    """`windows` are all of a person's, in order."""
    heard = set(windows.date[windows.fault != usability.NO_DATA])
    found = list(no_data_episodes(heard, history, thresholds.no_data_days))
    judged = windows[~windows.fault.isin([usability.EXCLUDED, usability.NO_DATA])]
    for kind, fault, least_days in (
        (kinds.NOT_WORN, usability.NOT_WORN, thresholds.not_worn_days),
        (kinds.GATEWAY_FAULT, usability.GATEWAY, thresholds.gateway_fault_days),
        (kinds.DRIFT, usability.DRIFT, thresholds.drift_days),
    ):
        found += _faults(kind, judged, judged.fault == fault, least_days)
    # Whatever the causes, days must not be lost with nobody told.
    for one in found:
        judged = judged[~judged.date.between(one.first, one.last or date.max)]
    return found + list(
        _faults(kinds.UNUSABLE, judged, judged.fault != "", thresholds.unusable_days)
    )


def _faults(
    kind: str, windows: pd.DataFrame, struck: pd.Series, least_days: int
) -> Iterator[Episode]:
    for days in spans_of(struck.groupby(windows.date).mean() >= 0.5, QUIET_DAYS):
        if len(days) >= least_days:
            reasons = windows.unusable_reason[struck & windows.date.between(days[0], days[-1])]
            evidence = (
                f"{len(reasons)} window{'s' * (len(reasons) > 1)} could not be used "
                f"{dates_text(days[0], days[-1])}. The latest: {reasons.iloc[-1]}. {_ADVICE[kind]}"
            )
            severity = HIGH if len(days) >= LONG_DAYS else MEDIUM
            yield Episode(kind, days[0], days[least_days - 1], days[-1], severity, evidence)


def no_data_episodes(heard: set[date], history: History, least_days: int) -> Iterator[Episode]:
    """`heard` are the days on which a window has enough data."""
    if not history.expected:
        return
    first, last = history.expected
    due = pd.Index(pd.date_range(first, max([last, *heard])).date)
    if heard.issuperset(due.to_numpy()):  # as is usual, and is asked of everyone each night
        return
    for start, end, _ in history.excluded:
        days = (moment.astimezone(history.zone).date() for moment in (start, end - end.resolution))
        due = due[(due < next(days)) | (due > next(days))]
    for days in spans_of(pd.Series(~due.isin(heard), due), quiet_days=1):
        if len(days) >= least_days:
            ended: date | None = days[-1] if days[-1] < due[-1] else None
            when = dates_text(days[0], ended) if ended else f"since {day_text(days[0])}"
            evidence = (
                f"No window has enough data {when}. A missing upload, a flat battery and being "
                "away look the same."
            )
            severity = HIGH if len(days) >= LONG_DAYS else MEDIUM
            yield Episode(kinds.NO_DATA, days[0], days[least_days - 1], ended, severity, evidence)
