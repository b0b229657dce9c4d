"""Alerts about the person. They rest on usable windows alone, and on several days."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pandas as pd

from medstate.alerts import episodes as kinds
from medstate.alerts.change import recent_change
from medstate.alerts.episodes import HIGH, LOW, MEDIUM, Episode, dates_text, spans_of
from medstate.alerts.thresholds import Thresholds
from medstate.comparison import compare
from medstate.measures import Z_95, Measures

QUIET_DAYS = 14
OFF_LIKE_DAYS, OFF_LIKE_ON_DAYS = 7, 4  # one day's windows share its pace


def clinical_episodes(
    own: Measures, control: tuple[str, Sequence[Measures]] | None, thresholds: Thresholds
) -> Iterator[Episode]:
    """`own` has off_probability among its windows. `control` is a code and their periods."""
    if not own.baseline:
        return
    yield from _off_like(own, thresholds)
    for rule in (
        _Rule(kinds.SLOWDOWN, +1, thresholds.slowdown_percent, thresholds.severe_slowdown_percent),
        _Rule(
            kinds.LESS_ACTIVE,
            -1,
            thresholds.activity_fall_percent,
            thresholds.severe_activity_fall_percent,
        ),
    ):
        yield from rule.episodes(own, control, thresholds.standard_errors)


def quoting(control: str) -> str:
    """Return how evidence turns to a control. All after it is about them, and goes if they do."""
    return f" For {control}, in the same home, "


def _off_like(own: Measures, thresholds: Thresholds) -> Iterator[Episode]:
    scored = own.windows.dropna(subset="off_probability")
    # Fewer walks alone, which a fault or an outing can cause, never make a window OFF-like.
    like = (scored.off_probability >= thresholds.off_like_probability) & (scored.slowdown > 0)
    daily = like.groupby(scored.date).agg(like="sum", days="max", scored="size").astype(int)
    week = daily.set_axis(pd.DatetimeIndex(daily.index)).rolling(f"{OFF_LIKE_DAYS}D").sum()
    week = week.set_axis(daily.index).astype(int)
    met = (week.like >= thresholds.off_like_windows) & (week.days >= OFF_LIKE_ON_DAYS)
    for days in spans_of(met & (daily.like > 0), QUIET_DAYS):
        begins = days[0] - timedelta(OFF_LIKE_DAYS - 1)
        first = daily[(daily.index >= begins) & (daily.like > 0)].index[0]
        total = daily.loc[first : days[-1]].sum()
        yield Episode(
            kinds.OFF_LIKE,
            first,
            days[0],
            days[-1],
            HIGH if week.like[days].max() >= 2 * thresholds.off_like_windows else MEDIUM,
            f"{total.like} of {total.scored} windows {dates_text(first, days[-1])}, on "
            f"{total.days} days, had slower walks and an OFF estimate of at least "
            f"{thresholds.off_like_probability:.0%}.",
        )


@dataclass(frozen=True)
class _Rule:
    """A lasting change in a daily measure."""

    kind: str
    sign: int  # of a change for the worse
    least_percent: float
    severe_percent: float

    def episodes(
        self, own: Measures, control: tuple[str, Sequence[Measures]] | None, errors: float
    ) -> Iterator[Episode]:
        recent = self._recent(own)
        least = self._size(self.least_percent)
        # The middle day must have changed too, or one very bad day would be enough.
        met = (recent.change >= np.maximum(least, errors * recent.error)) & (recent.middle >= least)
        for days in spans_of(met, QUIET_DAYS):
            now = recent.loc[days[-1]]
            severity = (
                HIGH if recent.change[days].max() >= self._size(self.severe_percent) else MEDIUM
            )
            dates = dates_text(now["first"], days[-1])
            evidence = f"On {now.days} days {dates}, {self._wording(own, now)}."
            if control and days[-1] in (theirs := pd.concat(map(self._recent, control[1]))).index:
                beside = theirs.loc[days[-1]]
                period = next(one for one in control[1] if days[-1] in one.daily.index)
                evidence += f"{quoting(control[0])}{self._wording(period, beside)}."
                if beside.change >= Z_95 * beside.error:
                    evidence += " A change in both may come from the home, and not the disease."
                    severity = LOW if now.change - beside.change < least else severity
            yield Episode(
                self.kind, recent["first"][days[0]], days[0], days[-1], severity, evidence
            )

    def _recent(self, measures: Measures) -> pd.DataFrame:
        """Return `recent_change`, signed so that more is worse."""
        if not measures.baseline:
            return pd.DataFrame()
        name = self._measure
        days = measures.daily.dropna(subset=name)
        in_baseline = days.index.isin(measures.baseline.days).sum()
        return recent_change(self.sign * days[name], days[f"{name}_variance"], in_baseline)

    @property
    def _measure(self) -> str:
        return "pace" if self.kind == kinds.SLOWDOWN else "activity"

    def _size(self, percent: float) -> float:
        return self.sign * float(np.log1p(self.sign * percent / 100))

    def _wording(self, measures: Measures, recent: pd.Series) -> str:
        """Give the interval that the pages give for the same days."""
        days = measures.daily.dropna(subset=self._measure)
        latest = days.loc[recent["first"] : recent.name]
        effect = compare(latest, days.iloc[: recent.before], self._measure)
        assert effect  # both sides have enough days, or they would not have been judged
        what = "the time that walks took" if self.kind == kinds.SLOWDOWN else "the number of walks"
        return (
            f"{what} was {round(effect.percent):+}% against {recent.before} baseline days "
            f"(95% interval {effect.interval})"
        )
