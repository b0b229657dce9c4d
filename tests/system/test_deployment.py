"""A study begins on SQLite, and moves by a backup to the compose file's services and a bucket."""

import json
import subprocess
from compression import zstd
from hashlib import sha256
from urllib.parse import urlsplit

import psycopg
import pytest
import requests
from django_otp.oath import totp

from medstate.simulation import Cohort, Person, bungalow, write_study
from tests.system.bucket import bucket_of, bucket_server
from tests.system.stack import SECRETS, Stack, compose_config, settings_for

CODE, FILE, NOTE = "ZEBRA7", "okapi.csv", "fell-on-the-stairs"
PASSWORD, APP_KEY, CLIENT = "a long password", "ab" * 20, "127.0.0.2"
COHORT = Cohort("trial", (Person(CODE, bungalow()),), 2, hours=(6, 7), acceleration_rate_hz=2)
RECORDING = b"timestamp,gateway,rssi\n" + b"".join(
    b"2025-06-09T10:%02d:%02dZ,living-1,-60\n" % divmod(second, 60) for second in range(900)
)
EMBEDDED = f"""
from datetime import date, timedelta
from io import BytesIO
from django.core.management import call_command
from clinic.pipeline import training
from clinic.services import consent, tokens, uploads
from localisation import catalogue, forest

training.METHOD, catalogue.METHODS["rf"] = "rf", lambda: forest.ForestMethod(sizes=(25,))
nurse = User.objects.create_user("nurse", password="{PASSWORD}")
TOTPDevice.objects.create(user=nurse, key="{APP_KEY}")
call_command("import_study", "study", "--owner=nurse")
study, person = Study.objects.get(), Participant.objects.get()
gone = study.participants.create(code="gone", home=person.home, withdrawn=date(2025, 6, 1))
consent.erase(gone, nurse, "{NOTE}")
call_command("nightly")
call_command("snapshot", "trial", "first", "--format=csv")
call_command("export", "trial", "--out=export", "--pseudonymous")
said = dict(timezone=person.home.timezone, participant=person)
upload = uploads.begin(study, nurse, "{FILE}", {len(RECORDING)}, "1", **said)
uploads.receive(upload, 0, 1000, BytesIO({RECORDING[:1000]}))
token = tokens.make(study.members.get(), "a script", "read", timedelta(1))
call_command("backup", "backup")
print(token)
"""
REFUSE = """
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN RAISE EXCEPTION 'not %', NEW; END $$;
CREATE TRIGGER refuse BEFORE INSERT ON clinic_upload FOR EACH ROW WHEN (NEW.stamp = 'refuse')
    EXECUTE FUNCTION refuse();
ALTER TABLE clinic_upload ADD CHECK (stamp <> 'fail' OR state IN ('receiving', 'checking'));
"""


class FromElsewhere(requests.adapters.HTTPAdapter):
    """So that the client's address is not the proxy's."""

    def init_poolmanager(self, *args, **options):
        super().init_poolmanager(*args, source_address=(CLIENT, 0), **options)


class Browser(requests.Session):
    def __init__(self, stack):
        super().__init__()
        self.url, self.verify, self.trust_env = stack.url, str(stack.certificate), False
        self.mount("https://", FromElsewhere())

    def request(self, method, path, **options):
        self.headers.update({"Origin": self.url, "X-CSRFToken": self.cookies.get("csrftoken")})
        return super().request(method, self.url + path, **options)

    def send_file(self, data, stamp):
        said = {"whose": 1, "name": FILE, "size": len(data), "stamp": stamp}
        state = self.post("/studies/1/uploads/", said).json()
        offsets = []
        while not state["done"]:
            offsets.append(offset := state["offset"])
            state = self.put(f"{state['chunks']}?offset={offset}", data[offset:][:20_000]).json()
        return offsets


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture(scope="module")
def embedded(install):
    site = install()
    write_study(site.folder / "study", COHORT)
    site.token = next(one for one in site.run("shell", "-c", EMBEDDED).split() if "hg_" in one)
    return site


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    with bucket_server(tmp_path_factory.mktemp("bucket")) as variables:
        yield variables | {"HOMEGAIT_METRICS_TOKEN": "prometheus"}


@pytest.fixture(scope="module")
def stack(variables, tmp_path_factory, request):
    small = dict.fromkeys(["WEB_PROCESSES", "QUICK_PROCESSES", "SLOW_PROCESSES"], "1")
    with Stack(tmp_path_factory.mktemp("stack"), **variables, **small) as stack:
        stack.start_servers()
        backup = request.getfixturevalue("embedded").folder / "backup"
        stack.installation("prepare").run("restore", backup)
        yield stack


@pytest.fixture(scope="module")
def value(stack):
    url = stack.services["web"]["environment"]["DATABASE_URL"]
    with psycopg.connect(url, autocommit=True) as database:
        yield lambda query: (done := database.execute(query)).description and done.fetchone()[0]


@pytest.fixture(scope="module")
def browser(stack):
    stack.start_site()
    with Browser(stack) as browser:
        browser.headers["X-Forwarded-For"] = "203.0.113.9"  # which the proxy must not believe
        browser.get("/accounts/login/")
        asked = browser.post("/accounts/login/", {"username": "nurse", "password": PASSWORD})
        assert "/accounts/code/" in asked.url
        browser.post("/accounts/code/", {"code": f"{totp(bytes.fromhex(APP_KEY)):06}"})
        yield browser


@pytest.mark.parametrize("name", ["HOMEGAIT_URL", *SECRETS])
def test_compose_refuses_a_missing_secret(name):
    done = compose_config(settings_for("https://gait.example.org") | {name: ""})
    assert done.returncode and name in done.stderr


def test_only_the_proxy_is_reachable_and_only_training_gets_the_gpu():
    settings = settings_for("https://gait.example.org")
    services = json.loads(compose_config(settings, "compose.gpu.yaml").stdout)["services"]
    assert [name for name, one in services.items() if "ports" in one] == ["proxy"]
    assert [name for name, one in services.items() if "gpu" in str(one.get("deploy"))] == ["slow"]
    assert [name for name, one in services.items() if "healthcheck" not in one] == ["prepare"]
    settings["PRIVATE_ADDRESS"] = "10.0.0.1"
    assert "HOMEGAIT_S3_BUCKET" in compose_config(settings, "compose.workers.yaml").stderr
    assert not compose_config(settings | {"HOMEGAIT_S3_BUCKET": "a"}, "compose.workers.yaml").stderr


def test_a_weak_key_or_a_bucket_without_its_keys_starts_nothing(stack):
    site = stack.installation("prepare")
    site.env["HOMEGAIT_SECRET_KEY"] = "secret"
    done = subprocess.run(stack.services["prepare"]["command"], env=site.env, capture_output=True)
    assert done.returncode and b"security.W009" in done.stderr
    site.env["HOMEGAIT_S3_SECRET_KEY"] = ""
    assert "also needs HOMEGAIT_S3_SECRET_KEY" in site.run("verify", status=1)


def test_every_row_and_file_comes_back_from_postgresql_as_it_left_sqlite(embedded, stack):
    site = stack.installation("prepare")
    commands = [["export", "trial", "--out=export", "--pseudonymous"], ["backup", "backup"]]
    run_each = "from django.core.management import call_command\nfor one in %s: call_command(*one)"
    site.run("shell", "-c", run_each % commands[::-1])
    assert files_in(site.folder / "export") == files_in(embedded.folder / "export")
    before, after = (contents_of(one.folder / "backup") for one in (embedded, site))
    assert "from a backup" in str(after["clinic_auditentry"].pop())
    after["last_ids"]["clinic_auditentry"] -= 1
    assert after == before and len(before["files"]) > 8 and before["clinic_storedcourse"]
    assert not (site.data / "files").exists()


def contents_of(backup):
    said = json.loads((backup / "backup.json").read_text())
    tables = {
        name: [*map(json.loads, zstd.open(backup / f"tables/{name}.jsonl.zst"))]
        for name in said["columns"]
    }
    files = {one.relative_to(backup) for one in backup.glob("files/**") if one.is_file()}
    return tables | {"last_ids": said["last_ids"], "files": files}


def test_accounts_and_tokens_work_through_the_proxy(embedded, stack, browser, value):
    assert "no issues" in stack.log("prepare")
    page = browser.get("/participants/1/")
    assert CODE in page.text and "max-age=31536000" in page.headers["Strict-Transport-Security"]
    assert {one.name for one in browser.cookies if one.secure} == {"csrftoken", "sessionid"}
    assert value("SELECT address FROM clinic_auditentry WHERE action = 'signed in'") == CLIENT
    assert browser.get("/static/clinic/upload.js").ok
    assert browser.get("/metrics", headers={"Authorization": "Bearer prometheus"}).ok
    elsewhere = browser.post("/studies/1/jobs/", headers={"Origin": "https://example.org"})
    assert elsewhere.status_code == 403
    plain = requests.get(f"http://localhost:{stack.ports[80]}/", allow_redirects=False)
    assert urlsplit(plain.headers["Location"]).scheme == "https"

    token = {"Authorization": f"Bearer {embedded.token}"}
    (snapshot,) = browser.get("/api/v1/studies/1/snapshots/", headers=token).json()["results"]
    assert stack.url in str(snapshot)
    zipped = browser.get("/snapshot-files/1/").content
    assert sha256(zipped).hexdigest() == value("SELECT checksum FROM clinic_snapshotfile")
    assert value("SELECT nextval('clinic_participant_id_seq')") == 3  # the erased one had 2


def test_workers_that_share_no_folder_finish_an_upload_that_began_before_the_move(
    stack, browser, value, variables, wait_until
):
    days = value("SELECT max(id) FROM clinic_day")
    value("UPDATE clinic_job SET state = 'waiting' WHERE date IS NOT NULL")  # and found unchanged
    assert browser.send_file(RECORDING, "1") == [1000, 21_000]
    wait_until(lambda: value("SELECT count(*) FROM clinic_job WHERE date = '2025-06-09'"))
    browser.post("/studies/1/jobs/")
    stack.send_task("queue_work")  # as beat has just done, and would again in a few seconds
    wait_until(lambda: not value("SELECT count(*) FROM clinic_job WHERE state <> 'done'"))
    redone = value(f"SELECT array_agg(date::text) FROM clinic_day WHERE id > {days}")
    assert redone == ["2025-06-09"]
    bucket, checksum = bucket_of(variables), sha256(RECORDING).hexdigest()
    assert bucket.Object(f"{checksum[:2]}/{checksum}").get()["Body"].read() == RECORDING
    assert not list(bucket.objects.filter(Prefix="incoming/"))
    assert not list(stack.folder.glob("*/data/files")) + list(stack.folder.glob("*/data/*/*/file"))
    assert [name for name in ("quick", "slow", "beat") if not stack.is_healthy(name)] == []

    bucket.Object(f"{checksum[:2]}/{checksum}").delete()
    said = stack.installation("prepare").run("verify", status=1)
    assert said.splitlines()[1:] == [
        f"  {checksum[:2]}/{checksum} is missing. trial: the recording {FILE} ({CODE})"
    ]


def test_logs_tell_what_failed_and_where_but_nothing_of_anyone(stack, browser, value, wait_until):
    value(REFUSE)
    browser.send_file(RECORDING + b"\n", "fail")
    said = {"whose": 1, "name": FILE, "size": 9, "stamp": "refuse"}
    assert browser.post("/studies/1/uploads/", said).status_code == 500
    assert browser.get(f"/participants/1/days/2025-06-02/?q={NOTE}").ok
    for path in (f"/join/{NOTE}/", f"/accounts/reset/MQ/{NOTE}/", f"/{CODE}/"):
        browser.get(path)
    stack.send_task("queue_work")
    stack.send_task("run_job", CODE, 1)
    wait_until(lambda: {"IntegrityError", "ValueError"} <= set(stack.log("quick").split()))
    stack.processes["web"].terminate()
    browser.close()
    stack.processes["web"].wait()
    assert not stack.is_healthy("web")
    assert browser.get(f"/?q={CODE}", headers={"Referer": f"{stack.url}/{NOTE}"}).status_code == 502
    wait_until(lambda: "502" in stack.log("proxy"))

    assert f"{CLIENT} GET /participants/<int:pk>/days/<str:iso_date>/ 200" in stack.log("web")
    assert 'uploads.py", line' in stack.log("web") and "ProgrammingError" in stack.log("web")
    assert "Task clinic.tasks.run_job[" in stack.log("quick") and "failed" in stack.log("quick")
    for name in stack.services:
        words = (CODE, FILE, NOTE, PASSWORD, "2025-06", "hg_", "living-1")
        assert [one for one in words if one in stack.log(name)] == [], name
