"""Slowdown by time of day and by time since a dose, pooled over days.

Wearing-off is often much shorter than a window. It shows here if it keeps to a pattern.
"""

from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
import pandas as pd
lazy from scipy.special import ndtri, stdtrit

from medstate.comparison import MIN_DAYS, Effect
from medstate.doses import since_last_dose
from medstate.history import History

TIME_OF_DAY, SINCE_DOSE = "time of day", "time since dose"
LATEST_DAYS = 28
EDGES_H = {SINCE_DOSE: np.array([0, 1, 2, 3, 4, 6, 16]), TIME_OF_DAY: np.arange(0, 25, 2)}

Hours = tuple[int, int]
# Fixed beforehand, because the slowest of many spans always looks slow. In the first hour a dose
# has yet to work. The second late span is for those who take one every three hours.
EARLY_H, LATE_H = (1, 2), ((3, 6), (2, 3))
SLOWDOWN_COLUMNS = ("slowdown_percent", "slowdown_low_percent", "slowdown_high_percent")


@dataclass(frozen=True)
class Pattern:
    """Sums with a row for each day and a column for each span of hours."""

    edges_h: np.ndarray
    walks: np.ndarray
    assumed: np.ndarray  # walks whose dose is only the usual schedule's
    weight: np.ndarray
    total: np.ndarray  # of weighted slowdowns
    walk_variance: float

    @classmethod
    def of(cls, walks: pd.DataFrame, by: str, history: History) -> Self:
        known = walks.slowdown.notna().to_numpy()
        hours, assumed = (one[known] for one in hours_of(walks.start, by, history))
        weight, slowdown = (walks[name].to_numpy(float)[known] for name in ("weight", "slowdown"))
        day, days = pd.factorize(walks.date.to_numpy()[known])
        edges_h, timed = EDGES_H[by], ~np.isnan(hours)
        shape = len(days), len(edges_h) - 1
        cell = (day * shape[1] + np.searchsorted(edges_h, hours, "right") - 1)[timed]
        count, assumed, weights, total = (
            np.bincount(cell, values[timed], shape[0] * shape[1]).reshape(shape)
            for values in (np.ones(len(day)), assumed, weight, weight * slowdown)
        )
        variance = weight @ slowdown**2 / max(weight.sum(), 1)
        return cls(edges_h, count, assumed, weights, total, variance)

    @property
    def spans(self) -> list[Hours]:
        """Return the spans that have walks."""
        edges_h = self.edges_h.tolist()
        return [(edges_h[n], edges_h[n + 1]) for n in np.flatnonzero(self.walks.sum(axis=0))]

    def columns(self, hours: Hours) -> np.ndarray:
        return (self.edges_h[:-1] >= hours[0]) & (self.edges_h[1:] <= hours[1])

    def effect(self, *sides: np.ndarray, tests: int = 1) -> Effect | None:
        """Return the slowdown in some `columns`, or in some against others on the same days.

        Walks of one day share its pace, so the interval resamples days: it is the jackknife's.
        It allows for this being one of several `tests`.
        """
        walks, weight, total = (
            one @ np.array(sides).T for one in (self.walks, self.weight, self.total)
        )
        shared = (walks > 0).all(axis=1)
        if (days := shared.sum()) < MIN_DAYS:
            return None
        weight, total, sign = weight[shared], total[shared], np.array([1, -1])[: len(sides)]
        without_a_day = ((total.sum(axis=0) - total) / (weight.sum(axis=0) - weight)) @ sign
        level = 1 - 0.025 / tests
        margin = stdtrit(days - 1, level) * np.sqrt(without_a_day.var() * (days - 1))
        # A few days can agree by chance, more closely than their walks could show.
        least = ndtri(level) * np.sqrt((self.walk_variance / walks[shared].sum(axis=0)).sum())
        return Effect.of(total.sum(axis=0) / weight.sum(axis=0) @ sign, max(margin, least))

    def late_against_early(self, late_h: Hours) -> Effect | None:
        return self.effect(self.columns(late_h), self.columns(EARLY_H))

    def wearing_off(self) -> tuple[Hours, Effect] | None:
        """Return the hours late after a dose, and how much slower walks are then than early."""
        counts = [self.walks[:, self.columns(hours)].sum() for hours in LATE_H]
        late_h = LATE_H[0] if 4 * counts[0] >= counts[1] else LATE_H[1]
        effect = self.late_against_early(late_h)
        return (late_h, effect) if effect else None

    def against_the_rest(self, hours: Hours, tests: int = 1) -> Effect | None:
        return self.effect(self.columns(hours), ~self.columns(hours), tests=tests)

    def slowest(self) -> tuple[Hours, Effect] | None:
        """Return the span that is most surely slower than the rest, allowing for the search."""
        spans = self.spans
        found = [(one, e) for one in spans if (e := self.against_the_rest(one, len(spans)))]
        return max(found, key=lambda one: one[1].low, default=None)


def hours_of(starts: pd.Series, by: str, history: History) -> tuple[np.ndarray, np.ndarray]:
    """Return the hour of the day, or the hours since a dose and whether that dose is assumed."""
    if by == TIME_OF_DAY:
        hours = starts.dt.tz_convert(history.zone).dt.hour.to_numpy(float)
        return hours, np.zeros(len(hours), bool)
    dose = since_last_dose(starts, history)
    return dose.hours.to_numpy(), dose.assumed.to_numpy()


def on_one_treatment(days: list[date], history: History) -> list[date]:
    """Leave out the days up to the last change of treatment among them: its pattern is gone."""
    changes = [one.date for one in history.changes if days and one.date <= days[-1]]
    return [day for day in days if day > max(changes, default=date.min)]


def find_patterns(
    walks: pd.DataFrame, control: pd.DataFrame | None, history: History
) -> pd.DataFrame:
    """Return the `pattern_rows` of both kinds, over the latest days."""
    days = on_one_treatment(sorted(set(walks.date))[-LATEST_DAYS:], history)
    own, theirs = (None if one is None else one[one.date.isin(days)] for one in (walks, control))
    return pd.DataFrame(
        {"by": by} | row
        for by in sorted(EDGES_H)
        for row in pattern_rows(
            Pattern.of(own, by, history),
            None if theirs is None else Pattern.of(theirs, by, history),
        )
    )


def pattern_rows(own: Pattern, control: Pattern | None) -> list[dict[str, float | None]]:
    """Return a row for each span of hours that has walks.

    The walks of a `control` on the same days are sorted by the same doses. A pattern that both
    show belongs to the household's routine.
    """
    rows = []
    for hours in own.spans:
        span = own.columns(hours)
        row: dict[str, float | None] = {
            "from_h": hours[0],
            "to_h": hours[1],
            "days": int(own.walks[:, span].any(axis=1).sum()),
            "walks": int(own.walks[:, span].sum()),
            "assumed_walks": int(own.assumed[:, span].sum()),
        }
        for prefix, pattern in (("", own), ("control_", control)):
            effect = pattern.effect(span) if pattern else None
            values = (effect.percent, effect.low, effect.high) if effect else (None,) * 3
            row |= {
                prefix + name: value for name, value in zip(SLOWDOWN_COLUMNS, values, strict=True)
            }
        rows.append(row)
    return rows
