import io
import json
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.db import OperationalError, connection

from clinic.models import Day, Job, Localiser, Segment, Study, Window
from clinic.pipeline import days, runner
from medstate.simulation import Cohort, Person, bungalow, write_study

NOTHING = "Nothing was out of date.\n"


def test_night_localises_everyone_and_a_second_does_nothing(run, folder, export):
    run("import_study", folder)
    assert len(json.loads(export()["manifest.json"])["out_of_date"]) == 7
    assert "4 days" in run("nightly")
    first = export()
    assert set(pd.read_csv(io.StringIO(first["transitions.csv"])).participant) == {"HC1", "PD1"}
    assert run("nightly") == NOTHING
    assert export() == first


def test_late_files_and_diaries_give_what_one_import_would(run, folder, edit, export):
    recordings = edit("recordings.csv", lambda t: t[~t.file.str.contains("PD1.*03-rssi")])
    diary = edit("medication.csv", lambda t: t[:0])
    run("import_study", folder)
    run("nightly")
    early = export()
    edit("recordings.csv", lambda _: recordings)
    edit("medication.csv", lambda _: diary)
    run("import_study", folder)
    assert "1 day," in run("nightly")
    piecemeal = export()

    Study.objects.all().delete()
    run("import_study", folder)
    run("nightly")
    for name in ("visits.csv", "transitions.csv", "windows.csv", "window_pairs.csv"):
        assert early[name] != piecemeal[name] == export()[name]


def test_home_with_no_labels_is_reported_and_learnt_once_they_come(run, folder, edit):
    labelled = edit("recordings.csv", lambda t: t.assign(labels=""))
    run("import_study", folder)
    for _ in range(2):
        assert "home house: skipped, because it has no labels yet" in run("nightly")
    assert not Window.objects.filter(unusable_reason="").exists()
    edit("recordings.csv", lambda _: labelled)
    run("import_study", folder)
    assert "skipped" not in run("nightly")
    assert Window.objects.filter(unusable_reason="").count() == 4


@pytest.mark.usefixtures("analysed")
def test_new_labels_replace_the_localiser_only_on_request(run, folder, edit):
    edit("labels/house.csv", lambda t: t[5:])
    assert "homegait retrain" in run("import_study", folder)
    assert run("nightly") == NOTHING
    run("retrain", "trial", "house")
    assert "4 days" in run("nightly")
    newest = Localiser.objects.latest("pk")
    assert newest.inputs["labels"][0]["version"] == 2
    assert {day.localiser for day in Day.objects.all()} == {newest}


@pytest.mark.usefixtures("analysed")
def test_retraining_on_the_same_labels_does_not_split_the_baseline(run):
    run("retrain", "trial", "house")
    run("nightly")
    assert {day.localiser for day in Day.objects.all()} == {Localiser.objects.latest("pk")}


@pytest.mark.usefixtures("analysed")
def test_new_set_up_leaves_earlier_days_as_they_were(run, folder):
    earlier = set(Day.objects.filter(date=date(2025, 6, 2)))
    with (folder / "study.toml").open("a") as toml:
        toml.write("\n[[homes.house.changes]]\nfrom = 2025-06-03\ndoors = []\n")
    run("import_study", folder)
    assert "home house from 2025-06-03: skipped" in run("nightly")
    assert set(Day.objects.exclude(localiser=None)) == earlier


def test_one_bad_day_stops_no_other_and_is_given_up_until_someone_asks(run, folder):
    run("import_study", folder)
    checksum = Segment.objects.latest("pk").checksum
    file = Path(default_storage.path(f"{checksum[:2]}/{checksum}"))
    away = file.rename(file.with_suffix(".away"))
    with pytest.raises(CommandError, match="PD1 on 2025-06-03: FileNotFoundError"):
        run("nightly")
    assert Day.objects.count() == 3
    assert Study.objects.get().analysis

    bad, tries = Job.objects.failed().get(), 1
    for _ in range(5):
        runner.reopen_work()
        tries += Job.objects.unfinished().filter(pk=bad.pk).count()
        runner.run(bad.pk)
    assert tries == runner.MAX_ATTEMPTS
    away.rename(file)
    with pytest.raises(CommandError, match="nightly --retry"):
        run("nightly")
    assert "1 day," in run("nightly", "--retry")


@pytest.mark.usefixtures("analysed")
def test_job_that_keeps_killing_its_process_is_given_up(run):
    job = Job.objects.filter(stage=Job.Stage.DAY).first()
    Job.objects.filter(pk=job.pk).update(state=Job.State.RUNNING, attempts=runner.MAX_ATTEMPTS)
    for _ in range(2):
        with pytest.raises(CommandError, match="process died"):
            run("nightly")


@pytest.mark.usefixtures("analysed")
def test_full_database_costs_no_try_but_a_bad_query_does(run, monkeypatch):
    def store_by(*statements):
        def store(stage, result):
            for statement in statements:
                connection.cursor().execute(statement)

        monkeypatch.setattr(days.DayStage, "store", store)

    job = Job.objects.filter(pk=Job.objects.filter(stage=Job.Stage.DAY).first().pk)
    job.update(state=Job.State.WAITING, fingerprint="")
    store_by("PRAGMA max_page_count = 1", "CREATE TABLE filler AS SELECT zeroblob(50000000)")
    for _ in range(runner.MAX_ATTEMPTS + 1):
        with pytest.raises(OperationalError, match="disk is full"):
            run("nightly")
    assert job.values_list("state", "attempts").get() == ("queued", 0)
    store_by("SELECT * FROM nowhere")
    with pytest.raises(CommandError, match="no such table"):
        run("nightly")
    assert job.values_list("state", "attempts").get() == ("failed", 1)


@pytest.mark.usefixtures("analysed")
def test_new_version_of_a_method_redoes_its_results(run, monkeypatch):
    monkeypatch.setattr(days.DayStage, "version", days.DayStage.version + 1)
    assert "4 days" in run("nightly")


def test_result_is_not_stored_if_its_inputs_changed_meanwhile(run, folder, monkeypatch):
    run("import_study", folder)
    compute = days.DayStage.compute

    def compute_while_settings_change(stage):
        Study.objects.update(settings={"windows_per_day": 2})
        return compute(stage)

    monkeypatch.setattr(days.DayStage, "compute", compute_while_settings_change)
    run("nightly")
    assert [day.windows.count() for day in Day.objects.all()] == [2] * 4


def test_stay_that_passes_midnight_is_one_visit(run, tmp_path, export):
    night = Cohort(
        "trial", (Person("P", bungalow()),), days=2, hours=(0, 24), acceleration_rate_hz=2
    )
    write_study(tmp_path / "night", night)
    run("import_study", tmp_path / "night")
    run("nightly")
    visits = pd.read_csv(io.StringIO(export()["visits.csv"]))
    midnight = "2025-06-03T00:00:00.000+01:00"
    assert visits[(visits.start < midnight) & (visits.end > midnight)].room.tolist() == ["bedroom"]


@pytest.mark.parametrize("lacks", ["a hub", "crossings"])
def test_home_that_cannot_be_timed_is_told_so_and_keeps_its_room_use(
    run, folder, edit, export, lacks
):
    if lacks == "a hub":
        description = folder / "study.toml"
        description.write_text(description.read_text().replace('hubs = ["hall"]', "hubs = []"))
    else:
        edit("labels/house.csv", lambda rows: rows.drop(rows.index[rows.room == "hall"][2:]))
    said = run("import_study", folder) + run("nightly")
    assert ("no hall or stairs" if lacks == "a hub" else "and the home has 2") in said
    assert "Room use is reported, but no slowdown or state" in said
    tables = {
        name: pd.read_csv(io.StringIO(text)) for name, text in export().items() if "csv" in name
    }
    assert tables["window_rooms.csv"].room_s.sum() > 3600
    assert tables["window_pairs.csv"].empty
    assert tables["windows.csv"][["walks", "off_probability"]].isna().all(axis=None)
