import io
import shutil
from datetime import UTC, datetime
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pympi
import pytest
from django.urls import reverse
from sklearn.metrics import cohen_kappa_score

from clinic.models import (
    Comparison,
    Disagreement,
    Labels,
    LabelSet,
    Participant,
    Setup,
    Sheet,
    Study,
    Upload,
)
from clinic.pipeline.training import Training
from localisation import intervals
from localisation.readers.labels import read_labels

REVIEW, PREVIEW = "admin:clinic_labelset_change", "admin:clinic_labelset_preview"


@pytest.fixture
def act(post):
    def act(label_set, action, query="", **data):
        latest = label_set.latest()
        return post(
            REVIEW, label_set.pk, query, action=action, seen=f"{latest.pk} {latest.status}", **data
        )

    return act


@pytest.fixture
def offer(client):
    def offer(name, data):
        file = io.BytesIO(data)
        file.name = name
        client.post("/admin/clinic/labelset/add/", {"study": Study.objects.get().pk, "file": file})
        return Sheet.objects.latest("pk").pk

    return offer


def test_each_edit_is_a_version_and_only_approved_ones_train(run, folder, member, act, post):
    run("import_study", folder)
    member("reviewer")
    label_set, setup = LabelSet.objects.get(), Setup.objects.get()
    first = label_set.latest()
    start_s, end_s = ((ms - label_set.zero_ms) / 1000 for ms in first.intervals[1][:2])
    said = act(label_set, "save", "?edit=1", start_s=start_s - 2, end_s=end_s, room="kitchen")
    assert "Version 1 is the one that is learnt from" in said
    second = label_set.latest()
    assert second.intervals[0][1] == second.intervals[1][0] == first.intervals[1][0] - 2000
    assert Training(setup).labels == [first]
    assert "changed these labels meanwhile" in post(
        REVIEW, label_set.pk, action="approve", seen=f"{first.pk} approved"
    )
    assert "Give the reason" in act(label_set, "reject")
    assert "The end must be after" in act(label_set, "save", start_s=5, end_s=5, room="hall")
    assert "“<b>Too early”" in act(label_set, "reject", reason="<b>Too early")
    act(label_set, "shift", by_s=-1.5)
    act(label_set, "remove", "?edit=0")
    act(label_set, "approve")
    (taught,) = Training(setup).labels
    assert (taught.version, taught.intervals[0][0]) == (4, second.intervals[1][0] - 1500)
    assert "Nothing in the folder is new" in run("import_study", folder)


def test_an_elan_file_is_imported_with_its_tier_rooms_and_offset(
    nurse, offer, read, post, client, tmp_path
):
    eaf, file = pympi.Elan.Eaf(), tmp_path / "walk.eaf"
    eaf.add_annotation("default", 0, 5, "clap")
    eaf.add_tier("Where")
    for row in [(0, 4000, "Diele"), (4000, 9000, "Kitchen"), (9000, 9500, "?")]:
        eaf.add_annotation("Where", *row)
    eaf.to_file(str(file))
    pk, person = offer("walk.EAF", file.read_bytes()), Participant.objects.get(code="PD1")
    key, choices = f"participant-{person.pk}", {}
    for words, choice in [
        ("Say whom they label", {"subject": key}),
        ("Choose the tier", {"tier": "Where"}),
        ("but no start", {f"zero-{key}": "2026-06-01T10:00:00", "offset_s": -2.5}),
        ("Say which room “?” is", {"name-diele": "=hall", "name-?": "left out"}),
        ("2 of 2 labels, outside PD1's recordings", {}),
    ]:
        assert words in read(PREVIEW, pk, **choices)
        choices |= choice
    assert "waiting for review" in post(PREVIEW, pk, f"?{urlencode(choices)}")
    labels, zero = Labels.objects.get(), datetime(2026, 6, 1, 8, 59, 57, 500_000, UTC)
    expected = intervals.shifted(
        [(0, 4000, "hall"), (4000, 9000, "kitchen")], round(1000 * zero.timestamp())
    )
    assert intervals.tidied(labels.intervals) == expected
    again = offer("again.eaf", file.read_bytes())
    assert "are here already" in post(PREVIEW, again, f"?{urlencode(choices)}")

    address = reverse("admin:clinic_labelset_elan", args=[labels.label_set_id])
    assert client.get(address).status_code == 404
    post(REVIEW, labels.label_set_id, action="approve", seen=f"{labels.pk} submitted")
    (file := tmp_path / "out.eaf").write_bytes(client.get(address).getvalue())
    assert intervals.intervals_of(read_labels(file, ZoneInfo("UTC"), zero)[0]) == expected


def test_predicted_tracks_export_to_elan(person, member, client, tmp_path):
    member("reviewer")
    day, label_set, file = person.days.first(), LabelSet.objects.get(), tmp_path / "out.eaf"
    response = client.get(f"/participants/{person.pk}/days/{day.date}/elan/")
    assert f"pd1-simulated-predicted-from-{day.date}T000000.eaf" in response["Content-Disposition"]
    file.write_bytes(response.getvalue())
    midnight = datetime.fromisoformat(f"{day.date}T00:00+01:00")
    exported = read_labels(file, ZoneInfo("UTC"), midnight)[0]
    assert exported.to_numpy().tolist() == [
        list(row) for row in day.visits.values_list("start", "end", "room")
    ]
    assert (
        b"room (simulated, predicted)"
        in client.get(f"/admin/clinic/labelset/{label_set.pk}/elan/?track=predicted").getvalue()
    )


def test_spheres_annotators_are_compared_and_reconciled(
    run, datasets, tmp_path, member, offer, post, read, act, client
):
    folder = shutil.copytree(
        datasets / "sphere", tmp_path / "sphere", copy_function=shutil.copyfile
    )
    said = run("import_study", folder)
    dead = "the gateway Lounge_AP heard nothing in this file"
    assert [line.split(": ")[1] for line in said.splitlines() if "may be dead" in line] == [
        "00006/acceleration.csv"
    ]
    assert dead in said
    Study.objects.update(name="trial")
    member("reviewer")
    assert dead[1:] in read("upload", Upload.objects.get(name="00006/acceleration.csv").pk)

    pk = offer("location_1.csv", (folder / "00001/location_1.csv").read_bytes())
    post(PREVIEW, pk, f"?subject=participant-{Participant.objects.get(code='S1').pk}")
    comparison = Comparison.objects.get()
    seconds, rooms = np.arange(0, 1800, 0.1), []
    for name in ("location_0.csv", "location_1.csv"):
        rows = pd.read_csv(folder / "00001" / name)
        rooms.append(
            np.select(
                [(a <= seconds) & (seconds < b) for a, b in zip(rows.start, rows.end, strict=True)],
                rows["index"],
                -1,
            )
        )
    both = np.min(rooms, axis=0) >= 0
    assert comparison.figures["kappa"] == pytest.approx(
        cohen_kappa_score(*np.array(rooms)[:, both]), abs=0.005
    )
    assert "not settled yet" in post("admin:clinic_comparison_change", comparison.pk, reconcile="")
    queue = list(client.get("/admin/clinic/disagreement/").context["cl"].result_list)
    assert [one.stake_s for one in queue] == sorted((one.stake_s for one in queue), reverse=True)
    assert queue[0].stake_s > 2 and queue[-1].stake_s == 0
    post("admin:clinic_disagreement_change", queue[1].pk, choice="halfway")
    assert [*client.get("/admin/clinic/disagreement/").context["cl"].result_list][-1] == queue[1]

    post("admin:clinic_comparison_change", comparison.pk)
    for number, row in enumerate(Disagreement.objects.filter(settled_by=None)):
        choice = "halfway" if number % 2 else f"={row.second_room}"
        client.post(reverse("admin:clinic_disagreement_change", args=[row.pk]), {"choice": choice})
    post("admin:clinic_comparison_change", comparison.pk, reconcile="")
    result = Comparison.objects.get().result
    worst = intervals.within(result.latest().intervals, queue[0].start_ms, queue[0].end_ms)
    assert {room for *_, room in worst} == {queue[0].second_room} - {""}
    original = comparison.first.label_set
    act(original, "remove", "?edit=0")
    assert "Reconcile them again" in act(result, "approve")
    act(original, "reject", reason="A slip")
    post("admin:clinic_comparison_change", comparison.pk)
    for row in Disagreement.objects.filter(settled_by=None):
        client.post(
            reverse("admin:clinic_disagreement_change", args=[row.pk]), {"choice": "halfway"}
        )
    act(result, "approve")
    act(result, "reject", reason="Second thoughts")
    assert Labels.objects.in_force().get(label_set__participant__code="S1").label_set == original
    assert "two different labels" not in act(result, "approve")
    assert Labels.objects.in_force().get(label_set__participant__code="S1").label_set == result
    Study.objects.update(name="sphere")
    assert "Nothing in the folder is new" in run("import_study", folder)
