from datetime import UTC, date, datetime

import pandas as pd
import pytest
from django.apps import apps
from django.core.management import CommandError

from clinic import storage
from clinic.models import (
    ROLES,
    AuditEntry,
    Day,
    Localiser,
    Participant,
    Segment,
    Sheet,
    Upload,
    User,
    Visit,
)
from clinic.services import alerts, sheets, snapshots
from localisation.recording import Recording
from localisation.steps import step_at
from medstate.alerts.episodes import SLOWDOWN, Episode

RSSI = "recordings/{}-left/2025-06-03-rssi.parquet"


@pytest.fixture
def erase(post):
    def erase(code):
        pk = Participant.objects.get(code=code).pk
        post("consent", pk, withdrawn="2025-07-01", why="Has moved away")
        assert "was erased" in post("consent", pk, erase="", code=code, why="Request 17")

    return erase


@pytest.fixture
def stored(settings):
    return lambda: {file.name for file in settings.MEDIA_ROOT.glob("??/*")}


def checksums(*models):
    return {checksum for rows in models for checksum in rows.values_list("checksum", flat=True)}


def test_withdrawal_ends_the_analysis_and_erasure_leaves_only_the_code(
    person, post, run, erase, stored, folder, read
):
    study, user = person.study, User.objects.get()
    study.members.update(**dict.fromkeys(ROLES, True))
    assert "Withdraw PD1 first" in post("consent", person.pk, erase="", code="PD1", why="Asked")
    post("consent", person.pk, withdrawn="2025-06-03", why="By telephone")
    run("nightly")
    assert [day.date for day in person.days.all()] == [date(2025, 6, 2)]
    assert "Withdrawn from 3 Jun 2025" in read("participant", person.pk)
    assert "is of PD1" in post("consent", person.pk, erase="", code="HC1", why="Asked")

    for rows in (
        "PD1,2025-06-02 07:00,Madopar\nHC1,2025-06-02 08:00,Aspirin",
        "PD1,2025-06-02 09:00,Madopar",
    ):
        sheet = sheets.add(
            study, user, "doses", "doses.csv", f"participant,time,drug\n{rows}".encode()
        )
        post("sheet", sheet.pk)
    sheets.add(study, user, "doses", "waiting.csv", b"PD1,Madopar")
    post("upload", person.segments.latest("start").upload_id, action="retract", reason="Madopar")
    own = "On 5 days, walks took longer."
    quoting = f"{own} For PD1, in the same home, walks took Madopar. A change in both."
    day = date(2025, 6, 2)
    housemate = study.participants.get(code="HC1")
    alerts.reconcile(
        housemate, [Episode(SLOWDOWN, day, day, day, "low", quoting)], housemate.alerts.all()
    )
    first = person.segments.earliest("start").upload
    study.uploads.create(name="PD1 again", size=1, state="repeat", original=first)
    snapshot = snapshots.lock(study, "interim", user, formats=["csv"], even_if_behind=True)
    visits = Visit.objects.filter(day__participant__code="HC1").values_list("start", "end", "room")
    before, entries = list(visits.all()), AuditEntry.objects.count()
    erase("PD1")

    assert stored() == checksums(Upload.objects, Segment.objects, Localiser.objects)
    assert {name.split("/")[1] for name in Upload.objects.values_list("name", flat=True)} == {
        "HC1-left"
    }
    assert Sheet.objects.get().doses.get().drug == "Aspirin"
    assert housemate.alerts.get(kind=SLOWDOWN).evidence.startswith(own)
    snapshot.refresh_from_db()
    assert snapshot.voided_at
    for model in apps.get_app_config("clinic").get_models():
        rows = [row | {"participant_code": ""} for row in model.objects.values()]
        assert not [word for word in ("PD1", "Madopar", "telephone") if word in str(rows)], model
    erasure = AuditEntry.objects.get(action="erased")
    assert (erasure.participant_code, erasure.user, erasure.reason) == ("PD1", user, "Request 17")
    assert AuditEntry.objects.count() > entries

    assert "failed" not in run("nightly") and list(visits.all()) == before
    assert "HC1" in read("people", study.pk)
    with pytest.raises(CommandError, match="PD1 has been erased"):
        run("import_study", folder)
    assert "has been erased" in post("enrol", person.home_id, code="pd1", group="PD")

    teacher = Participant.objects.get()
    assert "learnt from their labels" in post("consent", teacher.pk, withdrawn="2025-07-01")
    erase(teacher.code)
    assert not Localiser.objects.exists() and not stored()
    assert not AuditEntry.objects.filter(kind="localiser", erasure=None).exists()


@pytest.mark.parametrize("retracted", [False, True])
def test_others_keep_their_part_of_a_file_that_was_shared(
    nurse, client, folder, send, post, run, erase, stored, retracted
):
    """One band changes hands within a piece, and another is the erased person's throughout."""
    stays, goes = Participant.objects.order_by("code")
    early, handed = datetime(2025, 6, 1, tzinfo=UTC), datetime(2025, 6, 3, 5, 30, tzinfo=UTC)
    stays.assignments.create(wearable="HC1-left", wrist="left", start=early, end=handed)
    goes.assignments.create(wearable="HC1-left", wrist="right", start=handed)
    goes.assignments.create(wearable="PD1-left", wrist="left", start=early)
    both = pd.concat(pd.read_parquet(folder / RSSI.format(code)) for code in ("HC1", "PD1"))
    both.to_parquet(folder / "hub.parquet", index=False)
    upload = send(folder / "hub.parquet")
    run("nightly")
    windows = stays.days.values_list("windows__start", "windows__observed_s", "windows__worn_s")
    before, files = list(windows.all()), stored()
    if retracted:
        post("upload", upload.pk, action="retract", reason="A mistake")
    erase("PD1")

    (piece,) = stored()
    assert piece not in files and checksums(Segment.objects) == {piece}
    assert Recording.from_bytes(storage.read(piece)).span[1] <= step_at(handed)
    upload.refresh_from_db()
    assert upload.report["wearables"] == list(upload.surveys) == ["HC1-left"]
    assert upload.surveys["HC1-left"]["end_ms"] <= 1000 * handed.timestamp()
    assert "destroyed the file as it came" in post("upload", upload.pk)
    assert client.get(f"/participants/{stays.pk}/days/2025-06-03/").status_code == 200
    run("nightly")
    assert not Day.objects.exists() if retracted else list(windows.all()) == before
