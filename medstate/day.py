"""One participant's day: recordings in; visits, transitions and windows out."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from localisation import quality
from localisation.grid import SignalGrid, build_grid
from localisation.home import Home
from localisation.localiser import Localiser
from localisation.recording import Recording
from localisation.steps import step_at, steps_in
from localisation.track import UNKNOWN, RoomTrack
from medstate.coverage import Coverage
from medstate.rules import Rules, day_bounds
from medstate.transitions import find_transitions
from medstate.windows import cut_windows

# A day reads this much of its neighbours: an hour to judge wear, and the localiser's context.
MARGIN = timedelta(minutes=75)
_CONTEXT_STEPS = steps_in(600)


@dataclass(frozen=True)
class DayResult:
    visits: pd.DataFrame  # cut at midnight
    transitions: pd.DataFrame  # those that start in the day
    windows: pd.DataFrame
    gaps: pd.DataFrame  # start, end and cause of all the time with no usable signal


def analyse_day(
    recordings: Iterable[Recording],
    day: date,
    home: Home,
    localiser: Localiser | None,
    rules: Rules,
) -> DayResult | None:
    """Return what one local day shows, or None if no recording has a row in it.

    `recordings` should reach MARGIN beyond the day, where they exist. With no localiser there
    are no visits, and the windows say so.
    """
    midnight, next_midnight = day_bounds(day, home.zone)
    start, stop = step_at(midnight), step_at(next_midnight)
    grid = _grid(
        list(recordings), home, step_at(midnight - MARGIN), step_at(next_midnight + MARGIN)
    )
    if not grid.between(start, stop).has_row.any():
        return None

    still = quality.not_worn(grid)
    worn = grid.without(still)
    if localiser:
        context = worn.between(start - _CONTEXT_STEPS, stop + _CONTEXT_STEPS)
        track = localiser.locate(context)
        deaf = quality.deaf_gateways(context, track, localiser.hearing)
    else:
        nowhere = np.full(stop - start, UNKNOWN, np.int16)
        track, deaf = RoomTrack(start, home.rooms, nowhere, np.zeros(stop - start)), []

    transitions = find_transitions(track.visits(), home, max_duration_s=rules.max_transition_s)
    today = (transitions.start >= midnight) & (transitions.start < next_midnight)
    coverage = Coverage.of(grid, worn, still, start, stop)
    track = track.between(start, stop)
    coverage = coverage.located(track) if localiser else coverage
    edges = rules.window_edges(day, home.zone)
    return DayResult(
        track.visits(),
        transitions[today].reset_index(drop=True),
        cut_windows(edges, coverage, track if localiser else None, deaf, rules.min_usable_share),
        coverage.gaps(),
    )


def _grid(recordings: list[Recording], home: Home, start: int, stop: int) -> SignalGrid:
    """Return the grid between two steps, less its empty ends."""
    first = max(start, min((one.span[0] for one in recordings), default=stop))
    last = min(stop, max((one.span[1] for one in recordings), default=start))
    return build_grid(recordings, home.gateways, first, max(first, last))
