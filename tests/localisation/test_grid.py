import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from localisation.grid import DEVIATION, MAXIMUM, MEAN, MINIMUM, build_grid
from localisation.home import Home
from localisation.recording import Recording, Samples, Strengths
from localisation.steps import times_of
from localisation.track import UNKNOWN, labelled_track

rows = st.tuples(
    st.integers(0, 3000), st.integers(0, 1), st.integers(-99, -40), st.integers(-2000, 2000)
)


def recording(rows):
    ms, gateway, dbm, mg = np.array(rows).T
    g = (mg[:, None] * [1, -1, 0] / 1000).astype(np.float32)
    strengths = Strengths.from_readings(["a", "b"], ms, gateway, dbm.astype(np.float32))
    parts = [Recording("band", strengths, Samples(ms, g))]
    return Recording.from_bytes(Recording.join(parts).to_bytes())


@given(st.lists(st.lists(rows, min_size=1), min_size=1, max_size=4))
def test_grid_of_any_parts_agrees_with_pandas_on_the_distinct_rows(parts):
    grid = build_grid(map(recording, [*parts, parts[0]]), ["B", "A"], 0, 16)

    table = pd.DataFrame([row for part in parts for row in part], columns=["ms", "ap", "dbm", "mg"])
    table["step"] = table.ms // 200
    strongest = table.pivot_table("dbm", "step", "ap", "max").reindex(range(16), columns=[1, 0])
    np.testing.assert_array_equal(grid.rssi_dbm[:, 0], strongest)
    x = table.drop_duplicates(["ms", "mg"]).groupby("step").mg
    for index, expected in {
        MEAN: x.mean(),
        DEVIATION: x.std(ddof=0),
        MINIMUM: x.min(),
        MAXIMUM: x.max(),
    }.items():
        actual = grid.acceleration_g[:, 0, index, 0]
        np.testing.assert_allclose(actual, expected.reindex(range(16)) / 1000, atol=1e-5)


def test_five_seconds_of_lost_packets_are_bridged_and_more_are_not():
    grid = build_grid([recording([(step * 200, 0, -70, 0) for step in (2, 28, 55)])], ["a"], 0, 60)
    assert np.flatnonzero(grid.heard).tolist() == [*range(2, 29), 55]


def test_contradictory_and_unknown_labels_are_not_learnt_from():
    home = Home.describe("UTC", ["bed", "hall"], ["hall"], ["a"])
    labels = pd.DataFrame(
        {
            "start": times_of([0, 3, 7, 1]),
            "end": times_of([4, 8, 9, 2]),
            "room": ["Bed", "hall", "shed", "bed"],
        }
    )
    room = labelled_track(labels, home, 0, 10).room
    assert room.tolist() == [0, 0, 0, UNKNOWN, 1, 1, 1, UNKNOWN, UNKNOWN, UNKNOWN]
