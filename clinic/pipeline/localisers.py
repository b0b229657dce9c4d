"""The stage that gives a set-up with no localiser one from its study folder's labels."""

from typing import Any

from clinic.models import Job, Labels
from clinic.pipeline.stage import Stage
from clinic.pipeline.training import Training
from localisation.localiser import CannotLearn, Localiser


class LocaliserStage(Stage[Localiser | str]):
    """New labels never replace a localiser by themselves: it would look like a change in people."""

    version = 1

    def __init__(self, job: Job) -> None:
        assert job.setup
        self.training = None if job.setup.localiser() else Training(job.setup)

    def inputs(self) -> dict[str, Any]:
        return self.training.inputs if self.training else {}

    def compute(self) -> Localiser | str:
        labels = self.training.labels if self.training else []
        if any(one.origin != Labels.Origin.FOLDER for one in labels):
            return "skipped, because someone must accept its localiser on the site"
        try:
            return self.training.train() if self.training else ""
        except CannotLearn as reason:
            return f"skipped, because {reason}"

    def store(self, result: Localiser | str) -> str:
        if self.training and isinstance(result, Localiser):
            self.training.store(result, accepted=True)
        return result if isinstance(result, str) else ""
