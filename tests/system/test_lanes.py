"""Uploads and walks on a server: PostgreSQL, and a Celery worker in place of `serve`."""

import psycopg
from celery import Celery

from medstate.simulation import Cohort, Person, bungalow, write_study

COHORT = Cohort("trial", (Person("HC1", bungalow("house"), "HC"),), days=1, hours=(6, 7))
BEHIND_S = 200
STATES_IN_THE_LANE = "SELECT DISTINCT state FROM clinic_job WHERE key ~ '^(upload|wearers|walk)'"
VISIT = f"""
import json, pathlib
import pandas as pd
from django.test import Client
from localisation.steps import unix_ms
from medstate.simulation import bungalow

nurse, client = User.objects.create_user("nurse"), Client(SERVER_NAME="localhost")
study, plan = Study.objects.create(name="trial"), bungalow("house").home
study.members.create(user=nurse, researcher=True)
home = study.homes.create(name="house", timezone=plan.timezone)
home.setups.create(rooms=plan.rooms, hubs=plan.hubs, gateways=plan.gateways)
client.force_login(nurse)

client.post("/homes/1/walks/", dict(wearables="HC1-left"))
stays = pd.read_csv("labels/house.csv", parse_dates=["start"])
taps = [*zip((unix_ms(stays.start) - {1000 * BEHIND_S}).tolist(), stays.room)]
client.post("/walks/1/taps/", dict(revision=1, taps=json.dumps(taps), finished=True))
data = next(pathlib.Path("recordings/HC1-left").glob("*rssi*")).read_bytes()
for name in ("band", "twin"):
    said = dict(whose="assigned", name=name, size=len(data), stamp="1")
    client.put(client.post("/studies/1/uploads/", said).json()["chunks"] + "?offset=0", data)
"""
CORRECTION = """
from clinic.services import walks
walks.correct(Walk.objects.get(), User.objects.get(), ["HC1-left"], 190)
"""


def test_workers_store_twin_uploads_once_and_never_deadlock_with_a_walks_correction(
    install, database_url, redis_url, wait_until
):
    site = install(DATABASE_URL=database_url, REDIS_URL=redis_url)
    write_study(site.folder, COHORT)
    site.run("shell", "-v0", "-c", VISIT)
    with (
        site.start("celery", "--app", "clinic.celery", "worker", "--concurrency=2"),
        Celery(broker=redis_url, set_as_current=False) as broker,
        psycopg.connect(database_url, autocommit=True) as database,
    ):

        def column(query):
            return [value for (value,) in database.execute(query)]

        def caught_up():
            assert column("SELECT message FROM clinic_job WHERE state = 'failed'") == []
            return column(STATES_IN_THE_LANE) == ["done"]

        broker.send_task("clinic.tasks.queue_work", queue="quick")
        wait_until(caught_up)
        assert column("SELECT state FROM clinic_upload ORDER BY 1") == ["repeat", "stored"]
        assert abs(column("SELECT offset_s FROM clinic_walk")[0] - BEHIND_S) <= 1

        # A job that stores its result holds its own row, and then asks for the walk's.
        database.execute("BEGIN; SELECT FROM clinic_job WHERE walk_id = 1 FOR UPDATE")
        with site.start("homegait", "shell", "-v0", "-c", CORRECTION) as correction:
            wait_until(lambda: column("SELECT pid FROM pg_locks WHERE NOT granted"))
            database.execute("SELECT FROM clinic_walk FOR UPDATE NOWAIT; COMMIT")
            assert correction.wait() == 0
        broker.send_task("clinic.tasks.queue_work", queue="quick")
        wait_until(caught_up)
        assert column("SELECT offset_s FROM clinic_walk") == [190]
        assert column("SELECT status FROM clinic_labels") == ["approved"] * 2
