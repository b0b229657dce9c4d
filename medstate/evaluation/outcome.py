"""A track's transitions beside the labelled ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from localisation import agreement
from localisation.home import Home
from localisation.steps import time_of, unix_ms
from localisation.track import UNKNOWN, Crossing, RoomTrack
from medstate.rules import Rules
from medstate.transitions import find_transitions


@dataclass(frozen=True)
class Outcome:
    home: Home
    truth: RoomTrack
    track: RoomTrack
    max_duration_s: float = Rules.max_transition_s

    @cached_property
    def real(self) -> pd.DataFrame:
        """The labelled transitions, each with the `claim` that found it and its `claimed_s`."""
        real = self._transitions(self.truth)
        claims = agreement.match(_crossings(real), _crossings(self.claimed))
        claimed_s = self.claimed.duration_s.reindex(claims).to_numpy()
        return real.assign(claim=claims, claimed_s=claimed_s, error_s=claimed_s - real.duration_s)

    @cached_property
    def claimed(self) -> pd.DataFrame:
        """The track's transitions, from the first label to the last."""
        first, last = self.truth.start + np.flatnonzero(self.truth.room != UNKNOWN)[[0, -1]]
        claimed = self._transitions(self.track)
        return claimed[claimed.start.between(time_of(first), time_of(last))].reset_index(drop=True)

    def _transitions(self, track: RoomTrack) -> pd.DataFrame:
        return find_transitions(track.visits(), self.home, max_duration_s=self.max_duration_s)


def _crossings(table: pd.DataFrame) -> list[Crossing]:
    start_s = unix_ms(table.start) / 1000
    columns = table.origin, table.destination, start_s, start_s + table.duration_s
    return [Crossing(*row) for row in zip(*columns, strict=True)]
