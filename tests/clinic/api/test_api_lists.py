import io
import zipfile
from datetime import UTC, date, datetime
from hashlib import sha256

import pandas as pd
import pytest
from django.utils import timezone

from clinic.models import Analysis, AuditEntry, Participant, Study, Upload
from clinic.pipeline import marking
from clinic.services import consent, snapshots, uploads
from localisation.verdict import Grade
from medstate.alerts.episodes import CLINICAL, SLOWDOWN, TITLES


def days_in(rows):
    return [f"{row['participant']} {row['date'][-2:]}" for row in rows]


def add_alert(kind, day=date(2025, 6, 2)):
    return Participant.objects.get(code="PD1").alerts.create(
        kind=kind, first=day, raised=day, severity="low", due_at=timezone.now(), evidence="Why"
    )


def test_lists_agree_with_the_export_and_a_copy_follows_every_change(analysed, script, run):
    reader, study = script(), Study.objects.get()
    add_alert(SLOWDOWN)
    test = dict.fromkeys(["p_two_sided", "p_holm", "note", "effect_unit", "n", "w", "z"])
    test |= dict.fromkeys(
        ["mean_on_s", "mean_off_s", "effect", "effect_low", "effect_high"], 0.0005
    )
    Analysis.objects.update(wilcoxon=[test | {"pair": pair, "p": 0.25} for pair in ("all", "b-c")])
    study.participants.update(enrolled=date(2025, 6, 2))
    study.periods.create(name="Baseline", first_day=0, last_day=1, min_valid_days=1)
    files = zipfile.ZipFile(io.BytesIO(reader.get("export/").getvalue()))
    of_days, of_periods = ("visits", "transitions", "windows"), ("endpoints", "reliability")
    for name in ("participants", *of_days, *of_periods, "wilcoxon", "alerts"):
        exported = pd.read_csv(files.open(f"{name}.csv"))
        pulled = pd.DataFrame(reader.pull(f"{name}/", page_size=1 + len(exported) // 3))
        assert len(exported)
        pulled = pd.read_csv(io.StringIO(pulled[exported.columns].to_csv(index=False)))
        if name in of_periods:  # which a page orders by name
            pulled, exported = (
                one.sort_values(["group", "measure"], ignore_index=True)
                for one in (pulled, exported)
            )
        pd.testing.assert_frame_equal(pulled, exported, check_exact=True, check_dtype=False)

    tables, since = {"transitions": "walks_revision", "states": "revision"}, 0
    copy = {name: [] for name in tables}

    def follow():
        nonlocal since
        run("nightly")
        page = reader.get("changes/", {"since": since}).json()
        for name, field in tables.items():
            stale = days_in(one for one in page["results"] if one[field] > since)
            copy[name] = [row for row in copy[name] if days_in([row])[0] not in stale]
            copy[name] += reader.pull(f"{name}/", changed_since=since)
            assert sorted(copy[name], key=str) == sorted(reader.pull(f"{name}/"), key=str)
        before, since = since, page["revision"]
        return [
            (*days_in([one]), one["walks_revision"] > before, one["empty"])
            for one in page["results"]
        ]

    assert len(follow()) == 4
    person = study.participants.get(code="HC1")
    start, end = (datetime(2025, 6, 3, hour, tzinfo=UTC) for hour in (5, 9))
    person.states.create(start=start, end=end, state="OFF")
    marking.hurry(study)
    assert follow() == [
        ("HC1 03", False, False)
    ]  # all was analysed again, and the rest is as it was
    for upload in Upload.objects.filter(segments__participant=person, segments__start__gte=start):
        uploads.retract(upload, reader.member.user, "Wrong person")
    assert ("HC1 03", True, True) in follow()


def test_paging_gives_each_row_once_while_days_are_added_and_replaced(add_day, script):
    for code, number, walks in ("HC1", 2, 3), ("HC1", 3, 0), ("HC1", 4, 2), ("PD1", 2, 3):
        add_day(code, number, walks)
    reader = script()
    whole = reader.pull("transitions/")
    assert days_in(whole) == ["HC1 02"] * 3 + ["HC1 04"] * 2 + ["PD1 02"] * 3
    assert whole[0]["start"] == "2025-06-02T10:00:00.000+01:00"
    assert reader.pull("transitions/", page_size=1) == whole

    first = reader.get("transitions/", {"page_size": 2}).json()
    add_day("HC1", 1)
    add_day("HC1", 2)
    assert first["results"] + reader.pull(first["next"]) == whole


def test_filters_choose_people_days_and_changes(add_day, script):
    for code in ("HC1", "PD1"):
        for number in (2, 3, 4):
            add_day(code, number, 1)
    reader = script()
    for name in ("visits/", "transitions/", "windows/", "states/", "changes/"):
        found = reader.pull(name, participant="pd1", date_from="2025-06-03", date_to="2025-06-03")
        assert days_in(found) == ["PD1 03"]
    seen = reader.get("").json()["revision"]
    add_day("PD1", 2, 1)
    add_day("HC1", 4, 1)
    assert days_in(reader.pull("changes/", since=seen, page_size=1)) == ["PD1 02", "HC1 04"]
    assert days_in(reader.pull("visits/", changed_since=seen)) == ["HC1 04", "PD1 02"]
    add_alert(SLOWDOWN)
    assert len(reader.pull("alerts/", date_to="2025-06-02")) == 1
    assert (
        reader.pull("alerts/", date_from="2025-06-03")
        == reader.pull("alerts/", participant="HC1")
        == []
    )


def test_rows_from_a_poor_localiser_say_so_and_changes_name_who_was_erased(add_day, script):
    add_day("PD1", 2, 1)
    day, reader = add_day("PD1", 3, 1), script()
    day.localiser = day.setup.localisers.create(
        grade=Grade.POOR, inputs={"labels": []}, labelled_s={}, labelled_crossings=0
    )
    day.save()
    for name in ("visits/", "transitions/", "windows/", "states/"):
        assert [row["poor_localiser"] for row in reader.pull(name)] == [False, True]

    assert reader.get("changes/").json()["erased"] == []
    consent.withdraw(day.participant, day.date)
    consent.erase(day.participant, reader.member.user, "They asked")
    assert reader.get("changes/").json()["erased"] == ["PD1"]


def test_errors_say_what_is_wrong(nurse, script):
    reader = script()
    for address, words in {
        "visits/?particpant=PD1": "particpant: Unknown. This address takes page_size, cursor, part",
        "visits/?participant=PD9": "participant: The study has no PD9.",
        "visits/?participant=": "participant: Give it a value",
        "visits/?participant=PD1&participant=HC1": "participant: Give it only once.",
        "visits/?date_from=02/06/2025": "date_from: Date has wrong format",
        "visits/?date_from=2025-06-03&date_to=2025-06-02": "date_to: That is before date_from.",
        "visits/?page_size=10001": "less than or equal to 10000",
        "visits/?cursor=abc": "cursor: Use a page's next address",
        "changes/?since=7": "since: The study is only at revision 0.",
        "export/?format=xlsx": "format: Choose from csv, parquet",
    }.items():
        response = reader.get(address)
        assert (response.status_code, response.json()["code"]) == (400, "invalid")
        assert words in response.json()["detail"]
    assert reader.get("nothing/").json()["code"] == "not_found"
    assert reader.get(f"snapshots/{10**20}/").json()["code"] == "not_found"
    assert reader.post("visits/").json()["code"] == "method_not_allowed"


def test_a_blinded_member_gets_quality_and_technical_alerts_and_nothing_else(add_day, script):
    add_day("PD1", 2)
    technical = min(set(TITLES) - set(CLINICAL))
    add_alert(SLOWDOWN)
    add_alert(technical)
    blinded = script(researcher=True, blinded=True)
    [window] = blinded.pull("windows/")
    assert window["observed_s"] == 9000
    assert not {"recorded_state", "off_probability", "walks", "slowdown_percent"} & set(window)
    assert "updrs3_off" not in blinded.pull("participants/")[0]
    assert [one["kind"] for one in blinded.pull("alerts/")] == [technical]
    for name in ("visits", "transitions", "states", "wilcoxon", "validation", "export", "audit"):
        assert "is blinded" in blinded.get(f"{name}/").json()["detail"]


def test_reading_is_noted_for_each_person_who_was_read(add_day, script):
    add_day("PD1", 2)
    reader = script()
    reader.pull("transitions/")
    [entry] = reader.pull("audit/", action="viewed")
    assert (entry["participant_code"], entry["username"]) == ("PD1", str(reader.member.user))
    assert entry["subject"] == "transitions through the API, with the token a script"
    assert reader.pull("audit/", action="viewed", participant="HC1") == []


@pytest.mark.usefixtures("nurse")
def test_a_snapshot_comes_with_its_checksum_until_it_is_void(script):
    reader, study = script(), Study.objects.get()
    snapshots.lock(study, "lock", None, formats=["csv"])
    [[file]] = (one["files"] for one in reader.pull("snapshots/"))
    zipped = reader.get(file["url"], headers={"Accept": "application/zip"}).getvalue()
    assert sha256(zipped).hexdigest() == file["sha256"]
    assert AuditEntry.objects.filter(action="exported", participant_code="PD1").count() == 1
    assert reader.get(file["url"].replace("csv", "parquet")).status_code == 404
    snapshots.erase(study.participants.first())
    assert "void" in reader.get(file["url"]).json()["detail"]
