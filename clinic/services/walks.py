"""What a phone says of a walk, and what staff correct afterwards."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from datetime import UTC, datetime

from django.db import transaction

from clinic.models import Labels, Participant, User, Walk
from clinic.pipeline import marking
from clinic.services import labels
from localisation.walk import Tap


@contextmanager
def changing(walk: Walk) -> Iterator[Walk]:
    """Hold a walk, save it, and mark the days that it touched or now touches.

    Mark its job first, if at all: the job holds its own row before the walk's.
    """
    with transaction.atomic():
        held = Walk.objects.select_for_update().get(pk=walk.pk)
        before = copy(held)
        yield held
        held.save()
        if (held.period, held.wearables) != (before.period, before.wearables):
            _mark_days(before)
            _mark_days(held)


@transaction.atomic
def save_taps(walk: Walk, taps: Sequence[Tap], revision: int, *, finished: bool) -> Walk:
    """Keep the phone's taps, unless later ones are here already."""
    if finished and taps:
        marking.mark_walk(walk)
    with changing(walk) as held:
        if held.state == Walk.State.WALKING and revision > held.revision:
            held.taps, held.revision = [list(tap) for tap in taps], revision
            times = [datetime.fromtimestamp(ms / 1000, UTC) for ms, _ in taps]
            held.start, held.end = min(times, default=None), max(times, default=None)
            if finished and taps:
                held.state = Walk.State.FINISHED
    return held


@transaction.atomic
def correct(
    walk: Walk,
    user: User,
    wearables: list[str],
    typed_offset_s: float | None,
    lender: Participant | None = None,
    on_spare_band: bool = False,
) -> None:
    marking.mark_walk(walk)
    with changing(walk) as held:
        held.wearables, held.typed_offset_s, held.corrected_by = wearables, typed_offset_s, user
        held.lender, held.on_spare_band = lender, on_spare_band


@transaction.atomic
def discard(walk: Walk) -> None:
    """Learn nothing from it. Its time still counts for no resident, since it was walked."""
    marking.mark_walk(walk)
    with changing(walk) as held:
        held.state = Walk.State.DISCARDED
        labels.withdraw(Labels.objects.filter(label_set__walk=held), "The walk was discarded")
        marking.mark_candidates(held.home)


@transaction.atomic
def forget(walk: Walk) -> None:
    """Remove a discarded walk that never took place in its home, and give back its time."""
    if Walk.objects.filter(pk=walk.pk, state=Walk.State.DISCARDED).delete()[0]:
        _mark_days(walk)
        marking.hurry(walk.home.study)


def _mark_days(walk: Walk) -> None:
    if period := walk.period:
        lenders = [one.participant for one in walk.borrowed()]
        for person in [*walk.home.participants.all(), *lenders]:
            marking.mark_recorded_days(person, *period)
