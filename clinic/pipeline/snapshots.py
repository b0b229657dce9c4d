"""The stage that locks a snapshot which someone asked for on a page."""

from typing import Any

from clinic.models import Job
from clinic.pipeline.stage import Stage
from localisation.errors import InputError
lazy from clinic.services import snapshots  # whose manifests list the stages


class SnapshotStage(Stage[str]):
    """Locking stores its own result, whole or not at all. What is left is any refusal."""

    version = 0  # never raised: a snapshot is not made again

    def __init__(self, job: Job) -> None:
        assert job.snapshot
        self.asked = job.snapshot

    def inputs(self) -> dict[str, Any]:
        return {"request": self.asked.pk}

    def compute(self) -> str:
        asked = self.asked
        try:
            snapshots.lock(
                asked.study,
                asked.name,
                asked.asked_by,
                formats=asked.formats,
                pseudonymous=asked.pseudonymous,
                even_if_behind=asked.even_if_behind,
            )
        except InputError as refusal:
            return str(refusal)
        return ""

    def store(self, result: str) -> str:
        return result
