"""Small tables, as people save them."""

import zipfile
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import openpyxl
import pandas as pd
import pytest

from localisation.errors import InputError
from localisation.readers import tables
from localisation.readers.labels import read_labels, tiers_of
from localisation.readers.tables import Table, needs
from medstate import diaries

ZONE = ZoneInfo("Europe/London")
CLEAN = "time,drug,dose_mg\n" + "".join(f"2026-03-04 {h}:30,levodopa,62.5\n" for h in (8, 12, 16))


def doses(path):
    rows, notes = Table.read(path, needs("time")).log(lambda t: diaries.read_doses(t, ZONE))
    return rows.to_numpy().tolist(), notes


def written(tmp_path, text):
    (tmp_path / "table.csv").write_text(text)
    return tmp_path / "table.csv"


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "table.xlsx")
    return tmp_path / "table.xlsx"


def test_a_workbook_reads_as_its_csv(tmp_path):
    rows = [[datetime(2026, 3, 4, h, 30), "levodopa", 62.5] for h in (8, 12, 16)]
    book = workbook(
        tmp_path, notes=[["Read me"]], doses=[["Doses"], [], ["Time", "Drug", "Dose mg"], *rows]
    )
    assert doses(book) == doses(written(tmp_path, CLEAN))
    assert list(Table.read(book, sheet="doses").rows) == ["time", "drug", "dose_mg"]


def test_a_workbook_that_could_be_misread_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 2: time '2026-03-04' is not a date and time"):
        doses(workbook(tmp_path, doses=[["time"], [date(2026, 3, 4)]]))
    with pytest.raises(InputError, match=r"'1\.250' may have a thousands or a decimal mark"):
        doses(workbook(tmp_path, doses=[["time", "dose_mg"], ["2026-03-04 08:00", "1.250"]]))
    with pytest.raises(InputError, match="several sheets that may be meant, 'a, b'"):
        doses(workbook(tmp_path, a=[["time"]], b=[["time"]]))
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(101 * 2**20))
    with pytest.raises(InputError, match="unpacks to more than"):
        doses(tmp_path / "bomb.xlsx")


@pytest.mark.parametrize(
    ("extra", "note"),
    [
        ("2026-03-04 2", "cut short"),
        ("2026-03-04 20:30,levo", "cut short"),
        ("1970-01-01 00:00,levodopa,1\n", "decades"),
        ("04/13/2062 08:00,levodopa,1\n", "decades"),
    ],
)
def test_a_cut_or_stray_row_is_set_aside_and_counted(tmp_path, extra, note):
    rows, (said,) = doses(written(tmp_path, CLEAN + extra))
    assert rows == doses(written(tmp_path, CLEAN))[0]
    assert said.startswith("1 row set aside") and note in said and said.endswith("line 5")


@pytest.mark.parametrize("day", ["4 Mar 2026", "04-MAR-2026", "March 4, 2026"])
def test_month_names_and_units_are_read(tmp_path, day):
    typed = CLEAN.replace("2026-03-04", f'"{day}').replace(":30", ':30"').replace(".5", ".5 mg")
    assert doses(written(tmp_path, typed)) == doses(written(tmp_path, CLEAN))


def test_a_mistake_in_an_unended_last_line_is_still_refused(tmp_path):
    with pytest.raises(InputError, match="line 5: time 'noon'"):
        doses(written(tmp_path, CLEAN + "noon,levodopa,100"))


def test_the_order_of_rows_settles_the_repeated_hour(tmp_path):
    text = "time\n" + "".join(f"2026-10-25 {at}\n" for at in ("00:50", "01:40", "01:10", "02:00"))
    times = [row[0].strftime("%H:%M") for row in doses(written(tmp_path, text))[0]]
    assert times == ["23:50", "00:40", "01:10", "02:00"]


def test_a_date_apart_from_its_times_runs_past_midnight(tmp_path):
    rows = [["date", "start", "end", "state"], [date(2026, 1, 4), time(23, 5), time(1, 22), "off"]]
    (row,) = diaries.read_states(Table.read(workbook(tmp_path, diary=rows)), ZONE).itertuples()
    assert (str(row.start), str(row.end)) == (
        "2026-01-04 23:05:00+00:00",
        "2026-01-05 01:22:00+00:00",
    )


def test_too_many_rows_are_refused_before_they_are_read(tmp_path):
    with pytest.raises(InputError, match="limit of 1,000,000 rows"):
        doses(written(tmp_path, "time\n" + "x\n" * tables.MAX_ROWS))


def test_public_elan_exports_give_what_pandas_reads(datasets):
    zero = datetime(2026, 1, 1, tzinfo=ZONE)
    for file in (datasets / "elan").glob("*.txt"):
        raw = pd.read_csv(file, sep="\t").rename(columns=str.lower)
        unit, ms = ("msec", 1) if "begin time - msec" in raw else ("ss.msec", 1000)
        assert len(tiers_of(file)) >= 4
        for tier in tiers_of(file):
            ends = (
                raw[raw[tier].notna()][[f"{e} time - {unit}" for e in ("begin", "end")]] * ms
            ).round()
            labels, _ = read_labels(file, ZONE, zero, tier)
            found = (labels[["start", "end"]] - zero) / pd.Timedelta(milliseconds=1)
            assert set(map(tuple, found.to_numpy())) == {
                (a, b) for a, b in ends.to_numpy() if b > a
            }


def test_each_tier_of_the_public_elan_files_is_read_or_refused_by_name(datasets):
    zero, read = datetime(2026, 1, 1, tzinfo=ZONE), 0
    assert tiers_of(datasets / "elan/speach_blank.eaf") == []
    for file in (datasets / "elan").glob("*.eaf"):
        for tier in tiers_of(file):
            try:
                read += len(read_labels(file, ZONE, zero, tier)[0]) > 0
            except InputError as error:
                assert repr(tier) in str(error)
    assert read >= 5
