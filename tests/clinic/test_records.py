"""Entering and correcting treatment, doses, states and excluded periods on the pages."""

import io
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest
from django.urls import reverse

from clinic.models import Job, Study

MORNING = {"start": "2025-06-02T06:00", "end": "2025-06-02T10:00"}


@pytest.fixture
def patient(member):
    """Someone with no recordings."""
    study = Study.objects.create(name="trial")
    member("clinician")
    home = study.homes.create(name="house", timezone="Europe/London")
    return study.participants.create(code="PD1", group="PD", home=home)


@pytest.fixture
def post(client):
    def post(person, kind, row=None, **form):
        address = reverse("records", args=[person.pk, kind]) + (f"{row.pk}/" if row else "")
        return client.post(address, form | {"why": "A slip"}, follow=True)

    return post


def test_times_are_the_homes_and_each_edit_is_kept_with_its_author(patient, post):
    assert "Saved" in post(patient, "doses", time="2025-06-02T08:00", dose_mg="100").text
    dose = patient.doses.get()
    assert dose.time == datetime(2025, 6, 2, 7, tzinfo=UTC)
    assert Job.objects.hurried("results").exists()

    # The second pass of a repeated hour, to the millisecond, survives an edit of something else.
    exact = datetime(2025, 10, 26, 1, 30, 15, 250_000, UTC)
    patient.doses.update(time=exact)
    post(patient, "doses", dose, time="2025-10-26T01:30", dose_mg="150")
    assert patient.doses.values_list("time", "dose_mg").get() == (exact, 150)
    page = post(patient, "doses", dose, remove="")
    assert not patient.doses.exists()
    history = [(str(edit), edit.user.username, was) for edit, was, _ in page.context["log"]]
    assert history == [
        ("removed", "clinician", ["26 Oct 2025, 01:30", "", "150 mg"]),
        ("changed", "clinician", ["26 Oct 2025, 01:30", "", "100 mg"]),
        ("entered", "clinician", []),
    ]


def test_a_form_that_is_out_of_date_overwrites_nothing(client, patient, post):
    saved = post(patient, "doses", time="2025-06-02T08:00", drug="Levadopa")
    assert "not known as levodopa" in saved.text
    dose = patient.doses.get()
    opened = client.get(reverse("record", args=[patient.pk, "doses", dose.pk])).context["version"]
    post(patient, "doses", dose, time="2025-06-02T08:00", drug="Levodopa", version=opened)
    for form in ({"time": "2025-06-02T09:00"}, {"remove": ""}):
        assert "changed this meanwhile" in post(patient, "doses", dose, version=opened, **form).text
    assert patient.doses.get().drug == "Levodopa"


def test_what_cannot_be_true_is_refused_with_its_cause(patient, post):
    post(patient, "states", state="ON", **MORNING)
    post(patient, "changes", date="2025-06-02", note="Raised", usual_doses="12:30, 8:00")
    assert patient.changes.get().usual_doses == "08:00 12:30"
    soon = f"{datetime.now() + timedelta(40):%Y-%m-%dT%H:%M}"
    for kind, form, cause in [
        ("states", MORNING | {"state": "ON"}, "already recorded"),
        ("states", MORNING | {"state": "OFF"}, "ON is recorded from 02 Jun 06:00"),
        ("states", MORNING | {"state": "OFF", "end": "2025-06-02T05:00"}, "after the start"),
        ("excluded", MORNING | {"reason": "Away", "end": "2027-06-02T05:00"}, "at most a year"),
        ("excluded", MORNING | {"reason": " "}, "required"),
        ("doses", {"time": soon}, "has not come yet"),
        ("doses", {"time": "2025-10-26T01:30"}, "may be ambiguous"),
        ("doses", {"time": "03/04/2025 10:00"}, "valid date"),
        ("doses", {"time": "0025-06-02T08:00"}, "from 2000 to 2099"),
        ("doses", {"time": "2025-06-02T08:00", "dose_mg": "nan"}, "Enter a number"),
        ("changes", {"date": "2025-06-02", "note": "Again"}, "already has a change"),
        ("changes", {"date": soon[:10], "note": "Later"}, "days ahead"),
        ("changes", {"date": "2025-06-03", "note": "x", "usual_doses": "8am"}, "24-hour clock"),
    ]:
        assert cause in post(patient, kind, **form).text, form
    assert patient.corrections.count() == 2


def test_only_clinicians_record_treatment_and_researchers_keep_the_rest(patient, post, member):
    for role, statuses in {"reviewer": [404, 404], "researcher": [404, 200]}.items():
        member(role)
        change = post(patient, "changes", date="2025-06-02", note="Raised")
        assert [
            change.status_code,
            post(patient, "doses", time=MORNING["end"]).status_code,
        ] == statuses
    assert (patient.changes.count(), patient.doses.count()) == (0, 1)


def test_edits_take_effect_before_the_night_and_an_import_does_not_undo_them(
    client, person, post, run, folder, export
):
    def table(name):
        rows = pd.read_csv(io.StringIO(export()[name]), keep_default_na=False)
        return rows[rows.participant == "PD1"]

    (folder / "excluded.csv").write_text(
        "participant,start,end,reason\nPD1,2025-06-03,2025-06-03,Away\n"
    )
    run("import_study", folder)
    run("nightly")
    post(person, "excluded", person.excluded.get(), reason="Visitors", **MORNING)
    post(person, "doses", person.doses.first(), remove="")
    post(person, "changes", date="2025-06-02", note="=Raised", renews_baseline="on")
    progress = reverse("progress", args=[person.study_id])
    assert client.get(progress).status_code == 204
    run("nightly", "--only=results")
    assert "up to date" in client.get(progress).text
    assert not Job.objects.out_of_date()
    mornings = table("windows.csv").unusable_reason.iloc[::4]
    assert mornings.tolist() == ["Excluded: Visitors", ""]
    assert table("days.csv").baseline_from.tolist() == ["", "2025-06-03"]
    assert table("treatment_changes.csv").note.tolist() == ["'=Raised"]

    doses = person.doses.count()
    assert run("import_study", folder).count("corrected or removed on the site") == 2
    assert (person.doses.count(), person.excluded.get().reason) == (doses, "Visitors")
