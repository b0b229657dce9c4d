"""The ON and OFF states that someone wrote down, as they apply to windows and moments."""

import numpy as np
import pandas as pd

from localisation.steps import unix_ms

ON, OFF, MIXED = "ON", "OFF", "mixed"
_MOST, _LITTLE = 0.5, 0.1


def recorded_state(
    starts: pd.Series, ends: pd.Series, states: pd.DataFrame, *, unrecorded_is_on: bool = False
) -> np.ndarray:
    """Return ON, OFF, MIXED or "" (unknown) for each period, from one person's `states`.

    A state must cover at least half of the period, and the other under a tenth. A person who
    recorded nothing is unknown throughout, even if unrecorded time counts as ON.
    """
    on, off = (_share(starts, ends, states[states.state == state]) for state in (ON, OFF))
    if unrecorded_is_on and len(states):
        on += 1 - _share(starts, ends, states)
    return np.select(
        [
            (on >= _MOST) & (off < _LITTLE),
            (off >= _MOST) & (on < _LITTLE),
            (on >= _LITTLE) & (off >= _LITTLE),
        ],
        [ON, OFF, MIXED],
        "",
    )


def _share(starts: pd.Series, ends: pd.Series, periods: pd.DataFrame) -> np.ndarray:
    """Return how much of each span the periods cover. Where they overlap, time counts once."""
    if periods.empty:
        return np.zeros(len(starts))
    edges = np.concatenate([unix_ms(periods.start), unix_ms(periods.end)])
    order = np.argsort(edges, kind="stable")
    open_after = np.repeat([1, -1], len(periods))[order].cumsum() > 0
    covered = np.concatenate([[0], (np.diff(edges[order]) * open_after[:-1]).cumsum()])
    before, after = (np.interp(unix_ms(times), edges[order], covered) for times in (starts, ends))
    return ((after - before) / np.maximum(unix_ms(ends) - unix_ms(starts), 1)).round(6)
