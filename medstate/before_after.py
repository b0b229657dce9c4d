"""The days around a change of treatment.

Treatment is often changed after a bad week, and a bad week tends to be followed by a better one
anyway. So the days after are also set against the long run before that week.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Self

import pandas as pd

from medstate.baseline import Baseline, NoBaseline, as_percent
from medstate.comparison import MIN_DAYS, Effect, compare, level
from medstate.course import Course
from medstate.daily import daily_measures
from medstate.history import History
from medstate.measures import summed
from medstate.patterns import SINCE_DOSE, Hours, Pattern
from medstate.summary import NOTABLE_PERCENT

LONG_RUN_DAYS, BEFORE_DAYS, AFTER_DAYS = 90, 7, 14
_DAY = timedelta(1)


class CannotCompare(Exception):
    """The message says what is lacking."""


@dataclass(frozen=True)
class Span:
    days: pd.DataFrame  # the usable ones, with `daily_measures`, observed_s and walks
    walks: pd.DataFrame
    wearing_off: tuple[Hours, Effect] | None

    @property
    def percent(self) -> float | None:
        """Return the slowdown of its days together."""
        found = level(self.days, "pace")
        return float(as_percent(found[0])) if found else None


@dataclass(frozen=True)
class BeforeAfter:
    """The day of the change is left out, and no span reaches past another change."""

    long_run: Span
    before: Span
    after: Span

    @classmethod
    def of(cls, course: Course, day: date, history: History) -> Self:
        first, last = reach_of(day, [one.date for one in history.changes])
        week = max(first, day - timedelta(BEFORE_DAYS))
        near = course.between(first, last)
        usable = near.windows[(near.windows.fault == "") & (near.windows.date != day)]
        earlier, later = usable[usable.date < day], usable[usable.date > day]
        if earlier.date[earlier.date >= week].nunique() < MIN_DAYS:
            raise CannotCompare(f"Fewer than {MIN_DAYS} days of the week before it are usable")
        spell = earlier.spell.iloc[-1]
        if len(later) and not (later.spell == spell).any():
            raise CannotCompare("The home's set-up changed too, so walks are timed differently")
        usable = usable[usable.spell == spell]

        # The person's own baseline may have been renewed at the change, so these get a common one.
        walks = near.walks[near.walks.window.isin(usable.index)]
        walks = walks.drop(columns=["slowdown", "weight", "worth"])
        try:
            baseline = Baseline.of(usable, walks, sorted(set(usable.date[usable.date < day])))
        except NoBaseline:
            raise CannotCompare("The days before it hold too few timed walks") from None
        walks = walks.join(baseline.walks)
        by_window = summed(usable.observed_s, walks, "window", baseline)
        windows = near.windows[near.windows.date.isin(usable.date.unique())]
        days = near.days[["observed_s", "walks"]].join(
            daily_measures(windows.join(by_window[["walks", "worth", "slowdown"]]), baseline)
        )
        days["percent"] = as_percent(days.pace)
        measured = replace(near, days=days[days.index.isin(usable.date.unique())], walks=walks)

        def span(start: date, end: date) -> Span:
            part = measured.between(start, end)
            pattern = Pattern.of(part.walks, SINCE_DOSE, history)
            return Span(part.days, part.walks, pattern.wearing_off())

        return cls(span(first, week - _DAY), span(week, day - _DAY), span(day + _DAY, last))

    def effects(self, measure: str) -> tuple[Effect | None, Effect | None, Effect | None]:
        """Return after against before, after against the long run, and before against that."""
        long_run, before, after = self.long_run.days, self.before.days, self.after.days
        return (
            compare(after, before, measure),
            compare(after, long_run, measure),
            compare(before, long_run, measure),
        )

    def verdict(self) -> str:
        """Say what happened, and claim no cause."""
        said = [self._pace()]
        if (count := self.effects("activity")[0]) and count.is_clear:
            size = count.worded("more", "fewer")
            said.append(f"There were {size} walks than in the week before ({count.interval}).")
        late = [span.wearing_off and span.wearing_off[1] for span in (self.before, self.after)]
        if any(one and one.low >= NOTABLE_PERCENT / 2 for one in late):
            was, now = (
                f"{one.percent:+.0f}% ({one.interval})" if one else "not measured" for one in late
            )
            said.append(f"The slowing late after a dose was {was} before, and is {now} since.")
        return " ".join(said)

    def _pace(self) -> str:
        change, lasting, _ = self.effects("pace")
        if not change:
            return f"Comparing durations takes {MIN_DAYS} days with timed walks on each side."
        if change.is_clear:
            size = change.worded("longer", "less time")
            text = f"Walks took {size} afterwards than in the week before"
        else:
            text = "The time that walks took shows no clear change from the week before"
        text += f" (95% interval {change.interval}). "
        if not lasting:
            return text + (
                "There is no long run to check that against, and an unusual week tends to be "
                "followed by a more usual one anyway."
            )
        if lasting.is_clear:
            size = lasting.worded("longer", "less time")
            return text + f"Against the long run, they took {size} ({lasting.interval})."
        text += f"Against the long run there is no clear change ({lasting.interval})"
        return text + (", so this may be only a return to the usual." if change.is_clear else ".")


def reach_of(day: date, others: Sequence[date]) -> tuple[date, date]:
    """Return the first day of the long run, and the last of those after, given other changes."""
    first = day - timedelta(LONG_RUN_DAYS + BEFORE_DAYS)
    return (
        max([first, *(other + _DAY for other in others if other < day)]),
        min([day + timedelta(AFTER_DAYS), *(other - _DAY for other in others if other > day)]),
    )
