"""However a recording is laid out or saved, it gives the same grid, or a message."""

import gzip
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest

from localisation.errors import InputError
from localisation.grid import MEAN, build_grid
from localisation.readers import batches
from localisation.readers.recordings import open_recording
from localisation.recording import Recording
from localisation.steps import step_at

LONDON = ZoneInfo("Europe/London")
GATEWAYS = ("Küche", "hall")
START = datetime(2026, 6, 13, 9, tzinfo=UTC)
STEPS = 300


@pytest.fixture
def wide():
    """A minute at 20 Hz, with one reading a step from each gateway that hears."""
    rng = np.random.default_rng(0)
    rssi = rng.integers(-95, -50, (STEPS, 2)).astype(float)
    rssi[rng.random(rssi.shape) < 0.2] = np.nan
    table = pd.DataFrame(rng.normal([0, 0.6, 0.8], 0.1, (STEPS * 4, 3)).round(3), columns=[*"xyz"])
    table.insert(0, "timestamp", pd.date_range(START, periods=len(table), freq="50ms"))
    table[list(GATEWAYS)] = rssi.repeat(4, axis=0)
    return table


@pytest.fixture
def long(wide):
    melted = wide[::4].melt("timestamp", GATEWAYS, "gateway", "rssi").dropna()
    return melted.sort_values("timestamp", ignore_index=True)


@pytest.fixture
def read(tmp_path):
    def read(*contents, start=None, first=START, steps=STEPS):
        recordings = []
        for content in contents:
            content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
            path = tmp_path / "recording"
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            with open_recording(path, LONDON, GATEWAYS, start) as file:
                read.report, read.labels = file.report, file.labels(file.report.wearables[0])
                for wearable in file.report.wearables:
                    recordings += map(Recording.to_bytes, file.recordings(wearable))
        stored = map(Recording.from_bytes, recordings)
        return build_grid(stored, GATEWAYS, step_at(first), step_at(first) + steps)

    return read


def assert_same(grid, other):
    np.testing.assert_array_equal(grid.rssi_dbm, other.rssi_dbm)
    np.testing.assert_array_equal(grid.acceleration_g, other.acceleration_g)


def local(table, pattern):
    return table.assign(timestamp=table.timestamp.dt.tz_convert(LONDON).dt.strftime(pattern))


def unix_ms(table):
    return table.timestamp.dt.as_unit("ms").astype("int64")


def test_wide_file_gives_each_step_its_readings_and_mean(read, wide):
    grid = read(wide)
    np.testing.assert_array_equal(grid.rssi_dbm[:, 0], wide[list(GATEWAYS)][::4])
    means = wide[[*"xyz"]].to_numpy().reshape(STEPS, 4, 3).mean(axis=1)
    np.testing.assert_allclose(grid.acceleration_g[:, 0, MEAN], means, atol=1e-6)
    assert (read.report.layout, read.report.rows, read.report.set_aside) == ("wide", 1200, {})


def test_two_long_files_equal_one_wide_file(read, wide, long):
    assert_same(read(long, wide[["timestamp", *"xyz"]]), read(wide))


SAVED_AS = {
    "semicolons and decimal commas": lambda t: t.to_csv(index=False, sep=";", decimal=","),
    "tabs": lambda t: t.to_csv(index=False, sep="\t"),
    "byte-order mark": lambda t: t.to_csv(index=False).encode("utf-8-sig"),
    "UTF-16": lambda t: t.to_csv(index=False).encode("utf-16"),
    "Windows-1252": lambda t: t.to_csv(index=False).encode("cp1252"),
    "CRLF": lambda t: t.to_csv(index=False, lineterminator="\r\n"),
    "CR": lambda t: t.to_csv(index=False, lineterminator="\r"),
    "no last newline": lambda t: t.to_csv(index=False).rstrip(),
    "title rows": lambda t: "Band export\n\nsite,3\n" + t.to_csv(index=False),
    "empty rows": lambda t: t.to_csv(index=False).replace("\n", "\n\n,,,,,\n", 40),
    "spaces": lambda t: t.to_csv(index=False).replace(",", " , "),
    "typographic minus": lambda t: t.to_csv(index=False).replace(",-", ",\N{MINUS SIGN}"),
    "capitals": lambda t: t.rename(columns=str.upper),
    "column order and extras": lambda t: t[t.columns[::-1]].assign(note="a, b", battery=87),
    "index column": lambda t: t.to_csv(),
    "gzip": lambda t: gzip.compress(t.to_csv(index=False).encode()),
    "Parquet": lambda t: t.to_parquet(),
    "shuffled and repeated": lambda t: pd.concat([t, t[100:400]]).sample(frac=1, random_state=0),
    "local times": lambda t: local(t, "%Y-%m-%d %H:%M:%S.%f"),
    "offsets": lambda t: local(t, "%Y-%m-%dT%H:%M:%S.%f%z"),
    "day first": lambda t: local(t, "%d/%m/%Y %H:%M:%S.%f"),
    "month first": lambda t: local(t, "%m/%d/%Y %I:%M:%S.%f %p"),
    "Unix seconds": lambda t: t.assign(timestamp=unix_ms(t) / 1000),
    "Unix milliseconds": lambda t: t.assign(timestamp=unix_ms(t)),
    "mg": lambda t: t.assign(**{axis: t[axis] * 1000 for axis in "xyz"}),
    "m/s²": lambda t: t.assign(**{axis: t[axis] * 9.80665 for axis in "xyz"}),
    "127 for not heard": lambda t: t.fillna(127),
    "0 for not heard": lambda t: t.fillna(0),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_file_as_people_save_it_equals_the_clean_one(read, wide, save):
    clean = read(wide)
    assert_same(read(save(wide)), clean)
    assert read.report.set_aside == {}


def test_reading_in_blocks_changes_nothing(read, wide, long, monkeypatch):
    whole = read(wide), read(long)
    monkeypatch.setattr(batches, "BLOCK_BYTES", 1000)
    assert_same(read(wide), whole[0])
    assert_same(read(long), whole[1])


def test_files_that_overlap_or_split_a_step_equal_one_file(read, wide):
    assert_same(read(wide[601:], wide[:302], wide[302:750], wide[601:]), read(wide))


def test_seconds_count_from_the_start(read, wide):
    relative = wide.drop(columns="timestamp").assign(t=np.arange(len(wide)) * 0.05)
    assert_same(read(relative, start=START), read(wide))


def test_a_spreadsheets_day_numbers_are_not_taken_for_seconds(read, wide):
    with pytest.raises(InputError, match="a spreadsheet's day numbers"):
        read(wide.assign(timestamp=unix_ms(wide) / 86_400_000 + 25_569), start=START)


def test_time_comes_from_timestamps_and_gaps_stay_gaps(read, wide):
    slow = wide.assign(timestamp=pd.date_range(START, periods=len(wide), freq="51ms"))
    grid = read(slow.drop(range(400, 800)), steps=320)
    assert np.flatnonzero(grid.has_row)[-1] == 1199 * 51 // 200
    assert grid.heard[:100].all()
    assert not grid.heard[103:203].any()


def test_each_wearable_has_its_own_column(read, long):
    right = long.assign(wearable="Right", rssi=long.rssi - 3)
    grid = read(pd.concat([long.assign(wearable="left"), right]))
    assert grid.wearables == ("Right", "left")
    np.testing.assert_array_equal(grid.rssi_dbm[:, 0] + 3, grid.rssi_dbm[:, 1])


def test_packets_heard_twice_count_once_and_give_labels(read):
    rng = np.random.default_rng(0)
    columns = [f"s{i}{axis}" for i in range(1, 6) for axis in "xyz"]
    packets = pd.DataFrame(rng.normal(0.58, 0.1, (STEPS, 15)).round(3), columns=columns).assign(
        timestamp=pd.date_range(START, periods=STEPS, freq="200ms") + pd.Timedelta("170ms"),
        seqno=range(STEPS),
        gateway="hall",
        rssi=-70,
        true_room=["hall"] * 100 + ["bed"] * 200,
    )
    echo = packets.assign(gateway="Küche", timestamp=packets.timestamp + pd.Timedelta("9ms"))
    grid = read(echo, packets)
    means = packets[columns].to_numpy().reshape(STEPS, 5, 3).mean(axis=1)
    np.testing.assert_allclose(grid.acceleration_g[:, 0, MEAN], means, atol=1e-6)
    assert (grid.rssi_dbm == -70).all()
    assert read.labels.room.tolist() == ["hall", "bed"]
    assert (read.labels.end - read.labels.start).dt.total_seconds().tolist() == [20, 40]


def test_a_few_bad_rows_are_set_aside_and_counted(read, wide):
    clean = read(wide)
    bad = "2009-01-01 00:00:00,0,0,1,-70,-70\nsoon,0,0,1,,\n2026-06-13 10:00:01,0,oops,1,,\n2026-06"
    assert_same(read(wide.to_csv(index=False) + bad), clean)
    assert read.report.set_aside == {
        "a date over a year from the rest": 1,
        "no readable time": 1,
        "an unreadable value": 1,
        "cells missing, extra or cut short": 1,
    }


@pytest.mark.parametrize(
    "line",
    [b'2026-06-13 10:00:01,"hall,-70', b"\xff\xfe\x81junk", b"2026-06-13 10:00:01,hall,-\xff"],
)
def test_an_open_quote_or_corrupt_bytes_spoil_only_their_row(read, long, line):
    lines = (
        pd.concat([long] * 5 + [long.assign(rssi=-40)]).to_csv(index=False).encode().split(b"\n")
    )
    clean = read(b"\n".join(lines))
    lines.insert(4 * len(long), line)
    assert_same(read(b"\n".join(lines)), clean)
    assert sum(read.report.set_aside.values()) == 1


def test_a_strength_cut_short_is_set_aside(read, long):
    assert_same(read(long.to_csv(index=False) + "2026-06-13 10:00:01,hall,-7"), read(long))


@pytest.mark.parametrize("order", [["timestamp"], ["gateway", "timestamp"]])
@pytest.mark.parametrize("day", [(2026, 10, 24), (2026, 3, 28)], ids=["back", "forward"])
def test_no_hour_is_lost_or_doubled_when_the_clocks_change(read, day, order):
    first = datetime(*day, 23, tzinfo=UTC)
    times = pd.date_range(first, periods=4 * 360, freq="10s")
    rows = pd.DataFrame({"timestamp": times, "rssi": -40 - np.arange(len(times)) % 59})
    rows = pd.concat(rows.assign(gateway=name) for name in GATEWAYS).sort_values(order)
    span = {"first": first, "steps": 4 * 18_000}
    assert_same(read(local(rows, "%Y-%m-%d %H:%M:%S"), **span), read(rows, **span))


REFUSED = {
    "is empty": lambda t: "",
    "header but no rows": lambda t: t[:0],
    "is a PDF": lambda t: b"%PDF-1.7\n\x00\xff",
    "no column timestamp or t": lambda t: t.drop(columns="timestamp"),
    "no column rssi": lambda t: t.assign(gateway="hall"),
    "two columns named 'x'": lambda t: t.rename(columns={"hall": "X"}),
    "day or the month first": lambda t: local(t, "03/04/2026 %H:%M:%S.%f"),
    "but no start": lambda t: t.assign(timestamp=np.arange(len(t)) / 20),
    "has no readable time in 1200 of its 1200 rows": lambda t: t.assign(timestamp="noon"),
    "no readable time in .*; the first is 'timestamp=2026": lambda t: local(t, "%Y%m%d%H%M"),
    "has an unreadable value in": lambda t: t.assign(hall=t.hall.abs()),
    "not gravity": lambda t: t.assign(**{axis: t[axis] * 64 for axis in "xyz"}),
    "damaged or cut short": lambda t: gzip.compress(t.to_csv().encode())[:5000],
    "is damaged": lambda t: t.to_parquet()[:5000],
    "past the limit": lambda t: gzip.compress(b"t,x,y,z\n" + b"\n" * 2**27, 6),
}


@pytest.mark.parametrize(("cause", "spoil"), REFUSED.items(), ids=REFUSED)
def test_bad_file_is_refused_with_its_cause(read, wide, cause, spoil):
    with pytest.raises(InputError, match=cause):
        read(spoil(wide))
