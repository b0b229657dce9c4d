"""Carries a gateway over a brief outage, which would otherwise look like leaving its room."""

from dataclasses import replace

import numpy as np

from localisation.grid import SignalGrid
from localisation.steps import runs, steps_in

SHORTEST_S, LONGEST_S = 10, 300  # the body alone can hide a gateway for less
IN_RANGE_DBM = -90.0  # a signal fades through this before someone walks out of range

_LOUD_DBM = -85.0
_EDGE_STEPS = steps_in(2)


def bridged(grid: SignalGrid) -> tuple[SignalGrid, np.ndarray]:
    """Fill each silence of a gateway that heard well just before it and just after it.

    The first half repeats the last readings before the silence, and the second half the first
    ones after it. Time in which no gateway heard anything stays a gap. The steps that were
    filled are returned too. A silence with one faint end stays: real doors give those too.
    """
    filled_dbm, edge = grid.rssi_dbm, np.arange(_EDGE_STEPS)
    guessed = np.zeros(len(grid), bool)
    for gateway, dbm in enumerate(grid.strongest_dbm.T):
        starts, stops = runs(np.isnan(dbm))
        brief = (stops - starts >= steps_in(SHORTEST_S)) & (stops - starts <= steps_in(LONGEST_S))
        brief &= np.isnan(dbm[starts]) & (starts >= len(edge)) & (stops + len(edge) <= len(dbm))
        starts, stops = starts[brief], stops[brief]
        edges = np.stack([starts[:, None] - 1 - edge, stops[:, None] + edge], axis=1)
        steady = (dbm[edges] >= IN_RANGE_DBM).mean(axis=2) >= 0.5
        loud = np.fmin.reduce(dbm[edges], axis=2, initial=np.nan) >= _LOUD_DBM  # if patchy
        out = (steady | loud).all(axis=1)
        if out.any() and filled_dbm is grid.rssi_dbm:
            filled_dbm = filled_dbm.copy()
        for start, stop, sides in zip(starts[out], stops[out], edges[out], strict=True):
            steps = np.arange(start, stop)[grid.heard[start:stop]]
            source = sides[2 * (steps - start) // (stop - start), steps % len(edge)]
            filled_dbm[steps, :, gateway] = grid.rssi_dbm[source, :, gateway]
            guessed[steps] = True
    return replace(grid, rssi_dbm=filled_dbm), guessed
