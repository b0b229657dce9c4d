"""The stage of one participant's day. A walk by staff is cut out of it, whoever's band it used."""

from dataclasses import asdict
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q

from clinic import queries
from clinic.models import (
    Gap,
    Job,
    LongCrossing,
    Participant,
    Segment,
    Transition,
    Visit,
    Walk,
    Window,
)
from clinic.pipeline import marking
from clinic.pipeline.stage import Stage
from clinic.services import revisions
from medstate.day import MARGIN, DayResult, analyse_day
from medstate.rules import day_bounds


class DayStage(Stage[DayResult | None]):
    version = 3
    in_parallel = True

    def __init__(self, job: Job) -> None:
        assert job.participant and job.date
        self.participant, self.date, self.study = job.participant, job.date, job.study
        self.setup = self.participant.home.setup_on(self.date)
        self.home, self.localiser = self.setup.describe(), self.setup.localiser()
        start, end = day_bounds(self.date, self.home.zone)
        walked = _walked(self.participant, start, end)
        segments = Segment.objects.of(self.participant)
        until = end + MARGIN
        if withdrawn := self.participant.withdrawn:
            until = min(until, day_bounds(withdrawn, self.home.zone)[0])
        self.signals = queries.signals_in(segments, start - MARGIN, until, walked)
        excluded = self.participant.excluded.filter(start__lt=end, end__gt=start)
        self.excluded = list(excluded.values_list("start", "end", "reason"))
        for first, last in walked:
            if first < end and last > start:
                self.excluded.append((first, last, "staff walked the home to teach it"))
        if self.setup.applies_from == self.date and self.setup.begins > start:
            self.excluded.append((start, self.setup.begins, "the set-up changed later that day"))

    def inputs(self) -> dict[str, Any]:
        return {
            "home": asdict(self.home),
            "setup": self.setup.applies_from.isoformat(),
            "localiser": self.localiser and self.localiser.checksum,
            "localiser_id": self.localiser and self.localiser.pk,  # a twin is another baseline
            "settings": asdict(self.study.rules),
            "signals": self.signals,
            "excluded": [
                [start.isoformat(), end.isoformat(), why] for start, end, why in self.excluded
            ],
        }

    def compute(self) -> DayResult | None:
        localiser = queries.load_localiser(self.localiser.checksum) if self.localiser else None
        recordings = queries.load_recordings(self.signals)
        return analyse_day(
            recordings, self.date, self.home, localiser, self.study.rules, self.excluded
        )

    def store(self, result: DayResult | None) -> str:
        marking.mark_study(self.study)  # first, so the study's stage never sees half a change
        revisions.note_day(self.participant, self.date)
        self.participant.days.filter(date=self.date).delete()
        if result:
            day = self.participant.days.create(
                date=self.date,
                setup=self.setup,
                localiser=self.localiser,
                inputs=self.provenance(),
                longest_stay_s=result.longest_stay_s,
                night_toilet_visits=result.night_toilet_visits,
            )
            for model, table in (
                (Visit, result.visits),
                (Gap, result.gaps),
                (Transition, result.transitions),
                (LongCrossing, result.long_crossings),
                (Window, result.windows),
            ):
                rows: list[Any] = [model(day=day, **row) for row in queries.records(table)]
                model.objects.bulk_create(rows)
        return ""


def _walked(person: Participant, start: datetime, end: datetime) -> list[tuple[datetime, datetime]]:
    """Return the periods of their home's walks, and of any elsewhere on a band that is theirs."""
    around = start - timedelta(1), end + timedelta(1)
    walks = Walk.objects.filter(home__study=person.study_id).select_related("home").defer("taps")
    theirs = [
        walk
        for walk in walks.filter(Q(home=person.home_id) | Q(start__range=around))
        if walk.home_id == person.home_id
        or any(one.participant_id == person.pk for one in walk.borrowed())
    ]
    return sorted(walk.period for walk in theirs if walk.period)
