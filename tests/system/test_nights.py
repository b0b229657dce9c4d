"""However a night is run or broken, it ends with the export of an undisturbed one."""

import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import psycopg
import pytest

from medstate.simulation import Cohort, Person, bungalow, write_study

PLAN = bungalow()
PEOPLE = tuple(Person(f"PD{n}", PLAN) for n in (1, 2, 3))
COHORT = Cohort("trial", PEOPLE, hours=(6, 14), acceleration_rate_hz=2, withheld_share=0.4)
DAYS = 12
UNFINISHED = "SELECT count(*) FROM clinic_job WHERE state != 'done'"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    write_study(folder, COHORT)
    return folder


@pytest.fixture(scope="module")
def undisturbed(install, folder):
    site = install()
    site.run("import_study", folder)
    site.run("nightly")
    return site


@pytest.fixture(scope="module")
def expected(undisturbed):
    files = undisturbed.export("trial")
    assert re.search(r",OFF,0\.\d", files["windows.csv"])
    return files


def count_in_sqlite(site, query):
    with closing(sqlite3.connect(site.data / "homegait.sqlite3")) as database:
        return database.execute(query).fetchone()[0]


def test_celery_on_postgresql_and_redis_gives_the_export_of_nightly(
    install, folder, expected, database_url, redis_url, wait_until
):
    site = install(DATABASE_URL=database_url, REDIS_URL=redis_url, HOMEGAIT_SCHEDULE="* * * * *")
    site.run("import_study", folder)
    celery = ("celery", "--app", "clinic.celery")
    with (
        (site.folder / "worker.log").open("w") as log,
        site.start(*celery, "worker", "--concurrency=2", "--loglevel=INFO", stderr=log),
        site.start(*celery, "beat"),
        psycopg.connect(database_url, autocommit=True) as database,
    ):
        wait_until(lambda: not database.execute(UNFINISHED).fetchone()[0], 240)
        assert database.execute("SELECT max(id) FROM clinic_day").fetchone()[0] == DAYS
    assert site.export("trial") == expected
    tasks = re.findall(r"run_job\[.*\] received", (site.folder / "worker.log").read_text())
    assert len(tasks) >= DAYS + 2
    assert not (site.data / "homegait.sqlite3").exists()


def test_after_kill_9_two_nights_at_once_finish_and_do_nothing_twice(
    install, folder, expected, wait_until
):
    site = install()
    site.run("import_study", folder)
    with site.start("homegait", "nightly"):
        wait_until(lambda: count_in_sqlite(site, "SELECT count(*) FROM clinic_day") >= 2)
    assert count_in_sqlite(site, UNFINISHED)
    with site.start("homegait", "nightly") as one, site.start("homegait", "nightly") as other:
        assert (one.wait(), other.wait()) == (0, 0)
    assert count_in_sqlite(site, "SELECT max(id) FROM clinic_day") == DAYS
    assert count_in_sqlite(site, "SELECT count(*) FROM clinic_localiser") == 1
    assert site.export("trial") == expected


def test_copy_of_the_data_folder_is_a_working_copy(install, undisturbed, folder, expected):
    copy = install(TZ="Pacific/Auckland")
    shutil.copytree(undisturbed.data, copy.data)
    with closing(sqlite3.connect(copy.data / "homegait.sqlite3")) as database, database:
        database.execute(
            "UPDATE clinic_job SET state='waiting', fingerprint='' WHERE date='2025-06-03'"
        )
    assert "Nothing in the folder is new" in copy.run("import_study", folder)
    assert "3 days" in copy.run("nightly")
    assert copy.export("trial") == expected


def test_site_never_loads_torch(undisturbed):
    code = (
        "import sys, clinic.wsgi, clinic.web.urls, clinic.tasks; sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], env=undisturbed.env, check=True)
