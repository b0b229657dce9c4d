"""A person's walks over time, beside those of someone in the same home."""

from typing import Any

from clinic import queries
from clinic.models import Participant
from clinic.templatetags.figures import MISSING
from clinic.templatetags.links import walks_url
from clinic.web.charts.trend import Marks, trend_figure
from clinic.web.dates import Dates
from medstate.alerts.episodes import day_text
from medstate.course import Course
from medstate.trend import step_days, trend


class Trend:
    def __init__(
        self,
        courses: dict[Participant, Course],
        dates: Dates,
        pair: str,
        changes: Marks,
        height: int,
    ) -> None:
        """The first of the `courses` is the subject's."""
        self.pair, self.step_days = pair, step_days(*dates)
        self.series = [
            (person.code, [self._row(person, row) for row in queries.records(table.round(2))])
            for person, course in courses.items()
            for table in [trend(course, *dates, pair)]
        ]
        self.has_two_baselines = len({row["baseline_from"] for row in self.series[0][1]}) > 1
        self.figure = trend_figure(dict(self.series), dates, changes, pair, height)

    def _row(self, person: Participant, row: dict[str, Any]) -> dict[str, Any]:
        def worded(form: str, *names: str) -> str:
            values = [row[name] for name in names]
            return MISSING if None in values else " to ".join(form.format(one) for one in values)

        pace = "{:.1f} s" if self.pair else "{:+z.0f}%"
        interval = "" if row["low"] is None else f" ({worded(pace, 'low', 'high')})"
        over_cap = f", {row['over_cap']:.0f} over the cap" if row["over_cap"] else ""
        return row | {
            "url": walks_url(person.pk, row["first"], row["last"], pair=self.pair),
            "days": " to ".join(map(day_text, sorted({row["first"], row["last"]}))),
            "cells": [
                worded(pace, "value") + interval,
                worded(pace, "usual_low", "usual_high"),
                worded("{:.0f}", "walks") + over_cap,
                worded("{:.1f}", "rate"),
                worded("{:.1f}", "usual_rate_low", "usual_rate_high"),
            ],
        }
