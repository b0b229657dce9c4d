"""What a phone says of a walk, and what staff correct afterwards."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime

from django.db import transaction

from clinic.models import Labels, Walk
from clinic.pipeline import marking
from clinic.services import labels
from localisation.walk import Tap


@contextmanager
def changing(walk: Walk) -> Iterator[Walk]:
    """Hold a walk, save it, and mark the residents' days that it touched or now touches."""
    with transaction.atomic():
        held = Walk.objects.select_for_update().get(pk=walk.pk)
        before = held.period
        yield held
        held.save()
        if held.period != before:
            for person in held.home.participants.all():
                for period in filter(None, (before, held.period)):
                    marking.mark_recorded_days(person, *period)


def save_taps(walk: Walk, taps: Sequence[Tap], revision: int, *, finished: bool) -> Walk:
    """Keep the phone's taps, unless later ones are here already."""
    with changing(walk) as held:
        if held.state == Walk.State.WALKING and revision > held.revision:
            held.taps, held.revision = [list(tap) for tap in taps], revision
            times = [datetime.fromtimestamp(ms / 1000, UTC) for ms, _ in taps]
            held.start, held.end = min(times, default=None), max(times, default=None)
            if finished and taps:
                held.state = Walk.State.FINISHED
                marking.mark_walk(held)
    return held


def correct(walk: Walk, wearables: list[str], typed_offset_s: float | None) -> None:
    with changing(walk) as held:
        held.wearables, held.typed_offset_s = wearables, typed_offset_s
        if held.state == Walk.State.FINISHED:
            marking.mark_walk(held)


def discard(walk: Walk) -> None:
    """Learn nothing from it. Its time still counts for no resident, since it was walked."""
    with changing(walk) as held:
        held.state = Walk.State.DISCARDED
        labels.withdraw(Labels.objects.filter(label_set__walk=held), "The walk was discarded")
        marking.mark_candidates(held.home)
