"""Stores labels, and says which of them cannot be learnt from."""

import numpy as np
import pandas as pd
from django.utils import timezone

from clinic.models import Labels, Participant, Segment, Upload, User
from localisation.home import find_name
from localisation.steps import STEP_S
from localisation.track import label_steps


def add_approved_labels(
    participant: Participant,
    name: str,
    table: pd.DataFrame,
    author: User | None,
    upload: Upload | None = None,
) -> Labels | None:
    """Store a table as the next version of `name`, unless the latest is the same."""
    starts, ends = (table[end].dt.as_unit("ms").astype("int64") for end in ("start", "end"))
    intervals = [list(row) for row in sorted(set(zip(starts, ends, table.room, strict=True)))]
    versions = list(participant.labels.filter(name=name).order_by("version"))
    if not intervals or (versions and versions[-1].intervals == intervals):
        return None
    return participant.labels.create(
        name=name,
        version=len(versions) + 1,
        intervals=intervals,
        upload=upload,
        author=author,
        status=Labels.Status.APPROVED,
        reviewer=author,
        reviewed_at=timezone.now(),
        review_note="Imported with a study folder.",
    )


def faults_in(table: pd.DataFrame, participant: Participant) -> list[str]:
    """Describe the labels that training will leave out."""
    faults = []
    rooms = {room for setup in participant.home.setups.all() for room in setup.rooms}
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
    segments = Segment.objects.of(participant).overlapping(table.start.min(), table.end.max())
    for first, last in segments.values_list("start", "end"):
        recorded |= (table.start < last) & (table.end > first)
    if not recorded.all():
        faults.append(
            f"{(~recorded).sum()} of {len(table)} labels, outside {participant}'s recordings"
        )
    return faults
