"""What the page of one participant, and their visit report, show of some dates."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Q

from clinic import queries
from clinic.models import Analysis, Participant, ParticipantFinding
from clinic.templatetags.links import walks_url
from clinic.web.charts.comparisons import pattern_figure
from clinic.web.charts.style import room_colours
from clinic.web.charts.trend import SETUP, TREATMENT
from clinic.web.dates import Dates, count_days
from clinic.web.pages.calendar import Calendar
from clinic.web.pages.standing import Standing
from clinic.web.pages.trend import Trend
from medstate.baseline import FROZEN_DAYS
from medstate.course import Course
from medstate.patterns import LATEST_DAYS, SINCE_DOSE, TIME_OF_DAY, pattern_rows
from medstate.sentences import three_sentences
from medstate.summary import MIN_PATTERN_DAYS, Summary


def chosen_dates(standing: Standing, first: date | None, last: date | None) -> Dates | None:
    """Keep to the dates that are due. With none chosen, end on the latest data, however old."""
    if not standing.glance or not standing.due:
        return None
    last = min(last or (standing.due[1] if first else standing.glance.last), standing.due[1])
    first = max(first or last - timedelta(LATEST_DAYS - 1), standing.due[0])
    return (first, last) if first <= last else None


class ParticipantPage:
    def __init__(
        self,
        person: Participant,
        course: Course,
        dates: Dates,
        *,
        pair: str = "",
        until: date | None = None,
        compact: bool = False,
    ) -> None:
        self.person, self.course, self.dates, self.compact = person, course, dates, compact
        self.first, self.last = dates
        self.poor_setups = queries.poor_setups(person, dates)
        findings = ParticipantFinding.objects.select_related("control").only("control", "rank_sum")
        found = findings.filter(participant=person).first()
        self.rank_sum = found and found.rank_sum
        self.housemate = (found and found.control) or self._partner()
        self.their_course = queries.course_of(self.housemate) if self.housemate else None
        self.history = queries.treatment_of(person, dates)
        # Only a control's change points to the home. Another patient's may be their own disease.
        self.control = self.housemate if found and found.control and self.their_course else None
        beside = self.their_course if self.control else None
        self.summary = Summary.of(course, beside, self.history, *dates)
        self.shown = course.between(*dates)
        self.pairs = sorted(self.shown.walks.pair.unique())
        self.pair = pair if pair in self.pairs else ""
        self.calendar = Calendar(person, dates, until)
        analysis = Analysis.objects.filter(study=person.study)
        self.validation = analysis.values_list("validation", flat=True).first()

    def sentences(self) -> list[str]:
        usable = int((self.shown.windows.fault == "").sum())
        due = count_days(self.dates) * self.person.study.rules.windows_per_day
        return three_sentences(self.summary, str(self.control), usable, due)

    def evidence(self) -> Iterator[tuple[str, str]]:
        """Name each set of walks that the sentences rest on, with its address."""
        if change := self.summary.change:
            sets = {
                "the latest days": list(change.recent.index),
                "the baseline": list(change.reference.index),
                "the pattern": self.summary.pattern_days,
            }
            for name, days in sets.items():
                if days:
                    yield name, walks_url(self.person.pk, days[0], days[-1])

    @property
    def wears_off(self) -> bool:
        rhythm = self.summary.earlier or self.summary.wearing_off
        return bool(rhythm and rhythm.stands_out and not rhythm.is_shared)

    @property
    def tested_from(self) -> date | None:
        """Return when the baseline of the rank-sum test began."""
        days = self.course.days
        return max(days.baseline_from[days.in_baseline], default=None)

    def limits(self) -> Iterator[str]:
        """Say what this person's data cannot tell."""
        windows = self.calendar.windows
        reasons = windows.no_probability_reason[windows.fault == ""]
        if self.person.has_parkinsons:
            if len(reasons) and not self.calendar.has_estimates:
                yield f"Whether a window was ON or OFF: there is no estimate. {reasons.iloc[-1]}."
            if not self.rank_sum:
                yield "How much slower OFF is than ON: that takes walks in both recorded states."
            if not self.summary.wearing_off:
                yield (
                    "Whether doses wear off now: that takes the times of levodopa, and timed walks "
                    f"on {MIN_PATTERN_DAYS} days of one treatment."
                )
            if not self.control:
                yield "Whether a change comes from the home: no control is measured there."
        if 0 < len(self.baseline) < FROZEN_DAYS:
            yield (
                f"What is usual for them, for certain: the baseline has {len(self.baseline)} "
                f"of its {FROZEN_DAYS} days."
            )

    @cached_property
    def baseline(self) -> list[date]:
        """The days of the baseline that the latest shown day is set against."""
        days, shown = self.course.days, self.shown.days
        if shown.empty:
            return []
        return list(
            days.index[days.in_baseline & (days.baseline_from == shown.baseline_from.iloc[-1])]
        )

    @cached_property
    def trend(self) -> Trend:
        courses = {self.person: self.course}
        if self.housemate and self.their_course:
            courses[self.housemate] = self.their_course
        changes = [(one.date, TREATMENT) for one in self.history.changes]
        changes += [(one.applies_from, SETUP) for one in self.person.home.setups.all()]
        return Trend(courses, self.dates, self.pair, changes, 215 if self.compact else 380)

    @cached_property
    def by_dose(self) -> dict[str, Any] | None:
        return self._pattern(SINCE_DOSE, "dose", "hours since a dose")

    @cached_property
    def by_clock(self) -> dict[str, Any] | None:
        return self._pattern(TIME_OF_DAY, "clock", "hour of the day")

    @cached_property
    def rooms(self) -> list[dict[str, Any]]:
        own = self._room_shares(self.course)
        theirs = self._room_shares(self.their_course) if self.their_course else {}
        colours = room_colours(
            [*dict.fromkeys([*self.person.home.setup_on(self.last).rooms, *own])]
        )
        return [
            {"name": room, "colour": colours[room], "share": share, "theirs": theirs.get(room)}
            for room, share in own.items()
        ]

    def _pattern(self, by: str, clock: str, title: str) -> dict[str, Any] | None:
        pattern = self.summary.patterns.get(by)
        if not pattern or not pattern.spans:
            return None
        days = self.summary.pattern_days
        rows: list[dict[str, Any]] = pattern_rows(pattern, self.summary.housemate_patterns.get(by))
        for row in rows:
            span = {"by": clock, "from_h": row["from_h"], "to_h": row["to_h"], "compared": 1}
            row["label"] = f"{row['from_h']}–{row['to_h']}"  # noqa: RUF001
            row["url"] = walks_url(self.person.pk, days[0], days[-1], **span)
            if self.control:
                span["doses_of"] = self.person.pk
                row["control_url"] = walks_url(self.control.pk, days[0], days[-1], **span)
        names = [one.code for one in (self.person, self.control) if one]
        drawn = [row for row in rows if row["slowdown_percent"] is not None]
        return {
            "rows": rows,
            "title": title,
            "assumed": sum(row["assumed_walks"] for row in rows),
            "figure": drawn and pattern_figure(drawn, names, title, 140 if self.compact else 260),
        }

    def _room_shares(self, course: Course) -> dict[str, float]:
        seconds = course.between(*self.dates).rooms.groupby("room").room_s.sum()
        return (seconds / seconds.sum()).sort_values(ascending=False).to_dict()

    def _partner(self) -> Participant | None:
        """Return their partner in the home, or the patient whose control they are."""
        person = self.person
        linked = Q(pk=person.partner_id) | Q(partner=person) | Q(finding__control=person)
        return person.home.participants.filter(linked).order_by("code").first()
