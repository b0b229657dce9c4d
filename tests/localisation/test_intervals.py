from datetime import UTC, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from hypothesis import given
from hypothesis import strategies as st

from localisation import intervals
from localisation.readers.labels import read_labels
from localisation.steps import merged, outside

ROWS = [(0, 10_000, "living"), (10_300, 15_000, "hall"), (15_000, 30_000, "kitchen")]
spans = st.tuples(st.integers(0, 60), st.integers(1, 30)).map(lambda one: (one[0], sum(one)))


def covered(some):
    return {moment for start, stop, *_ in some for moment in range(start, stop)}


@given(spans, st.lists(spans))
def test_spans_are_cut_and_joined_as_sets_are(span, holes):
    assert covered(outside(*span, holes)) == covered([span]) - covered(holes)
    assert covered(merged(holes)) == covered(holes)
    assert all(one[1] < other[0] for one, other in pairwise(merged(holes)))


def test_neighbours_follow_a_moved_interval():
    assert intervals.edited(ROWS, ROWS[1], (12_000, 17_000, "hall")) == [
        (0, 12_000, "living"),
        (12_000, 17_000, "hall"),
        (17_000, 30_000, "kitchen"),
    ]
    renamed = (10_300, 15_000, "stairs")
    assert intervals.edited(ROWS, ROWS[1], renamed) == [ROWS[0], renamed, ROWS[2]]
    assert intervals.edited(ROWS, ROWS[1], None) == [ROWS[0], ROWS[2]]


@given(st.sampled_from([None, *ROWS]), spans)
def test_an_edit_never_makes_labels_overlap(old, span):
    new = (span[0] * 500, span[1] * 500, "study")
    rows = intervals.edited(ROWS, old, new)
    assert new in rows
    assert all(one[1] <= other[0] for one, other in pairwise(rows))


def test_what_is_exported_to_elan_reads_back(tmp_path):
    zero = datetime(2026, 6, 1, tzinfo=UTC)
    zero_ms = int(zero.timestamp()) * 1000
    rows = intervals.shifted([*ROWS, (30_000, 31_000, "<b>&é")], zero_ms)
    (file := tmp_path / "walk.eaf").write_bytes(intervals.as_eaf("room", rows, zero_ms))
    assert intervals.intervals_of(read_labels(file, ZoneInfo("UTC"), zero)[0]) == rows
