"""However a night is run or broken, it ends with the export of an undisturbed one."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from datetime import date, timedelta

import psycopg
import pytest
from celery import Celery

from medstate.simulation import Cohort, Person, bungalow, write_study
from tests.system import faults
from tests.system.servers import wait_until

PLAN = bungalow()
PEOPLE = tuple(Person(f"PD{n}", PLAN) for n in (1, 2, 3))
COHORT = Cohort("trial", PEOPLE, hours=(6, 14), acceleration_rate_hz=2, withheld_share=0.4)
DAYS = 12
UNFINISHED = "SELECT count(*) FROM clinic_job WHERE state != 'done'"
MAX_TRIES = 3
LATE = "recordings/PD2-left/2025-06-04-rssi.parquet"
MISTAKE = "recordings/PD1-left/2025-06-06-rssi.parquet"
LATE_DAY = "participant_id = 2 AND date = '2025-06-04'"
OPEN_NIGHTS = "SELECT id FROM clinic_night WHERE finished_at IS NULL"
PAGES = """
import json, pathlib, sys
from django.test import Client
client = Client(SERVER_NAME="localhost", headers={"Authorization": "Bearer secret"})
client.force_login(User.objects.get())

def get(address): return client.get(address).text
def status(address): return client.get(address).status_code
def health(): return Client(SERVER_NAME="localhost").get("/health/").status_code
def post(address, **data): assert client.post(address, data | {"why": "A slip"}).status_code == 302

def upload(folder, name, whose):
    data = pathlib.Path(folder, name).read_bytes()
    said = dict(whose=whose, name=name, size=len(data), stamp="1")
    chunks = client.post("/studies/1/uploads/", said).json()["chunks"]
    return client.put(chunks + "?offset=0", data).json()["page"]

for call in sys.stdin:
    print(json.dumps(eval(call)), flush=True)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    write_study(folder, COHORT)
    with (folder / "participants.csv").open("a") as people:  # who sends nothing, so alerts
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


class Hospital(ExitStack):
    """An installation on PostgreSQL and Redis, with beat, and someone signed in to its pages."""

    def __init__(self, site):
        super().__init__()
        self.site, self.log = site, site.folder / "celery.log"
        self.log.touch()
        (site.folder / "twice.py").write_text(faults.EACH_TASK_TWICE)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        self._pages = self.enter_context(
            site.start("homegait", "shell", "-v0", "-c", PAGES, **pipes)
        )
        self._watched = 0

    def celery(self, *arguments):
        options = "--loglevel=INFO", f"--logfile={self.log}"
        return self.enter_context(
            self.site.start("celery", "--app=clinic.celery", *arguments, *options)
        )

    def worker(self, queue, processes):
        options = f"--queues={queue}", f"--hostname={queue}", f"--concurrency={processes}"
        return self.celery("worker", "--include=twice", *options)

    def page(self, call):
        print(call, file=self._pages.stdin)
        return json.loads(self._pages.stdout.readline())

    def sql(self, query):
        with psycopg.connect(self.site.env["DATABASE_URL"]) as database:
            rows = database.execute(query)
            return [value for (value,) in rows] if rows.description else None

    def piece(self, person, day, has="strengths"):
        checksum, *_ = self.sql(
            f"SELECT checksum FROM clinic_segment WHERE participant_id = {person} "
            f"AND start::date = '{day}' AND has_{has} ORDER BY start"
        )
        return self.site.data / "files" / checksum[:2] / checksum

    def watch_until(self, condition):
        """Send the watch every second, where beat would take a minute."""

        def met():
            if time.monotonic() > self._watched + 1:
                with Celery(broker=self.site.env["REDIS_URL"], set_as_current=False) as broker:
                    broker.send_task("clinic.tasks.watch", queue="quick", expires=2)
                self._watched = time.monotonic()
            return condition()

        wait_until(met, 240)


def kill(worker):
    os.killpg(worker.pid, signal.SIGKILL)


def test_a_night_of_every_fault_ends_with_the_export_of_an_undisturbed_one(
    install, folder, expected, postgres, database_url, redis, tmp_path
):
    mail, partial = tmp_path / "mail", shutil.copytree(folder, tmp_path / "partial")
    listed = (partial / "recordings.csv").read_text()
    (partial / "recordings.csv").write_text(re.sub(f".*{LATE}.*\n", "", listed))
    write_study(tmp_path, replace(COHORT, people=PEOPLE[:1], first_date=date(2025, 6, 6), days=1))
    site = install(
        DATABASE_URL=database_url,
        REDIS_URL=redis.url,
        HOMEGAIT_EMAIL_URL=f"filemail:///{mail}",
        HOMEGAIT_OPERATOR_EMAIL="operator@example.org",
        HOMEGAIT_METRICS_TOKEN="secret",
    )
    with faults.small_disk(tmp_path / "disk") as disk, ExitStack() as stack:
        site.data.mkdir()
        (site.data / "files").symlink_to(disk)
        site.run("createsuperuser", "--noinput", "--username=owner", "--email=owner@example.org")
        site.run("import_study", partial, "--owner=owner")
        hospital = stack.enter_context(Hospital(site))
        page, sql, watch_until = hospital.page, hospital.sql, hospital.watch_until

        # An edit reaches the training of the home. That holds up no upload, but a full disk does.
        mistake = page(f"upload('{tmp_path}', '{MISTAKE}', whose=1)")
        page("post('/studies/1/jobs/')")
        with faults.held(hospital.piece(1, "2025-06-02")) as training:
            with faults.filled(disk):
                hospital.celery("beat")
                hospital.worker("quick", 1)
                slow = hospital.worker("slow", 2)
                watch_until(lambda: hospital.log.read_text().count("raised unexpected") > MAX_TRIES)
                watch_until(lambda: "disk may be full" in page("get('/studies/1/jobs/')"))
                watch_until(lambda: training(slow))
            watch_until(lambda: sql("SELECT 1 FROM clinic_job WHERE date = '2025-06-06'"))
            assert not list(disk.glob("partial/*"))
            kill(slow)
            slow = hospital.worker("slow", 2)
            watch_until(lambda: training(slow))
            crashing = stack.enter_context(holding := ExitStack()).enter_context(
                faults.held(hospital.piece(3, "2025-06-05"))
            )

        # While the night waits for one day, a file comes late and another is retracted.
        watch_until(lambda: sql("SELECT count(*) FROM clinic_day") == [DAYS] and crashing(slow))
        with ExitStack() as outage:
            with faults.held(hospital.piece(2, "2025-06-04", "acceleration")) as late_day:
                page(f"upload('{folder}', '{LATE}', whose=2)")
                watch_until(lambda: late_day(slow))
                kill(slow)
                sql(f"UPDATE clinic_job SET attempts = {MAX_TRIES - 1} WHERE {LATE_DAY}")
                slow = hospital.worker("slow", 2)
                watch_until(lambda: late_day(slow) and crashing(slow))

                # Redis loses the retraction's task, and the late day's last try meets no database.
                page(f"post('{mistake}', action='retract', reason='Not theirs')")
                watch_until(lambda: sql("SELECT 1 FROM clinic_job WHERE state = 'queued'"))
                redis.restart_emptied()
                outage.enter_context(postgres.down())
            assert page("health()") == 503
        assert page("health()") == 200

        def crash_until_the_night_ends():
            for pid in crashing(slow):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            return not sql(OPEN_NIGHTS)

        watch_until(crash_until_the_night_ends)
        assert "Its process died each time" in page("get('/studies/1/jobs/')")
        metrics = page("get('/metrics')")
        assert 'homegait_jobs{stage="day",state="failed"} 1.0' in metrics
        assert "homegait_broker_up 1.0" in metrics
        lacking = site.export("trial")
        assert json.loads(lacking["manifest.json"])["out_of_date"] == ["PD3 on 2025-06-05"]
        for name in ("visits.csv", "transitions.csv"):
            others = re.sub(r".*PD3,(.*,)?2025-06-05.*\n", "", expected[name])
            assert lacking[name] == others != expected[name]

        # Beat was dead for two days. The night that it missed would hang if it tried that day.
        (last,) = sql("SELECT max(id) FROM clinic_night")
        sql("UPDATE clinic_night SET started_at = started_at - interval '2 days'")
        watch_until(
            lambda: sql(f"SELECT 1 FROM clinic_night WHERE id > {last}") and not sql(OPEN_NIGHTS)
        )
        holding.close()

        # Beat alone brings about what is asked for on a page.
        page("post('/studies/1/jobs/', retry='all')")
        wait_until(lambda: sql(UNFINISHED) == [0])
        page("post('/studies/1/exports/', name='Interim', formats='csv')")
        wait_until(lambda: sql("SELECT name FROM clinic_snapshot") == ["Interim"])
        wait_until(lambda: "due task watch" in hospital.log.read_text())

        assert site.export("trial") == expected
        assert sql("SELECT count(*) FROM clinic_localiser") == [1]
        assert sql("SELECT count(*) FROM clinic_alert WHERE kind = 'no_data'") == [1]
        assert sql("SELECT count(*) = count(DISTINCT alert_id) FROM clinic_alertevent") == [True]
        person = [f"/participants/1/{one}" for one in ("", "walks/", "days/2025-06-03/")]
        for address in ("/", "/alerts/", "/studies/1/", *person):
            assert page(f"status('{address}')") == 200
    sent = "".join(file.read_text() for file in mail.iterdir())
    assert sorted(re.findall(r"^To: (\w+)", sent, re.MULTILINE)) == ["operator", "owner"]
    assert not (site.data / "homegait.sqlite3").exists()


def test_after_kill_9_two_nights_at_once_finish_and_do_nothing_twice(install, folder, expected):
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
