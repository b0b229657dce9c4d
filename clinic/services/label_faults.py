"""Which of someone's labels training will leave out."""

import numpy as np
import pandas as pd

from clinic.models import LabelSet
from localisation import intervals
from localisation.home import find_name
from localisation.intervals import Rows
from localisation.steps import STEP_S
from localisation.track import label_steps


def faults_of(label_set: LabelSet, rows: Rows) -> list[str]:
    """Describe the faults of `rows`, as labels of the set's subject."""
    table, faults = intervals.table_of(rows).sort_values("start"), []
    rooms = label_set.home.rooms
    if unknown := sorted(room for room in set(table.room) if not find_name(room, rooms)):
        faults.append(f"labels for {', '.join(unknown)}, which the home does not list")

    start, stop = label_steps(table)
    room = table.room.str.casefold().to_numpy()
    shared = sum(
        np.clip(np.minimum(stop[:i], stop[i]) - start[i], 0, None)[room[:i] != room[i]].sum()
        for i in np.flatnonzero(start[1:] < np.maximum.accumulate(stop)[:-1]) + 1
    )
    if shared:
        faults.append(f"{shared * STEP_S:.1f} s with two different labels")

    recorded = pd.Series(False, table.index)
    segments = label_set.segments().overlapping(table.start.min(), table.end.max())
    for first, last in segments.values_list("start", "end"):
        recorded |= (table.start < last) & (table.end > first)
    if not recorded.all():
        whose = label_set.participant or "the walk"
        faults.append(f"{(~recorded).sum()} of {len(table)} labels, outside {whose}'s recordings")
    return faults
