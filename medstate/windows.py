"""The windows of a day, whether each can be used, and the transitions in each."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

import numpy as np
import pandas as pd

from localisation.steps import STEP_S, step_at
from localisation.track import UNKNOWN, RoomTrack
from medstate.coverage import CAUSES, OBSERVED, Coverage
from medstate.transitions import pairs_of


def cut_windows(
    edges: Sequence[datetime],
    coverage: Coverage,
    track: RoomTrack | None,
    deaf: Sequence[tuple[str, int, int]],
    min_usable_share: float,
) -> pd.DataFrame:
    """Return each window's start, end, observed_s and unusable_reason, which is "" if usable."""
    rows = []
    for begins, ends in pairwise(edges):
        start, stop = step_at(begins), step_at(ends)
        steps = slice(start - coverage.start, stop - coverage.start)
        counts = np.bincount(coverage.cause[steps], minlength=len(CAUSES))
        silent = dict.fromkeys(name for name, first, last in deaf if first < stop and last > start)
        if counts[OBSERVED] < max(1, min_usable_share * (stop - start)):
            reason = _what_is_missing(counts)
        elif track is None:
            reason = "The home has no localiser yet"
        elif silent:
            reason = f"Gateway {', '.join(silent)} heard nothing while in range"
        elif coverage.wear_shown[steps].sum() * 2 < counts[OBSERVED] and (
            len(set(np.unique(track.between(start, stop).room)) - {UNKNOWN}) < 2
        ):
            reason = "Perhaps not worn: no acceleration was recorded, and the room never changed"
        else:
            reason = ""
        rows.append((begins, ends, round(counts[OBSERVED] * STEP_S, 1), reason))
    return pd.DataFrame(rows, columns=["start", "end", "observed_s", "unusable_reason"])


def _what_is_missing(counts: np.ndarray) -> str:
    shares = pd.Series(counts / max(1, counts.sum()), CAUSES).drop("").sort_values(ascending=False)
    named = [f"{cause} for {share:.0%}" for cause, share in shares.items() if share >= 0.005]
    return f"{' and '.join(named or shares.index[:1])} of the window".capitalize()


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
