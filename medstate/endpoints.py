"""A trial's measures in each of its periods, and their change from the first.

They are made from usable windows and the durations of walks. No baseline or classifier enters.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import date, timedelta
from typing import Any, Self

import numpy as np
import pandas as pd
lazy from scipy.special import stdtrit

from medstate.comparison import Effect
from medstate.course import Course
from medstate.usability import NO_DATA

DURATION, RATE = "walk_duration_s", "walks_per_h"
UNITS = {DURATION: "s", RATE: "/h"}
MIN_WALKS = 3  # for a way to count, and for a day to have a duration

NOT_ENROLLED = "No date of enrolment"
WITHDREW = "Withdrew before the period ended"
LEFT = "Left the study before the period ended"
NOT_ANALYSED = "Waiting to be analysed"
NOT_RECORDED = "No recording in the period"
UNTIMED = "Walks cannot be timed in this home"
SPLIT = "The localiser changed, and neither had enough valid days"
TOO_FEW_DAYS = "Too few valid days"
TOO_FEW_WALKS = "Too few valid days have enough walks to time"

IS_REFERENCE = "This is the first period"
NO_VALUE = "No value in this period"
NO_REFERENCE = "No value in the first period"
OTHER_LOCALISER = "The first period had another localiser"
ZERO = "No percentage, as a period had no walks"


@dataclass(frozen=True)
class Period:
    """Days are counted from enrolment, which is day 0, and both ends are included."""

    name: str
    first_day: int
    last_day: int
    min_valid_days: int = 3
    min_usable_h: float = 8  # that make a day valid


@dataclass(frozen=True)
class Subject:
    course: Course | None
    enrolled: date | None
    ended: date | None = None  # their last day
    withdrawn: date | None = None  # their first day without consent
    is_waiting: bool = False  # whether they have days, of which no course has been made yet


@dataclass(frozen=True)
class Endpoint:
    """One measure of one person in one period."""

    period: Period
    measure: str
    daily: dict[date, float] = field(default_factory=dict)  # of its valid days
    spell: int | None = None  # the localiser of those days
    missing_reason: str = ""
    interim: bool = False  # whether their recordings have yet to reach the end of the period
    change: float | None = None
    effect: Effect | None = None
    no_change_reason: str = ""

    @property
    def days(self) -> np.ndarray:
        return np.fromiter(self.daily.values(), float)

    @property
    def span(self) -> tuple[date, date]:
        return min(self.daily), max(self.daily)

    @property
    def value(self) -> float | None:
        return None if self.missing_reason else float(self.days.mean())

    @property
    def sd(self) -> float | None:
        return None if self.missing_reason else float(self.days.std(ddof=1))

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"daily": [[str(day), one] for day, one in self.daily.items()]}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        nested: dict[str, Any] = {
            "period": Period(**fields["period"]),
            "daily": {date.fromisoformat(day): one for day, one in fields["daily"]},
            "effect": fields["effect"] and Effect(**fields["effect"]),
        }
        return cls(**fields | nested)


@dataclass(frozen=True)
class _Ways:
    """How much longer each direction of each pair takes than the average walk, in logarithms."""

    spell: int
    offsets: pd.Series


def endpoints_of(subject: Subject, periods: Sequence[Period]) -> list[Endpoint]:
    """Return each measure in each period. They are in order, and change is from the first."""
    found = list(_measured(subject, periods))
    first = {one.measure: one for one in found[: len(UNITS)]}
    return [
        replace(_with_change(one, first[one.measure]), interim=_is_interim(subject, one.period))
        for one in found
    ]


def _measured(subject: Subject, periods: Sequence[Period]) -> Iterator[Endpoint]:
    reference: _Ways | None = None
    for number, period in enumerate(periods):
        course = _during(subject, period)
        if course is None or course.windows.empty:
            absent = NOT_ANALYSED if subject.is_waiting else NOT_RECORDED
            why = _why_stopped(subject, period) or absent
            yield from (Endpoint(period, measure, missing_reason=why) for measure in UNITS)
            continue
        valid = _valid_days(course, period)
        spell = _choose_spell(valid, period, reference)
        days = valid[valid.spell == spell]
        walks = course.walks[course.walks.date.isin(days.index)]
        ways = reference if reference and reference.spell == spell else _ways(walks, spell)
        why = ""
        if len(days) < period.min_valid_days:
            why = _why_stopped(subject, period) or _why_too_few(course, valid, period)
        rate = Endpoint(period, RATE, (3600 * days.walks / days.observed_s).to_dict(), spell, why)
        durations = _durations(walks, ways)
        too_few = TOO_FEW_WALKS if len(durations) < period.min_valid_days else ""
        yield Endpoint(period, DURATION, durations, spell, why or too_few)
        yield rate
        if number == 0 and not (why or too_few):
            reference = ways


def _during(subject: Subject, period: Period) -> Course | None:
    if not subject.course or not subject.enrolled:
        return None
    first, last = (subject.enrolled + timedelta(n) for n in (period.first_day, period.last_day))
    consented = subject.withdrawn and subject.withdrawn - timedelta(1)
    return subject.course.between(first, min(filter(None, [last, subject.ended, consented])))


def _why_stopped(subject: Subject, period: Period) -> str:
    if not subject.enrolled:
        return NOT_ENROLLED
    last = subject.enrolled + timedelta(period.last_day)
    if subject.withdrawn and subject.withdrawn <= last:
        return WITHDREW
    return LEFT if subject.ended and subject.ended < last else ""


def _is_interim(subject: Subject, period: Period) -> bool:
    if not subject.enrolled or _why_stopped(subject, period):
        return False
    latest = max(subject.course.windows.date, default=date.min) if subject.course else date.min
    return latest < subject.enrolled + timedelta(period.last_day)


def _valid_days(course: Course, period: Period) -> pd.DataFrame:
    days = course.days[["observed_s", "walks"]].astype(float).dropna()
    days = days[days.observed_s >= 3600 * period.min_usable_h]
    return days.join(course.windows.groupby("date").spell.first())


def _choose_spell(valid: pd.DataFrame, period: Period, reference: _Ways | None) -> int:
    """Keep to the first period's localiser if that has enough days, or else to the commonest."""
    counts = Counter(valid.spell)
    if reference and counts[reference.spell] >= period.min_valid_days:
        return reference.spell
    return max(counts, key=lambda spell: (counts[spell], spell), default=0)


def _why_too_few(course: Course, valid: pd.DataFrame, period: Period) -> str:
    if len(valid) >= period.min_valid_days:
        return SPLIT
    if course.days.walks.isna().any():
        return UNTIMED
    lost = course.windows[~course.windows.date.isin(valid.index)]
    causes = Counter(lost.fault[lost.fault != ""])
    unrecorded = period.last_day - period.first_day + 1 - course.windows.date.nunique()
    causes[NO_DATA] += unrecorded * course.windows.date.value_counts().max()
    cause, windows = causes.most_common(1)[0]
    return f"{TOO_FEW_DAYS}; commonest cause: {cause}" if windows else TOO_FEW_DAYS


def _way_of(walks: pd.DataFrame) -> pd.Series:
    return walks.origin + "\n" + walks.destination


def _ways(walks: pd.DataFrame, spell: int) -> _Ways:
    ways = np.log(walks.duration_s).groupby(_way_of(walks)).agg(["mean", "size"])
    ways = ways[ways["size"] >= MIN_WALKS]
    return _Ways(spell, ways["mean"] - ways["mean"] @ (ways["size"] / ways["size"].sum()))


def _durations(walks: pd.DataFrame, ways: _Ways) -> dict[date, float]:
    """Return each day's geometric mean, levelled so that taking longer ways is not slowing."""
    levelled = np.log(walks.duration_s) - _way_of(walks).map(ways.offsets).astype(float)
    days = levelled.groupby(walks.date).agg(["mean", "count"])
    return np.exp(days["mean"][days["count"] >= MIN_WALKS]).to_dict()


def _with_change(one: Endpoint, first: Endpoint) -> Endpoint:
    if one is first:
        return replace(one, no_change_reason=IS_REFERENCE)
    if one.value is None:
        return replace(one, no_change_reason=NO_VALUE)
    if first.value is None:
        return replace(one, no_change_reason=NO_REFERENCE)
    if one.spell != first.spell:
        return replace(one, no_change_reason=OTHER_LOCALISER)
    changed = replace(one, change=one.value - first.value)
    if not (one.value and first.value):
        return replace(changed, no_change_reason=ZERO)
    return replace(changed, effect=_ratio(one.days, first.days))


def _ratio(later: np.ndarray, earlier: np.ndarray) -> Effect:
    """Welch's interval for the logarithm of a ratio of means, with days as independent."""
    sides = later, earlier
    variances = np.array([side.var(ddof=1) / len(side) / side.mean() ** 2 for side in sides])
    variances += np.finfo(float).eps
    freedom = variances.sum() ** 2 / (variances**2 / [len(side) - 1 for side in sides]).sum()
    margin = stdtrit(freedom, 0.975) * np.sqrt(variances.sum())
    return Effect.of(np.log(later.mean() / earlier.mean()), margin)
