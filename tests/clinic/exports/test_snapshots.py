import hashlib
import html
from contextlib import contextmanager

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from clinic.exports import archive
from clinic.models import AuditEntry, Localiser, Participant, Snapshot, Study, Upload, User
from clinic.pipeline import marking
from clinic.services import homes, snapshots, uploads
from localisation.errors import InputError


def fetch(client, file):
    return client.get(f"/snapshot-files/{file.pk}/", follow=True)


def path_of(file):
    return f"{file.checksum[:2]}/{file.checksum}"


def test_same_bytes_after_an_upload_a_retraction_and_retraining(
    run, folder, edit, member, client, post, unzip, export
):
    recordings = edit("recordings.csv", lambda t: t[~t.file.str.contains("PD1.*03-rssi")])
    run("import_study", folder)
    member("data_manager")
    study = Study.objects.get()
    assert "out of date" in post("exports", study.pk, name="Interim", formats="csv")
    run("nightly")
    assert "is being locked" in post("exports", study.pk, name="Interim", formats=["csv", "fhir"])
    assert "locked already" in post("exports", study.pk, name="Interim", formats="csv")
    run("nightly", "--only=snapshots")
    assert Snapshot.objects.get().locked_by == User.objects.get()
    files = list(Snapshot.objects.get().files.all())
    locked = [fetch(client, file).getvalue() for file in files]
    assert [hashlib.sha256(one).hexdigest() for one in locked] == [one.checksum for one in files]
    then = {name: data.decode() for name, data in unzip(fetch(client, files[0])).items()}
    assert then == export()

    edit("recordings.csv", lambda _: recordings)
    edit("labels/house.csv", lambda rows: rows[:-2])
    run("import_study", folder)
    retracted = Upload.objects.filter(name__contains="HC1").filter(name__contains="03-rssi").get()
    uploads.retract(retracted, User.objects.get(), "the wrong band")
    run("retrain", "trial", "house")
    run("nightly")
    assert Localiser.objects.count() > 1
    assert export()["transitions.csv"] != then["transitions.csv"]
    assert [fetch(client, file).getvalue() for file in files] == locked
    assert "never used twice" in post("exports", study.pk, name=" interim", formats="csv")


def test_the_page_says_why_a_job_did_not_lock_and_the_command_can(nurse, run, post, read):
    study = Study.objects.get()
    post("exports", study.pk, name="Final", formats="fhir")
    marking.mark_study(study)
    run("nightly", "--only=snapshots")
    assert "Final was not locked" in read("exports", study.pk)
    assert not Snapshot.objects.exists()
    said = run("snapshot", study.name, "Final", "--format=fhir", "--even-if-behind")
    assert Snapshot.objects.get(out_of_date=2).files.get().checksum in said
    assert "was not locked" not in read("exports", study.pk)


def test_erasure_voids_only_the_snapshots_that_held_the_person(nurse, client, read):
    study = Study.objects.get()
    before = snapshots.lock(study, "Before", nurse, formats=["redcap"]).files.get()
    late = study.participants.create(code="PD2", group="PD", home=study.homes.get())
    held = snapshots.lock(study, "<b>Held</b>", nurse, formats=["redcap"]).files.get()
    with pytest.raises(InputError, match="is in the snapshot"):
        homes.remove_participant(late)

    with pytest.raises(RuntimeError), transaction.atomic():
        snapshots.erase(late)
        raise RuntimeError
    assert fetch(client, held)["Content-Type"] == "application/zip"
    assert [one.name for one in snapshots.erase(late)] == ["<b>Held</b>"]
    assert not default_storage.exists(path_of(held))
    page = fetch(client, held).text
    assert "The snapshot is void" in page
    assert held.checksum in page
    assert html.escape("<b>Held</b>") in page
    assert fetch(client, before)["Content-Type"] == "application/zip"

    default_storage.save(path_of(before), ContentFile(b"altered"))
    assert "damaged" in fetch(client, before).text
    default_storage.delete(path_of(before))
    assert "lost" in fetch(client, before).text
    assert AuditEntry.objects.filter(action="exported", participant_code="PD1").count() == 2


def test_nothing_is_locked_if_someone_is_erased_meanwhile(nurse, monkeypatch):
    reading = snapshots.consistent_reads

    @contextmanager
    def then_erase():
        with reading():
            yield
        Participant.objects.filter(code="PD1").delete()

    monkeypatch.setattr(snapshots, "consistent_reads", then_erase)
    with pytest.raises(InputError, match="erased meanwhile"):
        snapshots.lock(Study.objects.get(), "Final", nurse, formats=["fhir"])
    assert not Snapshot.objects.exists()


def test_a_download_that_is_abandoned_leaves_no_transaction_open(nurse):
    stream = archive.stream_zip(Study.objects.get(), "csv")
    next(stream)
    stream.close()
    assert snapshots.lock(Study.objects.get(), "Next", nurse, formats=["fhir"]).files.exists()
