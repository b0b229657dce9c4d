from hashlib import sha256

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from clinic.api.urls import _study
from clinic.models import AuditEntry, Study, Upload
from clinic.services import chunks

# Just after midnight on 3 June in the home, and before it in UTC.
RECORDING = b"timestamp,wearable,gateway,rssi\n" + b"".join(
    b"2025-06-02T23:30:%02dZ,band,living-1,-%d\n" % (second, 50 + second % 7)
    for second in range(60)
)


@pytest.fixture
def gateway(nurse, script):
    return script("upload", researcher=True)


def test_a_whole_file_is_stored_once_and_found_by_its_person_and_day(gateway, script, run):
    def send():
        said = {"file": SimpleUploadedFile("a.csv", RECORDING), "participant": "PD1"}
        response = gateway.post("recordings/", said)
        assert (response.status_code, response.json()["state"]) == (201, "checking")
        run("nightly", "--only=uploads")
        return gateway.get(response.json()["url"]).json()

    stored = send()
    assert (stored["state"], stored["participants"]) == ("stored", ["PD1"])
    assert stored["sha256"] == sha256(RECORDING).hexdigest()
    assert send()["state"] == "repeat"
    reader = script()
    assert reader.pull("recordings/", participant="PD1", date_from="2025-06-03") == [stored]
    assert reader.pull("recordings/", participant="HC1") == []
    assert reader.pull("recordings/", date_to="2025-06-02") == []
    reader.get(stored["url"])
    viewed = AuditEntry.objects.filter(action="viewed").values_list("participant_code", flat=True)
    assert list(viewed) == ["PD1", "PD1"]


def test_chunks_can_be_repeated_and_resumed_but_leave_no_hole(gateway, tmp_path):
    def announce(**more):
        said = {"name": "a.csv", "size": len(RECORDING), **more}
        return gateway.post("recordings/", said, "application/json").json()

    url = announce(stamp="1")["url"]
    assert gateway.put(url, RECORDING[:900]).json()["received"] == 900
    assert announce(stamp="1")["received"] == 900
    assert announce()["url"] != announce()["url"]
    assert "Only 900 bytes" in gateway.put(f"{url}?offset=901", b"x").json()["detail"]
    assert "longer than it was said" in gateway.put(f"{url}?offset=900", RECORDING).json()["detail"]
    assert gateway.put(f"{url}?offset=900").status_code == 411
    for _ in range(2):
        assert gateway.put(f"{url}?offset=800", RECORDING[800:]).json()["state"] == "checking"
    assert chunks.join(Upload.objects.get(stamp="1"), tmp_path / "whole").read_bytes() == RECORDING


def test_a_file_that_cannot_be_taken_is_refused_with_the_reason(gateway):
    def refusal(**said):
        return gateway.post("recordings/", said, "application/json").json()["detail"]

    file = {"name": "a.csv", "size": 10}
    assert "Send a file, or else" in refusal(name="a.csv")
    assert "larger than the limit" in refusal(name="a.csv", size=2**50)
    assert "start: Enter a valid date" in refusal(**file, start="noon")
    Study.objects.get().homes.create(name="abroad", timezone="Asia/Tokyo")
    assert "Name the participant or the home" in refusal(**file)
    assert "PD1 does not live there" in refusal(**file, participant="PD1", home="abroad")
    for odd in ("[" * 10**6, '{"\\ud800": 1}', f'"{"a" * 2**22}"'):
        assert gateway.post("recordings/", odd, "application/json").json()["detail"]
    assert "ends in a slash" in gateway.post("recordings", file).json()["detail"]
    too_long = gateway.post("recordings/", headers={"Content-Length": str(11 * 2**20)})
    assert (too_long.status_code, too_long.json()["code"]) == (413, "too_large")
    assert not Upload.objects.exists()


def test_an_upload_token_can_do_nothing_else(nurse, script):
    gateway = script("upload")
    for address in ["/api/v1/studies/", *(str(one.pattern) for one in _study)]:
        if address != "recordings/<int:recording_pk>/":
            assert gateway.get(address.replace("<int:snapshot_pk>", "1")).json()["code"] == "scope"
    url = script("upload").post("recordings/", {"name": "a.csv", "size": 1}).json()["url"]
    assert gateway.get(url).status_code == gateway.put(url, b"x").status_code == 404
