import gzip
import io
from datetime import UTC, datetime

import pandas as pd
import pytest
from django.db.models import Sum

from clinic import storage
from clinic.models import Day, Home, Job, Labels, Localiser, Participant, Setup, Study, Upload

RSSI = "recordings/PD1-left/2025-06-03-rssi.parquet"
TABLES = ("visits.csv", "transitions.csv", "windows.csv", "window_pairs.csv", "days.csv")


def wearers(upload):
    rows = upload.segments.order_by("start").values_list("participant__code", flat=True)
    return list(dict.fromkeys(rows))


def as_csv(folder, name="day.csv", change=lambda rows: rows):
    change(pd.read_parquet(folder / RSSI)).to_csv(folder / name, index=False)
    return folder / name


def test_files_sent_on_the_page_give_the_results_of_an_import(
    run, folder, edit, export, member, send
):
    run("import_study", folder)
    run("nightly")
    expected = export()
    Study.objects.all().delete()
    edit("recordings.csv", lambda rows: rows[rows.participant == "HC1"])
    run("import_study", folder)
    member("researcher")
    for file in sorted(folder.glob("recordings/PD1-left/*"), reverse=True):
        assert wearers(send(file, "PD1", chunk=50_000)) == ["PD1"]
    assert send(folder / RSSI, "HC1").state == Upload.State.REPEAT
    run("nightly")
    assert [export()[name] for name in TABLES] == [expected[name] for name in TABLES]


def test_an_upload_resumes_and_a_chunk_may_come_twice(client, nurse, folder, run):
    data, address = (folder / RSSI).read_bytes(), f"/studies/{Study.objects.get().pk}/uploads/"
    said = {
        "whose": Participant.objects.get(code="PD1").pk,
        "name": "a",
        "size": len(data),
        "stamp": "1",
    }
    chunks = client.post(address, said).json()["chunks"]
    for offset, status in ((0, 200), (0, 200), (2000, 409), (500, 200), ("x", 409)):
        part = data[offset:][:1000] if offset != "x" else b"x"
        assert client.put(f"{chunks}?offset={offset}", part).status_code == status
    assert client.put(f"{chunks}?offset=1500", data).status_code == 400
    assert client.put(f"{chunks}?offset=0", bytes(11 * 2**20)).status_code == 413
    assert client.post(address, said | {"whose": "assigned"}).json()["offset"] == 1500
    assert Upload.objects.get().participant.code == "PD1"
    assert client.post(address, said | {"stamp": "2"}).json()["offset"] == 0
    assert client.put(f"{chunks}?offset=1500", data[1500:]).json()["done"]
    run("nightly", "--only=uploads")
    upload = Upload.objects.get(stamp="1")
    assert upload.state == Upload.State.STORED and not upload.chunks.exists()
    assert not storage.listing(f"incoming/{upload.pk}")[1]
    assert "limit of 100 GiB" in client.post(address, said | {"size": 2**40}).json()["problem"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.7 ...", "is a PDF"),
        (b"timestamp,gateway,rssi\n", "has a header but no rows"),
        (gzip.compress(b"timestamp,gateway,rssi\n" + b"\n" * 2**27), "past the limit"),
        (b"timestamp,gateway,rssi\n03/04/2026 10:00,a,-70\n", "the day or the month first"),
        (b"timestamp,gateway,rssi\n1750000000,attic,-70\n", "has no gateway of the home house"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_with_its_cause_and_nothing_is_stored(
    nurse, send, read, post, tmp_path, settings, data, cause
):
    (tmp_path / "bad.csv").write_bytes(data)
    upload = send(tmp_path / "bad.csv", "PD1")
    assert cause in read("upload", upload.pk)
    assert not upload.segments.exists() and not any(settings.MEDIA_ROOT.glob("??/*"))
    post("upload", upload.pk, action="discard")
    assert not Upload.objects.exists() and not any(settings.MEDIA_ROOT.glob("incoming/*"))


def test_a_large_wrong_file_is_refused_by_its_first_chunk(nurse, send, tmp_path):
    (tmp_path / "big.csv").write_text("name,age\n" + "a,1\n" * 2**20)
    upload = send(tmp_path / "big.csv", chunk=2**21)
    assert (upload.state, upload.received) == (Upload.State.REFUSED, 2**21)


def test_a_refused_file_is_checked_again_with_its_start(nurse, send, post, run, read, tmp_path):
    (tmp_path / "t.csv").write_text(
        "t,x,y,z\n" + "".join(f"{t},0,0,9.8\n" for t in range(99)) + "9"
    )
    upload = send(tmp_path / "t.csv", "PD1")
    assert "but no start" in upload.problem
    post("upload", upload.pk, action="again", whose=upload.participant_id, start="2026-06-01T10:00")
    run("nightly", "--only=uploads")
    assert upload.segments.get().start == datetime(2026, 6, 1, 9, tzinfo=UTC)
    for words in ("1 row set aside", "converted from m/s²", "PD1</strong>"):
        assert words in read("upload", upload.pk)


def test_assignments_share_out_a_band_that_changes_hands(nurse, folder, send, post, run, read):
    upload, home = send(folder / RSSI), Home.objects.get()
    assert wearers(upload) == [None]
    assert "Stored, nobody's" in read("uploads", home.study_id, show="problems")
    hc, pd_ = (person.pk for person in Participant.objects.order_by("code"))
    worn = {"wearable": "pd1-LEFT", "wrist": "left"}
    post(
        "assign", home.pk, participant=hc, start="2025-06-01T00:00", end="2025-06-03T07:00", **worn
    )
    said = post("assign", home.pk, participant=pd_, start="2025-06-03T06:59", **worn)
    assert "End that period first" in said
    post("assign", home.pk, participant=pd_, start="2025-06-03T07:30", **worn)
    run("nightly")
    assert wearers(upload) == ["HC1", None, "PD1"]
    observed_s = dict(Day.objects.values_list("participant").annotate(s=Sum("windows__observed_s")))
    assert observed_s == pytest.approx({hc: 3600, pd_: 2700}, abs=5)
    assert "signal only" in read("coverage", home.study_id)


def test_a_file_sent_for_one_person_keeps_another_persons_band_from_them(nurse, folder, send):
    person = Participant.objects.get(code="HC1")
    person.assignments.create(
        wearable="PD1-left", wrist="left", start=datetime(2025, 1, 1, tzinfo=UTC)
    )
    assert wearers(send(folder / RSSI, "PD1")) == ["HC1"]


def test_a_contradicting_file_waits_until_the_other_is_retracted(nurse, folder, send, post, run):
    first = send(folder / RSSI, "PD1")
    second = send(as_csv(folder, change=lambda rows: rows.assign(rssi=rows.rssi - 6)), "PD1")
    assert "disagrees with 2025-06-03-rssi.parquet" in second.problem
    assert (wearers(first), wearers(second)) == (["PD1"], [None])
    post("upload", first.pk, action="retract", reason="Wrong firmware")
    run("nightly", "--only=uploads")
    assert (wearers(first), wearers(second)) == ([None], ["PD1"])


def test_retracting_and_moving_give_what_the_right_upload_would_have(
    run, folder, edit, export, member, send, post
):
    listing = edit("recordings.csv", lambda rows: rows[~rows.file.str.contains("06-03")])
    run("import_study", folder)
    run("nightly")
    member("researcher")
    without = export()
    upload = send(folder / RSSI, "HC1")
    run("nightly")
    assert export()["visits.csv"] != without["visits.csv"]

    patient = Participant.objects.get(code="PD1")
    post("upload", upload.pk, action="move", whose_0=patient.pk, wearable_0="PD1-left")
    run("nightly", "--only=uploads")
    run("nightly", "--only=results")
    visits = pd.read_csv(io.StringIO(export()["visits.csv"]))
    assert set(visits[visits.start > "2025-06-03"].participant) == {"PD1"}

    assert "This field is required" in post("upload", upload.pk, action="retract")
    assert "researcher retracted it: =1+1" in post(
        "upload", upload.pk, action="retract", reason="=1+1"
    )
    run("nightly", "--only=results")
    assert export() == without
    edit("recordings.csv", lambda _: listing)
    assert f"{RSSI}: was retracted on the site, and stays so" in run("import_study", folder)


@pytest.mark.usefixtures("analysed")
def test_a_localiser_goes_with_the_recording_that_taught_it(run, member, read, post):
    member("researcher")
    taught = Upload.objects.get(name="recordings/HC1-left/2025-06-02-rssi.parquet")
    assert "withdraws that localiser" in read("upload", taught.pk)
    post("upload", taught.pk, action="retract", reason="Another home")
    run("nightly")
    assert "was retracted" in Localiser.objects.get().withdrawn
    assert not Setup.objects.get().localiser() and not Day.objects.exclude(localiser=None)


def test_labels_inside_a_recording_follow_it(nurse, folder, send, post, run):
    upload = send(as_csv(folder, change=lambda rows: rows.assign(true_room="hall")), "HC1")
    labels = Labels.objects.get()
    assert (labels.status, labels.label_set.participant.code) == ("submitted", "HC1")
    post("upload", upload.pk, action="move", whose_0=Participant.objects.get(code="PD1").pk)
    run("nightly", "--only=uploads")
    assert Labels.objects.get().label_set.participant.code == "PD1"
    post("upload", upload.pk, action="retract", reason="No")
    assert Labels.objects.get().status == "withdrawn"


def test_jobs_are_worded_and_can_be_hurried_and_retried(
    nurse, folder, send, post, read, run, settings
):
    study = send(folder / RSSI, "PD1").study_id
    assert "1 day to analyse" in read("jobs", study)
    run("nightly", "--only=results")
    assert not Day.objects.exists()
    away = settings.MEDIA_ROOT.rename(settings.MEDIA_ROOT.with_name("away"))
    post("jobs", study)
    run("nightly", "--only=results")
    assert "A stored file is missing" in read("jobs", study)
    away.rename(settings.MEDIA_ROOT)
    post("jobs", study, retry=Job.objects.failed().get().pk)
    run("nightly", "--only=results")
    assert "Everything is up to date" in read("jobs", study)
    assert Day.objects.exists()
