"""Diaries and doses, sent on a page or in a study folder."""

import io
import shutil
from urllib.parse import urlencode

import pandas as pd
import pytest

from clinic.models import Dose, Home, RecordedState, Sheet, Study

DIARIES = {"states": "wearing_off_periods.xlsx", "doses": "drug_intake_with_symptoms.xlsx"}


@pytest.fixture
def sheet(post):
    def sheet(kind, data):
        file = io.BytesIO(data)
        file.name = "diary"
        post("sheets", Study.objects.get().pk, kind=kind, file=file)
        return Sheet.objects.latest("pk").pk

    return sheet


def assert_stored(datasets):
    def local(rows, *fields):
        table = pd.DataFrame(rows.values_list("participant__code", *fields))
        for column in table.columns[1:]:
            table[column] = table[column].dt.tz_convert("Europe/London").dt.tz_localize(None)
        return sorted(map(tuple, table.to_numpy()))

    for kind, rows, columns in (
        (
            "states",
            local(RecordedState.objects.filter(state="OFF"), "start", "end"),
            ["started_at", "finished_at"],
        ),
        ("doses", local(Dose.objects, "time"), ["started_at"]),
    ):
        raw = pd.read_excel(datasets / "diaries" / DIARIES[kind])
        assert rows == sorted(set(map(tuple, raw[["participant", *columns]].to_numpy())))
    assert not RecordedState.objects.filter(state="ON").exists()


def test_the_public_diaries_are_read_on_the_page(nurse, datasets, sheet, read, post):
    home = Home.objects.get()
    for number in range(1, 11):
        home.participants.create(study=home.study, code=f"participant{number}", group="PD")
    states, doses = (
        sheet(k, (datasets / "diaries" / name).read_bytes()) for k, name in DIARIES.items()
    )
    assert "Choose where to find: state" in read("sheet", states)
    assert "Thu 25 Nov 2021, 08:55" in read("sheet", states, state="all OFF")
    post("sheet", states, "?state=all+OFF")
    assert "265 rows added" in post("sheet", doses)
    assert_stored(datasets)


def test_the_public_diaries_are_read_in_a_folder(run, folder, datasets):
    (folder / "participants.csv").write_text(
        "participant,group,home\n" + "".join(f"participant{n},PD,house\n" for n in range(1, 11))
    )
    (folder / "recordings.csv").write_text("participant,file\n")
    for name in ("medication.csv", "doses.csv"):
        (folder / name).unlink()
    shutil.copy(datasets / "diaries" / DIARIES["states"], folder / "off_periods.xlsx")
    shutil.copy(datasets / "diaries" / DIARIES["doses"], folder / "Doses.xlsx")
    run("import_study", folder)
    assert_stored(datasets)


def test_columns_names_and_the_order_of_dates_are_matched(nurse, sheet, read, post):
    text = "Dagbok;\n\nHvem;Når;Mengde\nAnn;03/04/2026 08:00;62,5\nBo;03/04/2026 09:00;1\n"
    pk, choices = sheet("doses", text.encode("cp1252")), {}
    for words, choice in [
        ("participant, time", {"participant": "=hvem", "time": "=når", "dose_mg": "=mengde"}),
        ("which participant “ann” is", {"name-ann": "=PD1", "name-bo": "left out"}),
        ("the day or the month first", {"order": "day"}),
    ]:
        assert words in read("sheet", pk, **choices)
        post("sheet", pk, f"?{urlencode(choices)}")
        assert not Dose.objects.exists()
        choices |= choice
    assert "1 rows left out" in post("sheet", pk, f"?{urlencode(choices)}")
    dose = Dose.objects.get()
    assert (dose.participant.code, f"{dose.time:%d %b %H}", dose.dose_mg) == (
        "PD1",
        "03 Apr 07",
        62.5,
    )


def test_a_retraction_takes_only_the_rows_that_no_other_source_has(nurse, sheet, post):
    def imported(*hours):
        text = "participant,time\n" + "".join(f"PD1,2026-01-05 {hour}:00\n" for hour in hours)
        post("sheet", pk := sheet("doses", text.encode()))
        return pk

    Dose.objects.create(
        participant=Home.objects.get().participants.get(code="PD1"), time="2026-01-05T07:00Z"
    )
    first, second = imported(7, 8, 9), imported(9, 10)
    post("sheet", first, reason="Wrong week")
    assert [dose.time.hour for dose in Dose.objects.all()] == [7, 9, 10]
    post("sheet", second, reason="Wrong week")
    assert [dose.time.hour for dose in Dose.objects.all()] == [7]


def test_title_rows_other_states_and_likely_mistakes(nurse, sheet, read):
    rows = ["5 Jan 2026,11:30,1:00,OFF", "5 Jan 2026,12:00,12:30,ON", "5 Jan 2026,1:00,2:00,asleep"]
    text = "Kept,by,a,carer\ndate,from,to,state\n" + "\n".join([*rows, "5 Jan 2035,8:00,9:00,ON\n"])
    pk = sheet("states", text.encode())
    assert "which state “asleep” is" in read("sheet", pk, participant="all PD1")
    said = read("sheet", pk, participant="all PD1", **{"name-asleep": "left out"})
    for words in (
        "3: OFF for over 8",
        "4: both ON and OFF",
        "6: a time that has not",
        "Import 3 rows",
    ):
        assert words in said


def test_a_diary_that_may_be_someone_elses_is_pointed_out(nurse, sheet, read):
    Home.objects.get().participants.update(enrolled="2026-01-01")
    pk = sheet("doses", b"patient,time\nAnn,2025-01-05 08:00\nBo,2026-01-05 08:00\n")
    said = read("sheet", pk, participant="all PD1")
    assert "All rows go to one person, but “patient” names 2" in said
    assert "1 of PD1's 2 rows are outside their time in the study" in said
