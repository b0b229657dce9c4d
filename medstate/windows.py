"""The transitions in each usable window."""

from collections.abc import Sequence

import pandas as pd

from medstate.transitions import pairs_of


def in_usable_windows(transitions: pd.DataFrame, windows: pd.DataFrame) -> pd.DataFrame:
    """Return the transitions that start in one person's usable windows, with their pair.

    `windows` are in order. The new column `window` holds the label of each one's row there.
    """
    usable = windows[windows.unusable_reason == ""]
    begun, ended = (
        usable[edge].searchsorted(transitions.start, "right") for edge in ("start", "end")
    )
    inside = transitions[begun > ended]
    return inside.assign(window=usable.index[ended[begun > ended]], pair=pairs_of(inside))


def summarise_pairs(
    windows: pd.DataFrame, transitions: pd.DataFrame, pairs: Sequence[str]
) -> pd.DataFrame:
    """Return start, pair, count and mean_duration_s for each usable window and each pair.

    No transitions means a count of 0 and no duration. An unusable window has neither.
    """
    usable = windows.index[windows.unusable_reason == ""]
    every = pd.MultiIndex.from_product([usable, pairs], names=["window", "pair"])
    durations = in_usable_windows(transitions, windows).groupby(["window", "pair"]).duration_s
    return pd.DataFrame(
        {
            "start": windows.start.loc[every.get_level_values("window")].array,
            "pair": every.get_level_values("pair"),
            "count": durations.size().reindex(every, fill_value=0).array,
            "mean_duration_s": durations.mean().reindex(every).array,
        }
    )
