"""The nightly work as Celery tasks. The database, not the broker, knows what is left to do."""

from clinic.celery import app
from clinic.models import Job
from clinic.pipeline import runner


@app.task
def start_night() -> None:
    runner.reopen_work(given_up=False)
    # Whatever an earlier night left unfinished may have been lost with the broker or a worker.
    Job.objects.unfinished().update(state=Job.State.WAITING)
    for study_id in Job.objects.unfinished().values_list("study", flat=True).distinct():
        _queue_next(study_id)


@app.task
def run_job(job_id: int, study_id: int) -> None:
    """Train one localiser, or analyse one participant's day, or one study."""
    runner.run(job_id)
    _queue_next(study_id)


def _queue_next(study_id: int) -> None:
    """Queue what waits in the study's earliest unfinished stage."""
    waiting = runner.next_stage(Job.objects.filter(study=study_id)).filter(state=Job.State.WAITING)
    for job_id in list(waiting.values_list("pk", flat=True)):
        if waiting.filter(pk=job_id).update(state=Job.State.QUEUED):
            run_job.delay(job_id, study_id)
