"""The stage that notices data which has not come.

It alone rests on today's date, so a study's findings need not be redone as the days pass.
"""

from collections import defaultdict
from datetime import date
from typing import Any

from django.db.models import Count, Exists, Max, Min, OuterRef, Sum
from django.utils import timezone

from clinic.models import Day, ExcludedPeriod, Job, Participant, Window
from clinic.pipeline import histories
from clinic.pipeline.stage import Stage
from clinic.services import alerts
from medstate import usability
from medstate.alerts.episodes import NO_DATA, Episode
from medstate.alerts.technical import last_day_due, no_data_episodes
from medstate.history import History


class SilenceStage(Stage[dict[Participant, list[Episode]]]):
    version = 1

    def __init__(self, job: Job) -> None:
        self.people, self.thresholds = histories.people_of(job.study), job.study.thresholds
        self.days = Day.objects.filter(participant__study=job.study)
        # A day is replaced by one with a higher id, never edited, so the ids' sum shows a change.
        spans = self.days.values_list("participant").annotate(
            Min("date"), Max("date"), Count("pk"), Sum("pk")
        )
        self.recorded = {person: span for person, *span in spans.order_by("participant")}
        self.excluded: dict[int, list[usability.Exclusion]] = defaultdict(list)
        for one in ExcludedPeriod.objects.filter(participant__study=job.study).order_by("pk"):
            self.excluded[one.participant_id].append((one.start, one.end, ""))
        self.due = {person: self._due(person) for person in self.people}

    def inputs(self) -> dict[str, Any]:
        return {
            "least_days": self.thresholds.no_data_days,
            "people": [
                [one.pk, one.home.timezone, due, self.recorded.get(one.pk), self.excluded[one.pk]]
                for one, due in self.due.items()
            ],
        }

    def compute(self) -> dict[Participant, list[Episode]]:
        with_data = Window.objects.filter(day=OuterRef("pk")).exclude(fault=usability.NO_DATA)
        heard = defaultdict(set)
        for pk, day in self.days.filter(Exists(with_data)).values_list("participant", "date"):
            heard[pk].add(day)
        least_days = self.thresholds.no_data_days
        return {
            one: list(no_data_episodes(heard[one.pk], self._history(one), least_days))
            for one in self.people
        }

    def store(self, result: dict[Participant, list[Episode]]) -> str:
        for person, episodes in result.items():
            alerts.reconcile(person, episodes, among=person.alerts.filter(kind=NO_DATA))
        return ""

    def _due(self, person: Participant) -> tuple[date, date] | None:
        """Return the first and last days whose data should have come."""
        recorded = self.recorded.get(person.pk, [])[:2]
        if not (first := person.enrolled or min(recorded, default=None)):
            return None
        known = [first, *recorded, *(end.date() for _, end, _ in self.excluded[person.pk])]
        today = timezone.localdate(timezone=person.home.zone)
        last = last_day_due(max(known), today, self.thresholds)
        return first, min(last, person.last_day or last)

    def _history(self, person: Participant) -> History:
        return History(
            person.code,
            person.has_parkinsons,
            person.home.zone,
            spells=[],
            excluded=self.excluded[person.pk],
            expected=self.due[person],
        )
