"""What the page of a change of treatment shows."""

from typing import Any

from clinic import queries
from clinic.models import Participant, TreatmentChange
from clinic.templatetags.links import walks_url
from clinic.web.charts.trend import change_figure
from clinic.web.dates import today_of
from medstate.before_after import BeforeAfter, CannotCompare, Span, reach_of
from medstate.course import Course


class ChangePage:
    def __init__(self, person: Participant, change: TreatmentChange, course: Course | None) -> None:
        self.person, self.change, self.spans = person, change, []
        widest = reach_of(change.date, [])
        try:
            if change.date >= today_of(person):
                raise CannotCompare("The days after it are still to come")
            if not course:
                raise CannotCompare("No day has been analysed yet")
            found = BeforeAfter.of(course, change.date, queries.treatment_of(person, widest))
        except CannotCompare as why:
            self.verdict = f"There is no comparison. {why}."
            return
        self.verdict = found.verdict()
        self.poor_setups = queries.poor_setups(person, widest)
        named = {"Long run": found.long_run, "Week before": found.before, "After": found.after}
        self.spans = [self._span(name, span) for name, span in named.items()]
        self.effects = {
            "Time that walks take": found.effects("pace"),
            "Number of walks": found.effects("activity"),
        }
        self.figure = change_figure(self.spans, change.date)

    def _span(self, name: str, span: Span) -> dict[str, Any]:
        days, pk = span.days, self.person.pk
        table = days.assign(first=days.index, last=days.index).round(2)
        rows = [
            row | {"url": walks_url(pk, row["first"], row["last"])}
            for row in queries.records(table)
        ]
        if not rows:
            return {"name": name, "rows": [], "percent": None}
        first, last = days.index[[0, -1]]
        return {
            "name": name,
            "rows": rows,
            "first": first,
            "last": last,
            "url": walks_url(pk, first, last),
            "walks": len(span.walks),
            "rate": 3600 * len(span.walks) / days.observed_s.sum(),
            "percent": span.percent,
            "wearing_off": span.wearing_off,
        }
