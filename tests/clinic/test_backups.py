"""tests/system/test_deployment.py moves a whole study to PostgreSQL and a bucket."""

import stat
from compression import zstd
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime
from io import BytesIO

import pytest
from django.core.management import CommandError
from django.db import IntegrityError, connections

from clinic import storage
from clinic.backups import inventory
from clinic.backups.folder import Contents, stored_names
from clinic.models import AuditEntry, Participant, Segment, Study, Upload, User
from clinic.services import consent, uploads
from localisation.errors import InputError

RECORDING = "timestamp,wearable,gateway,rssi\n" + "".join(
    f"2025-06-02T10:00:{second:02}Z,{code},living-1,-{50 + len(code) + second}\n"
    for second in range(30)
    for code in ("HC1-left", "PD1-left")
)


@pytest.fixture
def shared(nurse, send, tmp_path):
    """One file, with a band of each of two people."""
    for person in Participant.objects.all():
        start = datetime(2025, 6, 1, tzinfo=UTC)
        person.assignments.create(wearable=f"{person}-left", wrist="left", start=start)
    (tmp_path / "hub.csv").write_text(RECORDING)
    return send(tmp_path / "hub.csv")


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backup"


@pytest.fixture
def lose_all(run, settings, tmp_path):
    def lose_all():
        run("flush", "--noinput")
        settings.MEDIA_ROOT = tmp_path / "new files"

    return lose_all


def erase_the_patient():
    consent.withdraw(person := Participant.objects.get(code="PD1"), date(2025, 6, 1))
    consent.erase(person, User.objects.get(), "They asked")


def piece_of(code):
    return storage.name_of(Segment.objects.get(participant__code=code).checksum)


def test_a_restore_gives_the_same_rows_and_files_and_reuses_no_id(
    shared, run, backup, lose_all, settings
):
    gone = Participant.objects.create(
        code="gone", study=shared.study, home=shared.study.homes.get()
    )
    highest = gone.pk
    gone.delete()
    rows = [list(model.objects.values()) for model in (Upload, Segment, User, AuditEntry)]
    assert "and 3 files" in run("backup", backup)
    assert not stat.S_IMODE(backup.stat().st_mode) & 0o077
    with pytest.raises(CommandError, match="is there already"):
        run("backup", backup)
    with pytest.raises(CommandError, match="never overwrites"):
        run("restore", backup)
    assert AuditEntry.objects.last().subject == "a backup of everything"

    lose_all()
    with pytest.raises(CommandError, match="nothing to back up"):
        run("backup", backup.with_name("other"))
    run("restore", backup)
    *restored, trail = [list(one.objects.values()) for one in (Upload, Segment, User, AuditEntry)]
    assert [*restored, trail[:-1]] == rows
    assert run("verify") == "Checked 3 files. All is intact.\n"
    home = Study.objects.get().homes.get()
    assert Participant.objects.create(code="new", study=home.study, home=home).pk == highest + 1
    with pytest.raises(IntegrityError, match="append only"):
        AuditEntry.objects.update(address="")


def test_an_erasure_during_a_backup_is_wholly_in_it(shared, run, backup, monkeypatch):
    """It comes once their signals have been copied, but not yet the file that they share."""
    read, theirs = inventory.fault_of, piece_of("PD1")

    def erase_midway(name, copy):
        if name.endswith(shared.checksum):
            with ThreadPoolExecutor(1) as elsewhere:
                elsewhere.submit(erase_the_patient).result()
                elsewhere.submit(connections.close_all).result()
        return read(name, copy)

    with monkeypatch.context() as patch:
        patch.setattr(inventory, "fault_of", erase_midway)
        run("backup", backup)
    assert list(stored_names(backup)) == [piece_of("HC1")] != [theirs]
    assert "PD1" not in zstd.open(backup / "tables/clinic_participant.jsonl.zst", "rt").read()
    assert run("verify") == "Checked 1 file. All is intact.\n"


def test_lost_and_damaged_files_are_named_with_their_people_and_stop_a_backup(
    shared, run, backup, settings
):
    (settings.MEDIA_ROOT / piece_of("PD1")).write_bytes(b"altered")
    (settings.MEDIA_ROOT / (whole := storage.name_of(shared.checksum))).unlink()
    for command in (["verify"], ["backup", backup]):
        with pytest.raises(CommandError) as refusal:
            run(*command)
        assert str(refusal.value).split("\n  ")[1:] == [
            f"{piece_of('PD1')} is damaged. trial: signals from hub.csv (PD1)",
            f"{whole} is missing. trial: the recording hub.csv (HC1, PD1)",
        ]
    assert not list(backup.parent.glob("backup*"))
    assert "is damaged" in run("backup", backup, "--even-if-damaged")
    assert list(stored_names(backup)) == [piece_of("HC1")]


def test_a_restore_that_cannot_be_whole_restores_nothing(shared, run, backup, lose_all, settings):
    run("backup", backup)
    piece, contents = piece_of("PD1"), Contents.checked(backup)
    lose_all()

    def refused(cause):
        with pytest.raises(CommandError, match=cause):
            run("restore", backup)
        assert not Study.objects.exists() and not AuditEntry.objects.exists()

    for name in (f"files/{piece}", "tables/clinic_auditentry.jsonl.zst", "SHA256SUMS"):
        whole = (backup / name).read_bytes()
        (backup / name).write_bytes(
            whole[: whole.rindex(b"\n", 0, -1) + 1] if "SUMS" in name else b""
        )
        refused("is damaged|is cut short")
        (backup / name).unlink()
        refused("lacks|is not a backup")
        (backup / name).write_bytes(whole)
    replace(contents, migrations=[*contents.migrations, ["clinic", "9999_later"]]).seal(backup)
    refused("or a later one")
    replace(contents, migrations=contents.migrations[:-1]).seal(backup)
    refused("has no tables yet")
    assert not settings.MEDIA_ROOT.exists()

    contents.seal(backup)
    (settings.MEDIA_ROOT / piece).parent.mkdir(parents=True)
    (settings.MEDIA_ROOT / piece).write_bytes(b"something else")
    refused("The store has a damaged")
    assert (settings.MEDIA_ROOT / piece).read_bytes() == b"something else"


def test_bytes_that_a_crash_or_a_discard_left_are_removed(shared, nurse, send, settings, tmp_path):
    def begin(stamp):
        upload = uploads.begin(shared.study, nurse, "a.csv", 9, stamp, timezone="UTC")
        uploads.receive(upload, 0, 3, BytesIO(b"abc"))
        return upload

    kept, crashed, discarded = begin("1"), begin("2"), begin("3")
    Upload.objects.filter(pk=crashed.pk).delete()
    uploads.discard(discarded)
    with pytest.raises(InputError, match="discarded"):
        uploads.receive(discarded, 0, 3, BytesIO(b"abc"))
    uploads.discard_old()
    assert [one.name for one in settings.MEDIA_ROOT.glob("incoming/*")] == [str(kept.pk)]

    (abandoned := settings.DATA / "checking" / str(crashed.pk)).mkdir()
    assert send(tmp_path / "hub.csv").state == Upload.State.REPEAT
    assert not abandoned.exists()
