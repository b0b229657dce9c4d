from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pympi
import pytest

from localisation.errors import InputError
from localisation.readers.labels import read_labels

ZONE = ZoneInfo("Europe/London")
START = datetime(2026, 6, 13, 9, tzinfo=UTC)
EXPECTED = [(1.5, 4, "hall"), (4, 70, "living room")]


def seconds(path, tier=""):
    labels, _ = read_labels(path, ZONE, START, tier)
    second = timedelta(seconds=1)
    return [((a - START) / second, (b - START) / second, room) for a, b, room in labels.to_numpy()]


@pytest.mark.parametrize(
    "text",
    [
        "start,end,room\n1.5,4,hall\n4,70,living room\n",
        "Walk 1\n\nName;End;Start;index\nliving room;70;4;1\n;;;\nhall;4;1,5;0\nbed;9;9;2\n",
        "start,end,room\n2026-06-13 10:00:01.5,2026-06-13T09:00:04Z,hall\n4,13/6/2026 10:01:10,living room",  # noqa: E501
        "Begin Time - msec\tEnd Time - msec\troom\tnotes\n1500\t4000\thall\n4000\t70000\tliving room",  # noqa: E501
        "Begin Time - hh:mm:ss.ms\tEnd Time - hh:mm:ss.ms\troom\n"
        "00:00:01.500\t00:00:04.000\thall\n00:00:04.000\t00:01:10.000\tliving room\n",
    ],
)
def test_tables_and_elan_exports_give_the_same_labels(tmp_path, text):
    (tmp_path / "labels.csv").write_text(text)
    assert seconds(tmp_path / "labels.csv") == EXPECTED


DEFAULT_EXPORT = (
    "Room\t\t00:00:01.500\t1.5\t00:00:04.000\t4.0\t00:00:02.500\t2.5\thall\n"
    "Room\t\t00:00:04.000\t4.0\t00:01:10.000\t70.0\t00:01:06.000\t66.0\tliving room\n"
)


@pytest.mark.parametrize(
    "text",
    [
        DEFAULT_EXPORT,
        "Walk 1\n\n" + DEFAULT_EXPORT.replace("\t", ";").replace(";2.5", ";2,5"),
        f'"#file:///walk.mp4 -- offset: 0, duration: 00:02:00.000"\n\n{DEFAULT_EXPORT}',
        f"{DEFAULT_EXPORT}Room\t\t00:01:10.000\t70.0\t00:01:1",
        'Notes\t\t0.0\t1.0\t"clap\r\nRoom\t07\t1.5\t4.0\thall\r\nRoom\t07\t4.0\t70.0\tliving room',
        "Room\tPD1\t1500\t4000\t2500\thall\ta.eaf\n"
        "Room\tPD1\t4000\t70000\t66000\tliving room\ta.eaf",
        "00:00:01.500\t00:00:04.000\thall\n00:00:04.000\t00:01:10.000\tliving room\n",
    ],
)
def test_elans_export_needs_no_header(tmp_path, text):
    (tmp_path / "walk.txt").write_text(text, newline="")
    assert seconds(tmp_path / "walk.txt", "room") == EXPECTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Room\t\t1.0\t2.0\thall\nNotes\t\t1.0\t2.0\tclap\n", "several tiers, 'Room, Notes'"),
        ("Room\t\t1.5\t2.5\thall\nRoom\t\t4.0\t3.0\tbed\n", "line 2: .* export begin and end"),
        ("Room\t7\t1500\t4000\thall\n", "is not its begin time and duration"),
        ("Room\t\t1.0\t2.0\thall\ta.eaf\nRoom\t\t1.0\t2.0\tbed\tb.eaf\n", "several files"),
        ("Room\t\t1.5\t4\t2.5\thall\n", "has no column start"),
        ("from,to,place\n0,1.5,bed\n1.5,4.0,hall\n", "has no column start"),
        ("1\t4\thall\n", "has no column start"),
    ],
)
def test_an_export_that_could_be_misread_is_refused(tmp_path, text, cause):
    (tmp_path / "walk.txt").write_text(text)
    with pytest.raises(InputError, match=cause):
        seconds(tmp_path / "walk.txt")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("5,4,hall", "line 2: end '4' is before its start"),
        ("1,,hall", "line 2: end is empty"),
        ("1,later,hall", "line 2: end 'later' is not a date and time"),
        ("1,2,hall,3", "line 2: has more cells"),
        ("2026-10-25 01:30,2026-10-25 03:00,hall", "came twice"),
        ("2026-03-29 01:30,2026-03-29 03:00,hall", "that the home's clocks showed"),
    ],
)
def test_bad_row_is_refused_with_its_line(tmp_path, row, cause):
    (tmp_path / "labels.csv").write_text(f"start,end,room\n{row}\n")
    with pytest.raises(InputError, match=cause):
        seconds(tmp_path / "labels.csv")


@pytest.fixture
def eaf():
    eaf = pympi.Elan.Eaf()
    eaf.add_linked_file("walk.mp4", mimetype="video/mp4", time_origin=1000)
    eaf.add_tier("Room")
    eaf.add_annotation("Room", 500, 3000, "hall")
    eaf.add_annotation("Room", 3000, 69_000, "living room ")
    return eaf


def test_elan_times_count_from_the_video_and_empty_tiers_are_ignored(tmp_path, eaf):
    eaf.to_file(str(tmp_path / "walk.eaf"))
    assert seconds(tmp_path / "walk.eaf") == EXPECTED


def test_several_elan_tiers_need_a_name(tmp_path, eaf):
    eaf.add_annotation("default", 0, 10, "clap")
    eaf.to_file(str(tmp_path / "walk.eaf"))
    assert seconds(tmp_path / "walk.eaf", "room") == EXPECTED
    with pytest.raises(InputError, match="several tiers"):
        seconds(tmp_path / "walk.eaf")


def test_unaligned_elan_annotation_is_refused_with_its_tier(tmp_path, eaf):
    eaf.timeslots[next(iter(eaf.timeslots))] = None
    eaf.to_file(str(tmp_path / "walk.eaf"))
    with pytest.raises(InputError, match="tier 'Room' has annotations with no times"):
        seconds(tmp_path / "walk.eaf")
