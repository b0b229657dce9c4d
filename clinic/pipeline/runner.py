"""Runs jobs, for `homegait nightly` and for the Celery workers alike."""

import logging
import time
from typing import Any

from django.db import Error, connection, transaction
from django.db.models import Min
from django.utils import timezone

from clinic.database import lock
from clinic.models.jobs import Job, JobQuerySet
from clinic.pipeline.candidates import CandidateStage
from clinic.pipeline.days import DayStage
from clinic.pipeline.localisers import LocaliserStage
from clinic.pipeline.outages import is_outage
from clinic.pipeline.silences import SilenceStage
from clinic.pipeline.snapshots import SnapshotStage
from clinic.pipeline.stage import Stage
from clinic.pipeline.studies import StudyStage
from clinic.pipeline.uploads import UploadStage, WearersStage
from clinic.pipeline.walks import WalkStage

MAX_ATTEMPTS = 3
_DATABASE_PATIENCE_S = 300
STAGES: dict[int, type[Stage[Any]]] = {
    Job.Stage.UPLOAD: UploadStage,
    Job.Stage.WEARERS: WearersStage,
    Job.Stage.WALK: WalkStage,
    Job.Stage.CANDIDATE: CandidateStage,
    Job.Stage.SNAPSHOT: SnapshotStage,
    Job.Stage.LOCALISER: LocaliserStage,
    Job.Stage.DAY: DayStage,
    Job.Stage.SILENCE: SilenceStage,
    Job.Stage.STUDY: StudyStage,
}

logger = logging.getLogger(__name__)


def reopen_work() -> None:
    """Reopen what failed but has tries left, and what an older version of a method made."""
    Job.objects.failed().filter(attempts__lt=MAX_ATTEMPTS).update(state=Job.State.WAITING)
    for number, stage in STAGES.items():
        older = Job.objects.filter(stage=number, version__lt=stage.version, state=Job.State.DONE)
        older.update(state=Job.State.WAITING)
    # Data that fails to come marks nothing, so each study is looked at every night.
    Job.objects.filter(stage=Job.Stage.SILENCE, state=Job.State.DONE).update(
        state=Job.State.WAITING
    )


def next_stage(jobs: JobQuerySet) -> JobQuerySet:
    """Return the unfinished jobs of the earliest stage that has any."""
    return jobs.unfinished().filter(stage=jobs.unfinished().aggregate(first=Min("stage"))["first"])


def run(job_id: int, *, wait: bool = True) -> bool:
    """Bring one job up to date, unless it is. Return whether this call stored a new result.

    With `wait` false, a job that someone else is running is left to them. An outage is
    raised, and costs the job no try.
    """
    stored = False
    with lock(f"job {job_id}", wait=wait) as held:
        while held and (job := Job.objects.unfinished().filter(pk=job_id).first()):
            stored |= _attempt(job)
    return stored


def _attempt(job: Job) -> bool:
    row = Job.objects.filter(pk=job.pk)
    if job.attempts >= MAX_ATTEMPTS:
        _fail(row, "its process died each time that it was tried")
        return False
    try:
        # Counted before the work, so that a job that kills its process is not tried for ever.
        row.update(state=Job.State.RUNNING, attempts=job.attempts + 1)
        stage = STAGES[job.stage](job)
        fingerprint = stage.fingerprint()
        changed = fingerprint != job.fingerprint
        result = stage.compute() if changed else None
        with transaction.atomic():
            # Writers mark this row, so holding it keeps the inputs still until the commit.
            if STAGES[job.stage](row.select_for_update().get()).fingerprint() != fingerprint:
                row.update(state=Job.State.WAITING, attempts=0)
                return False
            row.update(
                message=stage.store(result) if changed else job.message,
                state=Job.State.DONE,
                attempts=0,
                hurried=False,
                version=stage.version,
                fingerprint=fingerprint,
                finished_at=timezone.now(),
            )
    except Exception as error:  # one bad day must not stop the others
        message = f"{type(error).__name__}: {error}"
        if is_outage(error):
            _put_back(row, job.attempts, message)
            raise
        logger.info("Job %s failed", job.pk, exc_info=True)
        # A job that was marked meanwhile has new inputs, and gets another try.
        _fail(row.filter(state=Job.State.RUNNING), message)
        return False
    return changed


def _put_back(row: JobQuerySet, attempts: int, message: str) -> None:
    """Give back a try, which may mean waiting for the database."""
    tried = row.filter(attempts__gt=attempts)  # unless it was marked, or done by someone else
    deadline = time.monotonic() + _DATABASE_PATIENCE_S
    while time.monotonic() < deadline:
        try:
            tried.update(state=Job.State.QUEUED, attempts=attempts, message=message, fingerprint="")
            return
        except Error:
            connection.close()
            time.sleep(1)


def _fail(row: JobQuerySet, message: str) -> None:
    row.update(state=Job.State.FAILED, message=message, fingerprint="", hurried=False)
