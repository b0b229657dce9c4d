import html
import io
import shutil
from dataclasses import asdict

import pandas as pd
import pytest
from django.core.management import call_command
from django.urls import reverse

from clinic.models import ROLES, Participant, Study, Upload, User
from clinic.pipeline import training
from localisation import catalogue
from localisation.forest import ForestMethod
from medstate.simulation import Cohort, Person, bungalow, write_study

PLAN = bungalow("house")
COHORT = Cohort(
    "trial",
    (Person("HC1", PLAN, "HC"), Person("PD1", PLAN)),
    days=2,
    hours=(6, 8.25),
    acceleration_rate_hz=5,
)


@pytest.fixture(autouse=True)
def _storage(transactional_db, settings, tmp_path, monkeypatch):
    settings.MEDIA_ROOT = tmp_path / "files"
    monkeypatch.setattr(training, "METHOD", "rf")  # real, and quick; tests/system uses the default
    monkeypatch.setitem(catalogue.METHODS, "rf", lambda: ForestMethod(sizes=(25,)))


@pytest.fixture(scope="session")
def _simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    write_study(folder, COHORT)
    return folder


@pytest.fixture
def folder(_simulated, tmp_path):
    """A study folder of two people and two mornings, which a test may change."""
    return shutil.copytree(_simulated, tmp_path / "study")


@pytest.fixture
def edit(folder):
    def edit(name, change):
        table = pd.read_csv(folder / name, dtype=str, keep_default_na=False)
        change(table).to_csv(folder / name, index=False)
        return table

    return edit


@pytest.fixture
def run():
    def run(*arguments):
        output = io.StringIO()
        call_command(*map(str, arguments), stdout=output)
        return output.getvalue()

    return run


@pytest.fixture
def export(run, tmp_path):
    def export():
        run("export", "trial", "--out", tmp_path / "export")
        return {file.name: file.read_text() for file in (tmp_path / "export").iterdir()}

    return export


@pytest.fixture
def analysed(run, folder):
    run("import_study", folder)
    run("nightly")


@pytest.fixture
def member(client):
    """Sign in as a new member of the study, named after their one role."""

    def member(role):
        user = User.objects.create_user(role)
        Study.objects.get(name="trial").members.create(user=user, **{role: True})
        client.force_login(user)

    return member


@pytest.fixture
def person(analysed, member):
    """The patient, with their clinician signed in."""
    member("clinician")
    return Participant.objects.get(code="PD1")


@pytest.fixture
def nurse(client):
    """A signed-in member, with every role, of the study with its home and people but no data."""
    user = User.objects.create_user("nurse")
    study = Study.objects.create(name="trial", simulated=True)
    study.members.create(user=user, **dict.fromkeys(ROLES, True))
    layout = asdict(PLAN.home)
    home = study.homes.create(name="house", timezone=layout.pop("timezone"))
    home.setups.create(**layout)
    for code in ("HC1", "PD1"):
        study.participants.create(code=code, group=code[:2], home=home)
    client.force_login(user)
    return user


@pytest.fixture
def send(client, run):
    """Send a file as the page does, and have it checked."""

    def send(file, whose="assigned", chunk=2**23, **said):
        data, study = file.read_bytes(), Study.objects.latest("pk")
        whose = getattr(study.participants.filter(code=whose).first(), "pk", whose)
        said |= {"whose": whose, "name": file.name, "size": len(data), "stamp": "1"}
        state = client.post(f"/studies/{study.pk}/uploads/", said).json()
        while not state["done"]:
            offset = state["offset"]
            state = client.put(f"{state['chunks']}?offset={offset}", data[offset:][:chunk]).json()
        run("nightly", "--only=uploads")
        return Upload.objects.latest("pk")

    return send


@pytest.fixture
def post(client):
    """Post a form, and return the text of the page that follows."""

    def post(route, pk, query="", **data):
        response = client.post(
            reverse(route, args=[pk]) + query, {"why": "A slip"} | data, follow=True
        )
        assert response.status_code == 200
        return html.unescape(response.text)

    return post


@pytest.fixture
def read(client):
    def read(route, *pks, **query):
        response = client.get(reverse(route, args=pks), query, follow=True)
        assert response.status_code == 200
        return html.unescape(response.text)

    return read
