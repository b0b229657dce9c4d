"""Settling two annotators' disagreements, and the labels that come of it."""

import numpy as np
from django.db import transaction

from clinic.models import Comparison, Disagreement, Labels, User
from clinic.services import comparisons, labels
from localisation import intervals
from localisation.errors import InputError
from localisation.steps import STEP_MS
from localisation.track import UNKNOWN, RoomTrack


def settle(row: Disagreement, rooms: list[str], user: User) -> None:
    Disagreement.objects.filter(pk=row.pk).update(settled_as=rooms, settled_by=user)


@transaction.atomic
def settle_harmless(comparison: Comparison, user: User) -> None:
    """Split each open disagreement that changes no transition. A label wins over none."""
    for row in comparison.disagreements.filter(settled_by=None, stake_s=0):
        both = row.first_room and row.second_room
        settle(row, row.halves if both else [row.first_room or row.second_room], user)


@transaction.atomic
def reconcile(comparison: Comparison, user: User) -> Labels:
    """Make labels that, once approved, take the place of both annotators'."""
    comparison = Comparison.objects.select_for_update().get(pk=comparison.pk)
    first, second = comparison.first, comparison.second
    if left := comparison.disagreements.filter(settled_by=None).count():
        raise InputError(f"{left} disagreements are not settled yet.")
    if (first, second) != (first.label_set.standing(), second.label_set.standing()):
        raise InputError("One of the two has been rejected or withdrawn.")
    home, start, room, _ = comparisons.tracks_of(first, second)
    index = {name: number for number, name in enumerate(home.rooms)}
    for row in comparison.disagreements.all():
        steps = np.arange(row.start_ms // STEP_MS, row.end_ms // STEP_MS) - start
        rooms = row.settled_as or []
        for part, name in zip(np.array_split(steps, len(rooms)), rooms, strict=True):
            room[part] = index.get(name, UNKNOWN)
    agreed = RoomTrack(start, home.rooms, room, np.ones(len(room))).visits()
    compared = start * STEP_MS, (start + len(room)) * STEP_MS
    beyond = intervals.without([*first.intervals, *second.intervals], *compared)
    if not comparison.result:
        name = f"{first.label_set} and {second.label_set}, reconciled"[:600]
        comparison.result = labels.new_set(first.label_set.subject, name, first.label_set.zero_ms)
    comparison.reconciled = [first.pk, second.pk]
    comparison.save()
    rows = intervals.joined([*intervals.intervals_of(agreed), *beyond])
    return labels.add_version(comparison.result, rows, user, f"Reconciled {first} with {second}")
