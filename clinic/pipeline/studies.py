"""The last stage: ON/OFF estimates and Wilcoxon tests, from all of a study's days."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import cache
from typing import Any

from clinic import queries
from clinic.models import Analysis, Day, Job, Localiser, Participant, RecordedState, StateEstimate
from clinic.pipeline.stage import Stage
from medstate.findings import Findings, History, analyse_study


class StudyStage(Stage[Findings]):
    version = 1

    def __init__(self, job: Job) -> None:
        self.study = job.study
        self.people = self.study.participants.filter(group=Participant.Group.PD)
        # A day is replaced, never edited, so its id stands for all that is in it.
        days = Day.objects.filter(participant__in=self.people)
        self.days = sorted(days.values_list("pk", flat=True))
        states = RecordedState.objects.filter(participant__in=self.people)
        self.states = sorted(states.values_list("participant", "start", "end", "state"))

    def inputs(self) -> dict[str, Any]:
        return {"settings": asdict(self.study.rules), "days": self.days, "states": self.states}

    def compute(self) -> Findings:
        return analyse_study(self._histories(), self.study.rules)

    def store(self, result: Findings) -> str:
        Analysis.objects.filter(study=self.study).delete()
        analysis = Analysis.objects.create(
            study=self.study,
            fingerprint=self.fingerprint(),
            validation=asdict(result.validation) if result.validation else None,
            wilcoxon=[{"pair": pair} | asdict(test) for pair, test in result.wilcoxon.items()],
        )
        estimates = queries.records(result.estimates.reset_index(names="window_id"))
        StateEstimate.objects.bulk_create(
            (StateEstimate(analysis=analysis, **row) for row in estimates), batch_size=2000
        )
        return ""

    def _histories(self) -> Iterator[History]:
        pairs = cache(queries.reported_pairs)
        for person in sorted(self.people, key=lambda person: person.code):
            used = Localiser.objects.filter(days__participant=person).distinct()
            for localiser in used.order_by("setup__applies_from", "pk"):
                yield History(
                    person.code,
                    localiser.checksum,
                    queries.windows_of(person, day__localiser=localiser),
                    queries.transitions_of(person, day__localiser=localiser),
                    queries.states_of(person),
                    pairs(localiser.setup),
                )
