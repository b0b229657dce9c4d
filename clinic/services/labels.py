"""Stores labels, and says which of them cannot be learnt from."""

import numpy as np
import pandas as pd
from django.utils import timezone

from clinic import queries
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
    if intervals == (versions[-1].intervals if versions else []):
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


def replaces(new: Labels, old: Labels) -> bool:
    """Tell whether labels label the same person's time again, or were moved to another person."""
    if new.participant_id != old.participant_id:
        return new.intervals == old.intervals
    ends = [max(end for _, end, _ in one.intervals) for one in (new, old)]
    return max(new.intervals[0][0], old.intervals[0][0]) < min(ends)


def faults_of(participant: Participant) -> list[str]:
    """Describe those of a person's labels that training will leave out."""
    rows = (row for one in participant.labels.in_force() for row in one.intervals)
    table, faults = queries.labels_table(rows).sort_values("start"), []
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
