"""A whole night's work in this process, or the part of it that cannot wait."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from django.db import connection
from tqdm import tqdm

from clinic.models import Job
from clinic.pipeline import runner

_THREADS = 2  # each holds a day in memory; Celery workers are the way to use more cores


def run_night() -> Counter[int]:
    """Do all that is out of date, given up or not. Return how many results each stage stored."""
    runner.reopen_work(given_up=True)
    stored: Counter[int] = Counter()
    wait = False  # first take what nobody else is running, and only then wait for the rest
    while jobs := list(
        runner.next_stage(Job.objects.all()).order_by("pk").values_list("pk", "stage")
    ):
        stage = Job.Stage(jobs[0][1])
        threads = _THREADS if runner.STAGES[stage].in_parallel else 1
        with ThreadPoolExecutor(threads) as pool:
            results = pool.map(partial(_run, wait=wait), [pk for pk, _ in jobs])
            progress = tqdm(results, stage.label, len(jobs), leave=False, disable=None)
            count = sum(progress)
        stored[stage] += count
        wait = not count
    return stored


def run_hurried() -> None:
    """Bring up to date each study that was edited on a page, leaving what others are running."""
    for study in list(Job.objects.hurried().values_list("study", flat=True)):
        for _ in runner.STAGES:
            jobs = runner.next_stage(Job.objects.filter(study=study))
            for job_id in list(jobs.values_list("pk", flat=True)):
                runner.run(job_id, wait=False)


def _run(job_id: int, wait: bool) -> bool:
    try:
        return runner.run(job_id, wait=wait)
    finally:
        connection.close()  # this thread's own
