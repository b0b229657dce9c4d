"""What the page of one participant's day shows."""

from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import Max, Min, Q

from clinic import queries
from clinic.models import Analysis, Participant
from clinic.templatetags.figures import probability
from clinic.templatetags.links import walks_url
from clinic.web.pages.sources import Sources
from medstate.baseline import FROZEN_DAYS
from medstate.doses import assumed_doses
from medstate.rules import day_bounds
from medstate.transitions import pair_name
from medstate.windows import in_usable_windows


class DayPage:
    def __init__(self, person: Participant, day: date) -> None:
        self.person, self.date, self.zone = person, day, person.home.zone
        self.start, self.end = day_bounds(day, self.zone)
        self.has_states = person.has_parkinsons
        self.neighbours = person.days.aggregate(
            previous=Max("date", filter=Q(date__lt=day)), next=Min("date", filter=Q(date__gt=day))
        )
        self.job = person.jobs.out_of_date().filter(date=day).first()
        self.day = person.days.select_related("setup__home", "localiser").filter(date=day).first()
        if not self.day:
            return
        self.visits, self.gaps = list(self.day.visits.all()), list(self.day.gaps.all())
        self.long_crossings = list(self.day.longcrossings.all())
        self.states = list(person.states.filter(start__lt=self.end, end__gt=self.start))
        self.doses = list(person.doses.filter(time__gte=self.start, time__lt=self.end))
        self.assumed = assumed_doses({day}, queries.treatment_of(person, (day, day)))
        self.sources = Sources.of(person, [day])
        self.poor_setups = queries.poor_setups(person, (day, day))
        analysis = Analysis.objects.filter(study=person.study)
        self.validation = analysis.values_list("validation", flat=True).first()
        self.untimed = self.day.setup.why_untimed(self.day.localiser)
        self.cap_s = person.study.rules.max_transition_s
        since = person.days.filter(date=day).values("finding__baseline_from")
        period = person.days.filter(finding__baseline_from__in=since)
        self.baseline_days = period.filter(finding__in_baseline=True).count()
        self.baseline_is_provisional = self.baseline_days < FROZEN_DAYS

        windows = queries.windows_of(person, day=self.day)
        transitions = queries.transitions_of(person, day=self.day)
        counted = in_usable_windows(transitions, windows)
        named = [pair_name(*pair) for pair in self.day.setup.pairs] or counted.pair
        counted = counted[counted.pair.isin(() if self.untimed else named)]
        self.transitions = queries.records(
            transitions.assign(counted=transitions.index.isin(counted.index))
        )
        pairs = counted.groupby(["window", "pair"]).duration_s.agg(["count", "mean"]).reset_index()
        self.windows: list[dict[str, Any]] = [
            row
            | {
                "pairs": queries.records(pairs[pairs.window == pk]),
                # As pairs, because a template would take a room called "items" for the method.
                "worn": sorted(row["worn_s"].items()),
                "health": sorted(row["gateways"].items()),
                "rooms": sorted(row["room_s"].items()),
                "url": self._walks_in(row),
                "observed_h": row["observed_s"] / 3600,
                "off_text": probability(row["off_probability"]),
            }
            for pk, row in zip(windows.index, queries.records(windows), strict=True)
        ]
        self.has_estimates = bool(windows.off_probability.notna().any())

    def events(self) -> list[tuple[str, str, str]]:
        """Return the start, end and description of all else that the timeline draws."""
        events: list[tuple[datetime, datetime | None, str]] = [
            *((one.start, one.end, one.room) for one in self.visits),
            *((one.start, one.end, f"({one.cause})") for one in self.gaps),
            *((one.start, one.end, f"Recorded {one.state}") for one in self.states),
            *(
                (
                    one.start,
                    one.start + timedelta(seconds=one.duration_s),
                    f"Over the cap: {one.origin} to {one.destination}",
                )
                for one in self.long_crossings
            ),
            *((one.time, None, f"Took {one}") for one in self.doses),
            *((at, None, "A dose is assumed, from the usual times") for at in self.assumed),
        ]
        return [
            (self._clock(start), self._clock(end) if end else "", what)
            for start, end, what in sorted(events, key=lambda event: event[0])
        ]

    def _walks_in(self, window: dict[str, Any]) -> str:
        from_h, to_h = (window[edge].astimezone(self.zone).hour for edge in ("start", "end"))
        return walks_url(self.person.pk, self.date, self.date, by="clock", from_h=from_h, to_h=to_h)

    def _clock(self, moment: datetime) -> str:
        local = moment.astimezone(self.zone)
        return f"{local:%H:%M:%S}" + ("" if local.date() == self.date else f", {local:%d %b}")
