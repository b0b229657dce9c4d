"""One participant's day: recordings in; visits, transitions and windows out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd

from localisation import quality
from localisation.features import SECOND
from localisation.gateways import GatewayTest
from localisation.grid import SignalGrid, build_grid
from localisation.home import Home
from localisation.localiser import Localiser
from localisation.recording import Recording
from localisation.seats import LONGEST_CROSSING_S
from localisation.steps import runs, step_at, steps_in
from localisation.track import UNKNOWN, RoomTrack
from medstate import room_use
from medstate.coverage import UNCLEAR, UNFAMILIAR, Coverage
from medstate.rules import Rules, day_bounds, on_the_hour
from medstate.transitions import find_transitions
from medstate.usability import Exclusion, Inspection

# A day reads this much of its neighbours: an hour to judge wear, and the localiser's context.
MARGIN = timedelta(minutes=75)
_CONTEXT_STEPS = steps_in(600)


@dataclass(frozen=True)
class DayResult:
    visits: pd.DataFrame  # cut at midnight
    transitions: pd.DataFrame  # those that start in the day
    long_crossings: pd.DataFrame  # like transitions, but over the cap
    windows: pd.DataFrame  # rows of `Inspection.window`
    gaps: pd.DataFrame  # start, end and cause of all the time with no usable signal
    longest_stay_s: float | None
    night_toilet_visits: int | None


def analyse_day(
    recordings: Iterable[Recording],
    day: date,
    home: Home,
    localiser: Localiser | None,
    rules: Rules,
    excluded: Sequence[Exclusion] = (),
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
    coverage = Coverage.of(grid, worn, still, start, stop)
    if localiser:
        context = worn.between(start - _CONTEXT_STEPS, stop + _CONTEXT_STEPS)
        guess = localiser.locate(context)
        gateways = GatewayTest.of(context, guess, localiser)
        track = _in_familiar_places(guess, gateways)
        coverage = coverage.without(guess, UNCLEAR).without(track, UNFAMILIAR)
    else:
        nowhere = np.full(stop - start, UNKNOWN, np.int16)
        track, gateways = RoomTrack(start, home.rooms, nowhere, np.zeros(stop - start)), None

    crossings = find_transitions(track.visits(), home, max_duration_s=LONGEST_CROSSING_S)
    crossings = crossings[(crossings.start >= midnight) & (crossings.start < next_midnight)]
    over_cap = crossings.duration_s > rules.max_transition_s
    track = track.between(start, stop)
    inspection = Inspection(
        coverage, track if localiser else None, gateways, excluded, rules.min_usable_share
    )
    edges = rules.window_edges(day, home.zone)
    windows = pd.DataFrame([inspection.window(*span) for span in pairwise(edges)])
    return DayResult(
        track.visits(),
        crossings[~over_cap].reset_index(drop=True),
        crossings[over_cap].reset_index(drop=True),
        windows,
        coverage.gaps(),
        room_use.longest_stay_s(track, windows),
        _night_toilet_visits(inspection, day, home, rules),
    )


def _grid(recordings: list[Recording], home: Home, start: int, stop: int) -> SignalGrid:
    """Return the grid between two steps, less its empty ends."""
    first = max(start, min((one.span[0] for one in recordings), default=stop))
    last = min(stop, max((one.span[1] for one in recordings), default=start))
    return build_grid(recordings, home.gateways, first, max(first, last))


def _in_familiar_places(track: RoomTrack, test: GatewayTest) -> RoomTrack:
    strange = np.zeros(len(track), bool)
    strange[test.seconds.start - track.start + SECOND * np.flatnonzero(test.unfamiliar)] = True
    starts, stops = runs(track.room)
    whole_stays = np.logical_or.reduceat(strange, starts).repeat(stops - starts)
    return replace(track, room=np.where(whole_stays, UNKNOWN, track.room))


def _night_toilet_visits(inspection: Inspection, day: date, home: Home, rules: Rules) -> int | None:
    night, test = (
        [on_the_hour(day, h, home.zone) for h in room_use.NIGHT_HOURS],
        inspection.gateways,
    )
    if not test or inspection.window(*night)["fault"]:
        return None
    part = test.seconds.part(*map(step_at, night))
    room = np.where(test.unfamiliar, UNKNOWN, test.seconds.room)[part]
    return room_use.toilet_visits(room, test.seconds.moving[part], home.rooms, rules.toilet_rooms)
