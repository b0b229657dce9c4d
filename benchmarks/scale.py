"""Times nights of different sizes on Celery workers, and a night with nothing new.

    python -m benchmarks.scale [busy | idle] [--days 10] [--people 500] [--findings]

The data is simulated. It needs Linux, PostgreSQL, Redis, 10 GB in the temporary folder, and two
idle cores. docs/scale.md gives the method.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

import django
from django.db import connection, transaction
from django.db.models import Sum
from django.utils import timezone

from benchmarks.speed import COHORT, homegait
from medstate.simulation import write_study
from tests.system.servers import Postgres, Redis, children_of, running, wait_until

# These need Django's settings, which depend on the part that is run.
lazy from benchmarks.pages.growing import grow, twin
lazy from clinic import models, tasks
lazy from clinic.pipeline import marking, night
lazy from clinic.pipeline.studies import StudyStage

TIMES = 10  # the larger night has this many times the days
WORKER = (sys.executable, "-m", "celery", "--app=clinic.celery", "worker", "--concurrency=1")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_s: float
    peak_mb: float
    database_bytes: int


def use(data: Path, **variables: str) -> None:
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(variables, HOMEGAIT_DATA=str(data), DJANGO_SETTINGS_MODULE="clinic.settings")
    django.setup()


def busy_nights(scratch: Path, days: int) -> None:
    data, folder, costs = scratch / "data", scratch / "study", {}
    with Postgres(fsync="on") as postgres, Redis() as redis, ExitStack() as stack:
        use(data, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url, OMP_NUM_THREADS="1")
        write_study(folder, replace(COHORT, days=days))
        homegait(data, "import_study", folder)
        shutil.rmtree(folder)
        homegait(data, "nightly")
        source = models.Participant.objects.get()
        os.sync()
        pids = []
        for count in (1, 2):
            worker = stack.enter_context(
                running(*WORKER, f"--hostname={count}@scale", stdout=subprocess.DEVNULL)
            )
            wait_until(lambda count=count: len(tasks.app.control.ping(timeout=0.5)) == count)
            pids += children_of(worker.pid)
            # The first night loads libraries, which would flatter the larger one. It is replaced.
            for people in (1, 1, TIMES):
                costs[count, people] = time_night(source, people, pids)
        raw = models.Upload.objects.filter(study=source.study).aggregate(n=Sum("size"))["n"]
    stored = sum(file.stat().st_size for file in (data / "files").glob("??/*"))

    print("| workers | days | night, s | workers' CPU, s | peak memory of a worker, MB |")
    print("| --- | --- | --- | --- | --- |")
    for (count, people), cost in costs.items():
        figures = f"{cost.seconds:.1f} | {cost.cpu_s:.1f} | {cost.peak_mb:.0f}"
        print(f"| {count} | {people * days} | {figures} |")
    for count in (1, 2):
        small, large = costs[count, 1], costs[count, TIMES]
        print(
            f"On {count}, {TIMES} times the work took {large.seconds / small.seconds:.1f} times "
            f"as long, and {large.peak_mb / small.peak_mb:.2f} times the memory."
        )
    print(f"Two were {costs[1, TIMES].seconds / costs[2, TIMES].seconds:.2f} times as fast as one.")
    print(
        f"Bytes for each participant-day: {raw // days:,} of raw files, "
        f"{(stored - raw) // days:,} of pieces, and "
        f"{costs[1, TIMES].database_bytes // (TIMES * days):,} of database.",
        flush=True,
    )


def time_night(source: models.Participant, people: int, pids: list[int]) -> Cost:
    """From the task that starts it until it is recorded as finished."""
    bytes_before = database_bytes()
    study = study_of_twins(source, people)
    for pid in pids:
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # forgets the peak so far
    cpu_before_s = sum(map(cpu_s, pids))
    began = timezone.now()
    tasks.start_night.delay()
    while not (done := models.Night.objects.filter(finished_at__gt=began).first()):
        time.sleep(1)  # asking more often would take a core's time from the workers
    seconds = (done.finished_at - began).total_seconds()
    timed = models.WindowFinding.objects.filter(analysis__study=study).exclude(walks=None).count()
    if timed < 0.8 * 4 * people * source.days.count():  # a night that failed would be quick too
        sys.exit(f"only {timed} windows are usable")
    used_s = sum(map(cpu_s, pids)) - cpu_before_s
    return Cost(seconds, used_s, max(map(peak_mb, pids)), database_bytes() - bytes_before)


@transaction.atomic
def study_of_twins(source: models.Participant, people: int) -> models.Study:
    """Each has a taught home, and uploads and diaries like the source's, but no results yet."""
    study = twin(source.study, name=f"twins-{models.Study.objects.count()}")
    setup = source.home.setups.get()
    for number in range(people):
        home = twin(source.home, study=study, name=f"home-{number}")
        twin(setup.localiser(), setup=twin(setup, home=home))
        person = twin(source, study=study, home=home, code=f"PD{number}")
        for upload in source.study.uploads.all():
            theirs = twin(upload, study=study)
            for segment in upload.segments.all():
                twin(segment, upload=theirs, participant=person)
        for record in (*source.states.all(), *source.doses.all()):
            twin(record, participant=person)
        marking.mark_days(person, person.segments.values_list("start", "end"))
    return study


def cpu_s(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def peak_mb(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def database_bytes() -> int:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database())")
        return cursor.fetchone()[0]


def idle_nights(data: Path, people: int, with_findings: bool) -> None:
    use(data)
    homegait(data, "demo", "--no-serve")
    with connection.cursor() as cursor:  # until it reconnects, or the rows would be written twice
        cursor.execute("PRAGMA journal_mode = OFF")
    study = grow(models.Study.objects.get(), people, days=365)
    study.participants.update(ended=None)  # so that each new date makes another day's data due
    connection.close()
    if with_findings:
        cost = homegait(data, "nightly")
        print(
            f"The findings of {people} person-years: {cost.seconds:.0f} s, {cost.peak_mb:.0f} MB."
        )
    else:  # they are slow to make, as a night that redid them would show
        findings = study.jobs.filter(stage=models.Job.Stage.STUDY)
        findings.update(state=models.Job.State.DONE, version=StudyStage.version)
    with patch.object(timezone, "now", return_value=timezone.now() - timedelta(1)):
        night.run_night()
    os.sync()
    for date in ("has moved on", "is the same"):
        cost = homegait(data, "nightly")
        print(
            f"Nothing new for {people} people with a year each, and the date {date}: "
            f"{cost.seconds:.1f} s, as a whole command."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("only", nargs="?", choices=["busy", "idle"])
    parser.add_argument("--days", type=int, default=10, help="of the smaller busy night")
    parser.add_argument("--people", type=int, default=500, help="of the idle night")
    parser.add_argument("--findings", action="store_true", help="make and time its findings first")
    asked = parser.parse_args()
    if asked.only != "idle":
        apart(busy_nights, asked.days)
    if asked.only != "busy":
        apart(idle_nights, asked.people, asked.findings)


def apart(part: Callable[..., None], *sizes: int) -> None:
    """Run it in a process of its own, because the two parts use different databases."""
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as pool:
        pool.submit(part, Path(scratch), *sizes).result()


if __name__ == "__main__":
    main()
