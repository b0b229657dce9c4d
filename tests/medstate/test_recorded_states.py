import pandas as pd
import pytest

from medstate.recorded_states import recorded_state


def hours(values):
    return pd.Series(pd.to_datetime(list(values), unit="h", utc=True))


def state(*periods, **options):
    """The state of the window from 0 to 10 h."""
    table = pd.DataFrame(periods, columns=["start", "end", "state"])
    table = table.assign(start=hours(table.start), end=hours(table.end))
    return recorded_state(hours([0]), hours([10]), table, **options)[0]


@pytest.mark.parametrize(
    ("periods", "expected"),
    [
        ([], ""),
        ([(-3, 5, "OFF")], "OFF"),
        ([(0, 4.9, "OFF")], ""),
        ([(0, 3, "OFF"), (1, 4, "OFF"), (2, 3, "OFF")], ""),
        ([(0, 9.1, "ON"), (9.1, 20, "OFF")], "ON"),
        ([(0, 9, "ON"), (9, 10, "OFF")], "mixed"),
        ([(0, 10, "ON"), (0, 10, "OFF")], "mixed"),
    ],
)
def test_state_must_cover_half_and_the_other_under_a_tenth(periods, expected):
    assert state(*periods) == expected


def test_unrecorded_time_is_on_only_if_declared_and_only_for_those_who_keep_a_diary():
    assert state((20, 21, "OFF")) == ""
    assert state((20, 21, "OFF"), unrecorded_is_on=True) == "ON"
    assert state((0, 6, "OFF"), unrecorded_is_on=True) == "mixed"
    assert state(unrecorded_is_on=True) == ""
