"""The nightly work as Celery tasks. The database, not the broker, knows what is left to do."""

import logging

from clinic.celery import app
from clinic.models import Job, Study
from clinic.pipeline import night, runner
from clinic.services.digests import send_digests

logger = logging.getLogger(__name__)


@app.task
def start_night() -> None:
    runner.reopen_work(given_up=False)
    # Whatever an earlier night left unfinished may have been lost with the broker or a worker.
    Job.objects.unfinished().update(state=Job.State.WAITING)
    for study_id in Study.objects.values_list("pk", flat=True):
        _queue_next(study_id)


@app.task
def catch_up(lane: str) -> None:
    night.run_hurried(lane)


@app.task
def run_job(job_id: int, study_id: int) -> None:
    """Train one localiser, or analyse one participant's day, or one study."""
    runner.run(job_id)
    _queue_next(study_id)


def _queue_next(study_id: int) -> None:
    """Queue what waits in the study's earliest unfinished stage. After the last, send its email."""
    unfinished = runner.next_stage(Job.objects.of_results().filter(study=study_id))
    if not unfinished.exists():
        for failure in send_digests(study_id):
            logger.error(failure)
    waiting = unfinished.filter(state=Job.State.WAITING)
    for job_id in list(waiting.values_list("pk", flat=True)):
        if waiting.filter(pk=job_id).update(state=Job.State.QUEUED):
            run_job.delay(job_id, study_id)
