"""The work as Celery tasks. The database, not the broker, knows what is left to do.

Any task may be lost, or delivered twice. Only `run_job` does slow work, on its stage's queue.
"""

import logging

from clinic.celery import NIGHT, QUICK, SLOW, app, queue_lengths
from clinic.database import lock
from clinic.models import Job, Study
from clinic.models.jobs import JobQuerySet
from clinic.pipeline import night, runner
from clinic.services import nights

# Redis serves the lowest first. Beat's tasks have 0, so they never wait behind jobs.
_AWAITED, _NEXT_FILE, _TONIGHT = 3, 6, 9

logger = logging.getLogger(__name__)


@app.task
def watch() -> None:
    """Start a night that is due, send again what may be lost, and report a night that is late."""
    nights.alert_operators()
    with lock("night"):
        last = nights.last_start()
        if not last or NIGHT.is_due(last).is_due:
            night.begin()
    _send_lost()
    queue_work()


@app.task
def start_night() -> None:
    with lock("night"):
        night.begin()
    queue_work()


@app.task
def queue_work() -> None:
    busy = Job.objects.unfinished().values_list("study")
    for (study_id,) in busy.union(Study.objects.exclude(open_nights=None).values_list("pk")):
        _queue_next(study_id)
    nights.close_finished()


@app.task
def run_job(job_id: int, study_id: int) -> None:
    runner.run(job_id, wait=False)
    _queue_next(study_id)
    nights.close_finished()


def _queue_next(study_id: int) -> None:
    """Queue what pages asked for and, if they are wanted now, the next stage of results."""
    jobs = Job.objects.filter(study=study_id)
    _send_waiting(jobs.filter(stage=Job.Stage.UPLOAD), _NEXT_FILE)
    _send_waiting(jobs.filter(stage__gt=Job.Stage.UPLOAD, stage__lt=Job.Stage.LOCALISER), _AWAITED)
    tonight = Study.objects.filter(pk=study_id, open_nights__isnull=False).exists()
    hurried = jobs.hurried("results").exists()
    if tonight or hurried:
        _send_waiting(runner.next_stage(jobs.of_results()), _AWAITED if hurried else _TONIGHT)
    if tonight and not jobs.of_results().unfinished().exists():
        for failure in night.finish(study_id):
            logger.error(failure)


def _send_waiting(jobs: JobQuerySet, priority: int) -> None:
    waiting = jobs.filter(state=Job.State.WAITING)
    for job in waiting.order_by("pk").only("study", "stage"):
        if waiting.filter(pk=job.pk).update(state=Job.State.QUEUED):
            _send(job, priority)


def _send_lost() -> None:
    """A job that is in truth running holds its lock, so its second task ends at once."""
    ticks = len(app.conf.beat_schedule)  # beat sends its tasks together
    drained = {queue for queue, length in queue_lengths().items() if length <= ticks}
    sent = Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])
    for job in sent.order_by("pk").only("study", "stage", "state"):
        if job.state == Job.State.RUNNING or _queue_of(job) in drained:
            _send(job, _AWAITED)


def _send(job: Job, priority: int) -> None:
    run_job.apply_async((job.pk, job.study_id), queue=_queue_of(job), priority=priority)


def _queue_of(job: Job) -> str:
    return QUICK if job.stage < Job.Stage.CANDIDATE else SLOW
