"""However a night is run or broken, it ends with the export of an undisturbed one."""

import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import date, timedelta

import psycopg
import pytest
from celery import Celery

from medstate.simulation import Cohort, Person, bungalow, write_study

PLAN = bungalow()
PEOPLE = tuple(Person(f"PD{n}", PLAN) for n in (1, 2, 3))
COHORT = Cohort("trial", PEOPLE, hours=(6, 14), acceleration_rate_hz=2, withheld_share=0.4)
DAYS = 12
UNFINISHED = "SELECT count(*) FROM clinic_job WHERE state != 'done'"
PAGES = """
from django.test import Client
client = Client(SERVER_NAME="localhost")
client.force_login(User.objects.get())
person = ("participants/1/" + page for page in ("", "walks/", "days/2025-06-03/"))
print(*(client.get(f"/{page}").status_code for page in ("", "alerts/", "studies/1/", *person)))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    write_study(folder, COHORT)
    with (folder / "participants.csv").open(
        "a"
    ) as people:  # who sends nothing, and raises an alert
        people.write(f"PD4,PD,bungalow,{date.today() - timedelta(12)},\n")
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


def test_celery_gives_the_export_of_nightly_and_one_email_whatever_is_killed_or_repeated(
    install, folder, expected, database_url, redis_url, wait_until, tmp_path
):
    mail = tmp_path / "mail"
    site = install(
        DATABASE_URL=database_url,
        REDIS_URL=redis_url,
        HOMEGAIT_SCHEDULE="* * * * *",
        HOMEGAIT_EMAIL_URL=f"filemail:///{mail}",
    )
    site.run("createsuperuser", "--noinput", "--username=owner", "--email=owner@example.org")
    site.run("import_study", folder, "--owner=owner")
    celery, log = ("celery", "--app", "clinic.celery"), site.folder / "celery.log"
    worker = (*celery, "worker", "--concurrency=2", "--loglevel=INFO", f"--logfile={log}")
    with (
        Celery(broker=redis_url, set_as_current=False) as broker,
        psycopg.connect(database_url, autocommit=True) as database,
        site.start(*celery, "beat", "--loglevel=INFO", f"--logfile={log}"),
    ):

        def value(query):
            return database.execute(query).fetchone()[0]

        def send_twice(task, *arguments):
            return [broker.send_task(f"clinic.tasks.{task}", arguments).id for _ in range(2)]

        with site.start(*worker):
            send_twice("start_night")
            wait_until(lambda: value("SELECT count(*) FROM clinic_day") >= 2)
        assert value(UNFINISHED)
        with site.start(*worker):
            send_twice("start_night")
            wait_until(lambda: not value(UNFINISHED) and "due task night" in log.read_text(), 240)
            last_job = value("SELECT max(id) FROM clinic_job WHERE key LIKE 'study%'")
            repeats = send_twice("run_job", last_job, 1) + send_twice("start_night")
            wait_until(lambda: all(f"[{one}] succeeded" in log.read_text() for one in repeats))
            database.execute(
                f"UPDATE clinic_job SET state='waiting', hurried=true WHERE id={last_job}"
            )
            send_twice("catch_up", "results")
            wait_until(lambda: not value(UNFINISHED), 30)
        assert value("SELECT count(*) FROM clinic_day") == DAYS
        assert value("SELECT count(*) FROM clinic_alert WHERE kind = 'no_data'") == 1
        assert value("SELECT count(*) = count(DISTINCT alert_id) FROM clinic_alertevent")
    assert "".join(file.read_text() for file in mail.iterdir()).count("To: owner@example.org") == 1
    assert site.export("trial") == expected
    assert site.run("shell", "-v0", "-c", PAGES).split() == ["200"] * 6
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
