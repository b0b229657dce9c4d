import csv
import io
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from clinic import database
from clinic.models import AuditEntry, Dose, Participant, Study
from clinic.models.audited import Audited

NINE = datetime(2025, 6, 2, 9, tzinfo=UTC)
DETAILS = {"code": "PD1", "group": "PD"}


@pytest.fixture
def patient(nurse):
    return Participant.objects.get(code="PD1")


def test_a_correction_keeps_who_both_values_and_the_reason(patient, client, post):
    address = f"/participants/{patient.pk}/details/"
    assert client.post(address, DETAILS | {"age": 70, "why": " "}).status_code == 400
    post("details", patient.pk, **DETAILS, age=71, why="From the case notes")
    entry = AuditEntry.objects.get(action="changed", kind="participant")
    assert (entry.username, entry.participant_code, entry.study) == ("nurse", "PD1", patient.study)
    assert (entry.old, entry.new) == ({"age": None}, {"age": 71})
    assert (entry.reason, entry.through) == ("From the case notes", "details")


def test_bulk_writes_and_cascades_are_kept_and_what_is_rolled_back_is_not(patient):
    times = [NINE + timedelta(hours=n) for n in range(3)]
    doses = Dose.objects.bulk_create(Dose(participant=patient, time=t, dose_mg=100) for t in times)
    patient.doses.filter(dose_mg=100, time__gt=NINE).update(dose_mg=125)
    doses[0].drug = "Madopar"
    Dose.objects.bulk_update(doses, ["drug"])
    with transaction.atomic():
        patient.doses.update(dose_mg=1)
        transaction.set_rollback(True)
    patient.doses.filter(time=NINE).delete()
    patient.delete()

    entries = AuditEntry.objects.filter(kind="dose", participant_code="PD1").order_by("pk")
    assert [one.action for one in entries] == ["created"] * 3 + ["changed"] * 3 + ["deleted"] * 3
    assert (entries[3].old, entries[3].new) == ({"dose_mg": 100}, {"dose_mg": 125})
    assert entries[5].new == {"drug": "Madopar"} and entries[8].old["dose_mg"] == 125
    assert entries[0].username.endswith("(server)")


def test_only_what_can_be_computed_again_or_is_itself_a_log_is_not_audited():
    unaudited = {
        m.__name__ for m in apps.all_models["clinic"].values() if not issubclass(m, Audited)
    }
    computed = """Analysis Chunk Comparison Day DayFinding DayRevision Gap Job LongCrossing
        ParticipantFinding RevisionCounter Segment StoredCourse Transition Visit Window
        WindowFinding"""
    others = {"AlertEvent", "AuditEntry", "Correction", "Night", "OperatorEmail", "PseudonymKey"}
    assert {name for name in unaudited if "_" not in name} == {*computed.split(), *others}
    for model in apps.get_app_config("clinic").get_models():
        assert issubclass(model, Audited) == ("Audited" in str(type(model.objects.all()).mro()))


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM clinic_auditentry",
        "UPDATE clinic_auditentry SET username = 'someone else'",
        "UPDATE clinic_auditentry SET old = NULL, new = NULL, subject = '', erasure = id + 1",
        "INSERT OR REPLACE INTO clinic_auditentry SELECT * FROM clinic_auditentry",
    ],
)
def test_the_database_refuses_to_change_the_trail(nurse, statement):
    with pytest.raises(IntegrityError, match="append only"), connection.cursor() as cursor:
        cursor.execute(statement)


def test_a_long_write_holds_up_no_page_and_loses_no_viewing(patient, read):
    Session.objects.update(expire_date=timezone.now() + timedelta(minutes=1))
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as importing:
        importing.execute("BEGIN IMMEDIATE")
        assert "PD1" in read("participant", patient.pk)
        assert not AuditEntry.objects.filter(action="viewed").exists()
    database._waiting_writes.submit(int).result()
    assert AuditEntry.objects.get(action="viewed").username == "nurse"
    assert Session.objects.get().expire_date > timezone.now() + timedelta(minutes=29)


def test_the_trail_is_searched_paged_and_exported(patient, client, post, read):
    study = Study.objects.get()

    def queries():
        with CaptureQueriesContext(connection) as made:
            read("audit", study.pk)
        return len(made)

    few = queries()
    Dose.objects.bulk_create(Dose(participant=patient, time=NINE + timedelta(n)) for n in range(60))
    read("participant", patient.pk)
    post("details", patient.pk, **DETAILS | {"code": "PD9"}, why="=1+1 <b>mistyped</b>")
    assert queries() == few

    def found(**asked):
        text = client.get(f"/studies/{study.pk}/audit/", asked | {"csv": ""}).getvalue().decode()
        return list(csv.DictReader(io.StringIO(text)))

    (renaming,) = found(q="MISTYPED")
    assert renaming["reason"] == "'=1+1 <b>mistyped</b>" and renaming["old"] == '{"code": "PD1"}'
    (seen,) = found(participant="pd9", action="viewed", who="Nurse")
    assert seen["subject"] == f"/participants/{patient.pk}/" and seen["simulated"] == "true"
    assert not found(last="2020-01-01") and len(found(action="exported")) == 4
    assert "&lt;b&gt;mistyped" in client.get(f"/studies/{study.pk}/audit/").text

    patient.changes.create(date=NINE.date(), note="Lévodopa")
    assert len(found(q="lévodopa pd9")) == 1

    first = client.get(f"/studies/{study.pk}/audit/", {"q": "dose"}).context
    rest = client.get(
        f"/studies/{study.pk}/audit/", {"q": "dose", "before": first["earlier"]}
    ).context
    assert len({*first["entries"], *rest["entries"]}) == 60 and not rest["earlier"]
