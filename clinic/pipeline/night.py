"""A whole night's work in this process, or the part of it that cannot wait."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from django.db import connection, transaction
from tqdm import tqdm

from clinic.models.jobs import Job, JobQuerySet
from clinic.pipeline import runner
from clinic.services import digests, nights, uploads

_THREADS = 2  # each holds a day in memory; Celery workers are the way to use more cores


def begin() -> None:
    uploads.discard_old()
    with transaction.atomic():
        runner.reopen_work()
        nights.begin()


def finish(study_id: int) -> list[str]:
    """End a study's night with its email. Return any failures to send it."""
    failures = digests.send_digests(study_id)
    nights.finish(study_id)
    return failures


def run_night() -> Counter[int]:
    """Do all that is out of date. Return how many results each stage stored."""
    nights.alert_operators()
    begin()
    stored: Counter[int] = Counter()
    wait = False  # first take what nobody else is running, and only then wait for the rest
    # A job that was tried before may kill the process, so it goes last, and takes no other along.
    while jobs := list(runner.next_stage(Job.objects.all()).order_by("attempts", "pk")):
        stage = Job.Stage(jobs[0].stage)
        threads = _THREADS if runner.STAGES[stage].in_parallel and not jobs[-1].attempts else 1
        with ThreadPoolExecutor(threads) as pool:
            results = pool.map(partial(_run, wait=wait), [job.pk for job in jobs])
            progress = tqdm(results, stage.label, len(jobs), leave=False, disable=None)
            count = sum(progress)
        stored[stage] += count
        wait = not count
    return stored


def run_hurried(lane: str) -> None:
    """Do a lane's work that does not wait for the night, leaving what others are running."""
    hurried = Job.objects.hurried(lane)
    for study in list(hurried.values_list("study", flat=True).distinct()):
        jobs = (Job.objects.of_results() if lane == "results" else hurried).filter(study=study)
        # Later stages first among uploads, so that each file is finished before the next is read.
        order = ("-stage", "pk") if lane == "uploads" else ("pk",)
        taken: set[int] = set()
        while job := _ready(jobs, lane).exclude(pk__in=taken).order_by(*order).first():
            if not runner.run(job.pk, wait=False) and jobs.unfinished().filter(pk=job.pk):
                taken.add(job.pk)


def _ready(jobs: JobQuerySet, lane: str) -> JobQuerySet:
    return runner.next_stage(jobs) if lane == "results" else jobs


def _run(job_id: int, wait: bool) -> bool:
    try:
        return runner.run(job_id, wait=wait)
    finally:
        connection.close()  # this thread's own
