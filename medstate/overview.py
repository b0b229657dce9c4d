"""What lists of many people show, worked out once with the findings."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Self

import pandas as pd

from medstate.baseline import as_percent
from medstate.before_after import BeforeAfter, CannotCompare
from medstate.course import Course
from medstate.findings import Findings
from medstate.groups import compare_groups, typical
from medstate.history import History
from medstate.patterns import LATEST_DAYS
from medstate.recorded_states import OFF, ON
from medstate.sentences import NOTABLE, headline
from medstate.summary import NOTABLE_PERCENT, Summary
from medstate.usability import NO_DATA

FORTNIGHT = 14


@dataclass(frozen=True)
class Glance:
    """One person, as of their last recorded day. None is not measured."""

    first: date
    last: date
    last_usable: date | None
    cause: str  # the commonest among the unusable windows since then
    verdict: str
    headline: str
    change_percent: float | None
    slowdown_percent: list[float | None]  # of each day of the last FORTNIGHT
    worn_s: list[float | None]  # likewise, within its windows
    windows: dict[str, int]  # of all days, by fault; "" is usable
    recorded: dict[str, int]  # usable windows, by recorded state
    typical: dict[str, float | None]
    changed: date | None = None  # the latest change of treatment, if it was in the latest days
    since_change: str = ""  # its verdict

    @classmethod
    def of(cls, course: Course, housemate: Course | None, history: History) -> Self:
        windows, days = course.windows, course.days
        first, last = windows.date.iloc[[0, -1]]
        last_usable = days.index[-1] if len(days) else None
        lost = windows[windows.date > (last_usable or date.min)]
        heard = lost[lost.fault != NO_DATA]  # a fault says more than hours with no recording
        causes = (heard if len(heard) else lost).unusable_reason
        begins = last - timedelta(LATEST_DAYS - 1)
        summary = Summary.of(course, housemate, history, begins, last)
        verdict, reason = headline(summary)
        changed = max((c.date for c in history.changes if begins <= c.date < last), default=None)
        since_change, slower = _before_and_after(course, changed, history)
        # A renewal makes a decline the new normal, which must not pass for no change.
        if slower and changed and changed + timedelta(1) in history.renewals:
            verdict = NOTABLE
            reason = f"Walks took {slower:.0f}% longer after the change of treatment. {reason}"
        pace = summary.change and (summary.change.lately or summary.change.pace)
        fortnight = pd.date_range(end=last, periods=FORTNIGHT).date
        # Days on either side of a renewal are against different baselines.
        current = days[days.baseline_from == days.baseline_from.max()] if len(days) else days
        states = windows.recorded_state[windows.fault == ""]
        return cls(
            first,
            last,
            last_usable,
            causes.mode().iloc[0] if len(causes) else "",
            verdict,
            reason,
            pace.percent if pace else None,
            _plain(as_percent(current.slowdown.astype(float).reindex(fortnight))),
            _plain(windows.worn_s.groupby(windows.date).sum().reindex(fortnight)),
            windows.fault.value_counts().to_dict(),
            {state: int((states == state).sum()) for state in (ON, OFF)},
            dict(zip(figures := typical(course), _plain(figures.values()), strict=True)),
            changed,
            since_change,
        )

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        dates: dict[str, Any] = {
            name: fields.get(name) and date.fromisoformat(fields[name])
            for name in ("first", "last", "last_usable", "changed")
        }
        return cls(**fields | dates)


@dataclass(frozen=True)
class Overview:
    """People with no analysed day have no course or glance."""

    courses: dict[str, Course]
    glances: dict[str, Glance]
    groups: pd.DataFrame

    @classmethod
    def of(cls, findings: Findings, histories: Sequence[History]) -> Self:
        people = {history.participant: history for history in histories}
        found = findings.people.items()
        courses = {code: Course.of(one.periods) for code, one in found if one.periods}
        glances = {
            code: Glance.of(course, courses.get(people[code].control), people[code])
            for code, course in courses.items()
        }
        return cls(courses, glances, compare_groups(courses, people))


def _before_and_after(course: Course, day: date | None, history: History) -> tuple[str, float]:
    """Return the verdict on a change, and any notable percentage by which walks slowed."""
    try:
        found = BeforeAfter.of(course, day, history) if day else None
    except CannotCompare:
        found = None
    if not found:
        return "", 0
    clear = [one.percent for one in found.effects("pace")[:2] if one and one.low > 0]
    return found.verdict(), next((one for one in clear if one >= NOTABLE_PERCENT), 0)


def _plain(values: Any) -> list[float | None]:
    return [None if pd.isna(value) else round(float(value), 2) for value in values]
