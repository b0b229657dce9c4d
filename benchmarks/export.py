"""Times a million transitions to CSV against a bare cursor, and watches memory as they grow.

    python benchmarks/export.py

The rows are made up, in a throwaway SQLite database. Each figure is the best of three turns.
"""

import csv
import os
import sqlite3
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from contextlib import closing
from datetime import date, datetime, timedelta
from functools import partial
from pathlib import Path

import django
import numpy as np
import pyarrow as pa

FOLDER = tempfile.TemporaryDirectory(prefix="homegait-export-")
os.environ.update(
    HOMEGAIT_DATA=FOLDER.name, DATABASE_URL="", DJANGO_SETTINGS_MODULE="clinic.settings"
)
django.setup()

from django.db import connection, transaction  # noqa: E402

from clinic.database import migrate  # noqa: E402
from clinic.exports import csv as exported  # noqa: E402
from clinic.exports.archive import stream_zip  # noqa: E402
from clinic.exports.dataset import Dataset  # noqa: E402
from clinic.exports.folder import export_study  # noqa: E402
from clinic.exports.tables import TABLE  # noqa: E402
from clinic.models import Day, Study  # noqa: E402

ROOMS, EACH_DAY, FIRST_DAY = ["bathroom", "bedroom", "kitchen", "living"], 100, date(2025, 1, 1)
COLUMNS = "day_id, start, origin, destination, duration_s, confidence"
OUT = Path(FOLDER.name, "out.csv")


@transaction.atomic
def make_study(people: int, days: int) -> Study:
    study, rng = Study.objects.create(name=f"{people} x {days}"), np.random.default_rng(0)
    home = study.homes.create(name="home", timezone="Europe/London")
    setup = home.setups.create(rooms=[*ROOMS, "hall"], hubs=["hall"], gateways=["a"])
    everyone = [study.participants.create(code=f"P{n}", home=home) for n in range(people)]
    for day in Day.objects.bulk_create(  # day by day, as the nights would store them
        Day(participant=one, date=FIRST_DAY + timedelta(n), setup=setup, inputs={"signals": []})
        for n in range(days)
        for one in everyone
    ):
        midnight = datetime.combine(day.date, datetime.min.time())
        steps = np.sort(rng.choice(400_000, EACH_DAY, replace=False)).tolist()
        rows = zip(
            [day.pk] * EACH_DAY,
            (str(midnight + timedelta(milliseconds=200 * step)) for step in steps),
            *rng.choice(ROOMS, (2, EACH_DAY)).tolist(),
            (rng.integers(10, 300, EACH_DAY) / 5).tolist(),
            rng.random(EACH_DAY).tolist(),
            strict=True,
        )
        connection.connection.executemany(
            f"INSERT INTO clinic_transition ({COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)", rows
        )
    return study


def bare_cursor() -> None:
    """It neither joins, sorts nor converts, and goes round Django."""
    database = connection.settings_dict["NAME"]
    with closing(sqlite3.connect(database)) as bare, OUT.open("w", newline="") as file:
        csv.writer(file).writerows(bare.execute(f"SELECT {COLUMNS} FROM clinic_transition"))


def transitions(study: Study) -> None:
    with OUT.open("wb") as file:
        file.writelines(exported.lines_of(Dataset(study), TABLE["transitions"]))


def zipped(study: Study) -> None:
    with OUT.open("wb") as file:
        file.writelines(stream_zip(study, "csv"))


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def peak_mb(study: Study) -> float:
    """Return Python's and NumPy's peak for this export, and Arrow's so far."""
    tracemalloc.start()
    transitions(study)
    peak = tracemalloc.get_traced_memory()[1] + pa.default_memory_pool().max_memory()
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    migrate()
    study = make_study(25, 400)
    tasks = {
        "bare cursor": bare_cursor,
        "transitions.csv": partial(transitions, study),
        "every table, checksums and manifest": partial(export_study, study, OUT.with_name("all")),
        "the same as a zip, as the API sends it": partial(zipped, study),
    }
    best = np.min([[seconds(work) for work in tasks.values()] for _ in range(3)], axis=0)
    for name, (wall, cpu), ratios in zip(tasks, best, best / best[0], strict=True):
        print(f"{name}: {wall:.2f} s ({ratios[0]:.2f}x), CPU {cpu:.2f} s ({ratios[1]:.2f}x)")
    for one in (make_study(2, 400), study, make_study(1, 4000)):
        print(f"people x days = {one}, {EACH_DAY} a day: peak {peak_mb(one):.0f} MB")


if __name__ == "__main__":
    main()
