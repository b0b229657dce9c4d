"""The stage that trains a localiser for someone to accept, and reports how well it does."""

from dataclasses import asdict
from typing import Any

from clinic.models import Job
from clinic.pipeline import training
from clinic.pipeline.stage import Stage
from clinic.services import localisers
from localisation import catalogue
from localisation.acceptance import hold_out
from localisation.advisor import advise
from localisation.localiser import CannotLearn, Localiser

type Report = dict[str, Any]


class CandidateStage(Stage[tuple[Localiser | None, Report] | str]):
    """If the localiser in use was made from the same inputs, it gets the report itself."""

    version = 1

    def __init__(self, job: Job) -> None:
        assert job.setup
        self.setup, self.training = job.setup, training.Training(job.setup)
        self.cap_s = job.study.rules.max_transition_s
        standing = self.setup.localiser(), self.setup.candidate()
        self.made = next((one for one in standing if one and self.training.made(one)), None)

    def inputs(self) -> dict[str, Any]:
        return self.training.inputs | {"made": self.made and self.made.pk}

    def compute(self) -> tuple[Localiser | None, Report] | str:
        if self.made and self.made.report:
            return None, self.made.report
        try:
            trained = None if self.made else self.training.train()
        except CannotLearn as reason:
            return str(reason)
        home, lessons = self.training.home, self.training.lessons
        figures = hold_out(catalogue.METHODS[training.METHOD], home, lessons, self.cap_s)
        advice = advise(home, lessons)
        return trained, {"figures": asdict(figures), "advice": advice and asdict(advice)}

    def store(self, result: tuple[Localiser | None, Report] | str) -> str:
        unaccepted = self.setup.localisers.filter(accepted_at=None)
        localisers.destroy(unaccepted.exclude(pk=self.made.pk if self.made else 0))
        if isinstance(result, str):
            return result
        trained, report = result
        made = self.training.store(trained, accepted=False) if trained else self.made
        assert made
        localisers.grade(made, report)
        return ""
