"""What some dates show of one person: the change from their baseline, and their daily pattern."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

import pandas as pd

from medstate.alerts.change import RECENT_DAYS
from medstate.comparison import Effect, compare
from medstate.course import Course
from medstate.history import History
from medstate.patterns import (
    EDGES_H,
    LATEST_DAYS,
    SINCE_DOSE,
    TIME_OF_DAY,
    Hours,
    Pattern,
    on_one_treatment,
)

CHANGE_DAYS = 14
MIN_PATTERN_DAYS = 5
NOTABLE_PERCENT = 10  # the usual variation between days


@dataclass(frozen=True)
class Change:
    """The latest days against the baseline. An effect is None if either has too few days."""

    recent: pd.DataFrame  # rows of `Course.days`
    reference: pd.DataFrame
    pace: Effect | None
    activity: Effect | None
    renewed: date | None  # when the baseline began, unless it is the person's first
    lately: Effect | None  # the pace of the last RECENT_DAYS, if the rest would hide it

    @classmethod
    def of(cls, course: Course, first: date, last: date) -> Self | None:
        """Return None if no day from `first` to `last` is usable."""
        days = course.days[course.days.index <= last]
        if days.empty or days.index[-1] < first:
            return None
        began = days.baseline_from.iloc[-1]
        renewed = began if began != days.baseline_from.iloc[0] else None
        days = days[days.baseline_from == began]

        def within(count: int) -> pd.Series:
            return days.index >= max(first, days.index[-1] - timedelta(count - 1))

        # While the baseline is still forming, its last days are set against its first.
        is_recent = within(RECENT_DAYS) | (within(CHANGE_DAYS) & ~days.in_baseline)
        recent, reference = days[is_recent], days[days.in_baseline & ~is_recent]
        pace, activity = (compare(recent, reference, name) for name in ("pace", "activity"))
        lately = compare(days[within(RECENT_DAYS)], reference, "pace")
        hidden = (
            pace
            and lately
            and lately.is_clear
            and not (pace.is_clear and pace.low <= lately.percent <= pace.high)
        )
        return cls(recent, reference, pace, activity, renewed, lately if hidden else None)


@dataclass(frozen=True)
class Rhythm:
    """The hours at which someone is slower."""

    by: str
    hours: Hours
    effect: Effect
    is_shared: bool  # with their housemate, so it may be the household's routine
    is_assumed: bool  # some dose times are only the usual schedule's

    @property
    def stands_out(self) -> bool:
        """A pattern may lead to a change of dose, so a barely clear one is not named."""
        return self.effect.low >= NOTABLE_PERCENT / 2


@dataclass(frozen=True)
class Summary:
    change: Change | None
    housemate_pace: Effect | None
    pattern_days: list[date]
    patterns: dict[str, Pattern]  # by kind
    housemate_patterns: dict[str, Pattern]
    wearing_off: Rhythm | None  # whether clear or not; None if there is too little to test it
    slowest: Rhythm | None
    changed: date | None = None  # the change of treatment that the pattern's days follow
    earlier: Rhythm | None = None  # wearing-off before it, unless the days since rule it out

    @classmethod
    def of(
        cls, course: Course, housemate: Course | None, history: History, first: date, last: date
    ) -> Self:
        change = Change.of(course, first, last)
        if not change:
            return cls(None, None, [], {}, {}, None, None)
        since, until = change.recent.index[[0, -1]]
        beside = Change.of(housemate, since, until) if housemate else None
        shown = course.between(max(first, change.recent.baseline_from.iloc[0]), last)
        days = on_one_treatment(list(shown.days.index), history)
        own, theirs = (_patterns(whose, days, history) for whose in (course, housemate))
        wearing_off, slowest = _rhythms(own, theirs, days)

        changed = max((c.date for c in history.changes if first < c.date <= until), default=None)
        settled = wearing_off and (
            wearing_off.stands_out or wearing_off.effect.high < NOTABLE_PERCENT
        )
        earlier = None
        if changed and not settled:  # recording a change must not make someone look well
            before = list(course.between(first, changed - timedelta(1)).days.index)[-LATEST_DAYS:]
            patterns = (_patterns(whose, before, history) for whose in (course, housemate))
            found, _ = _rhythms(next(patterns), next(patterns), before)
            earlier = found if found and found.stands_out else None
        pace = beside.pace if beside else None
        return cls(change, pace, days, own, theirs, wearing_off, slowest, changed, earlier)

    @property
    def rhythm(self) -> Rhythm | None:
        """Return the daily pattern that stands out, if one does."""
        return next(
            (one for one in (self.wearing_off, self.slowest) if one and one.stands_out), None
        )


def _patterns(course: Course | None, days: list[date], history: History) -> dict[str, Pattern]:
    if not course or not days:
        return {}
    walks = course.between(days[0], days[-1]).walks
    walks = walks[walks.date.isin(days)]
    return {by: Pattern.of(walks, by, history) for by in EDGES_H}


def _rhythms(
    own: dict[str, Pattern], theirs: dict[str, Pattern], days: list[date]
) -> tuple[Rhythm | None, Rhythm | None]:
    """Return the slowing late after a dose, and that of the slowest time of day."""
    wearing_off = slowest = None
    if len(days) < MIN_PATTERN_DAYS:
        return None, None
    if found := own[SINCE_DOSE].wearing_off():
        same = theirs[SINCE_DOSE].late_against_early(found[0]) if theirs else None
        assumed = bool(own[SINCE_DOSE].assumed.any())
        wearing_off = Rhythm(SINCE_DOSE, *found, bool(same and same.low > 0), assumed)
    if found := own[TIME_OF_DAY].slowest():
        same = theirs[TIME_OF_DAY].against_the_rest(found[0]) if theirs else None
        slowest = Rhythm(TIME_OF_DAY, *found, bool(same and same.low > 0), False)
    return wearing_off, slowest
