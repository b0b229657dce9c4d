"""Each window against the person's own first days, because people and homes differ so much."""

import numpy as np
import pandas as pd

PROVISIONAL_DAYS = 3
FROZEN_DAYS = 14  # a baseline that kept moving would make a slow decline the new normal
MIN_TRANSITIONS = 10
_MIN_FOR_A_WAY = 3
_MAX_LOG_RATIO = np.log(3)  # one long pause in the hall must not outweigh all the other walks
_MAX_LOG_ACTIVITY = np.log(1.5)  # a quiet afternoon is common, and proves little however quiet
_PRIOR_TRANSITIONS = 2  # a window with few walks is pulled towards no change

FEATURES = ["slowdown", "activity"]


class NoBaseline(Exception):
    """The person has too little data for a baseline. The message says how."""


def compare_with_baseline(windows: pd.DataFrame, transitions: pd.DataFrame) -> pd.DataFrame:
    """Return the FEATURES of one person's usable windows, all from one localiser.

    `windows` have a date and observed_s, and `transitions` are those of `in_usable_windows`.
    Both features are log ratios to the baseline's medians, which a few OFF windows hardly move:
    slowdown for the durations, each against the same pair in the same direction, and activity
    for the count in the time observed. A window with no walk to compare has no slowdown.
    """
    days = sorted(set(windows.date))[:FROZEN_DAYS]
    if len(days) < PROVISIONAL_DAYS:
        raise NoBaseline(f"A baseline needs {PROVISIONAL_DAYS} usable days, and has {len(days)}")
    early = windows.date.isin(days)
    ways = transitions[transitions.window.isin(windows.index[early])].groupby(
        ["origin", "destination"]
    )
    usual = ways.duration_s.agg(usual_s="median", walks="size").query(f"walks >= {_MIN_FOR_A_WAY}")
    if usual.walks.sum() < MIN_TRANSITIONS:
        raise NoBaseline("The baseline days hold too few walks between the same rooms")

    compared = transitions.join(usual, on=["origin", "destination"])
    log_ratio = np.log(compared.duration_s / compared.usual_s).clip(-_MAX_LOG_RATIO, _MAX_LOG_RATIO)
    in_window = log_ratio.groupby(transitions.window).agg(["sum", "count", "size"])
    in_window = in_window.reindex(windows.index, fill_value=0)
    usual_count = (in_window["size"] / windows.observed_s)[early].median() * windows.observed_s
    slowdown = in_window["sum"] / (in_window["count"] + _PRIOR_TRANSITIONS)
    activity = np.log((in_window["size"] + 1) / (usual_count + 1))
    return pd.DataFrame(
        {
            "slowdown": slowdown.where(in_window["count"] > 0),
            "activity": activity.clip(-_MAX_LOG_ACTIVITY, _MAX_LOG_ACTIVITY),
        }
    )
