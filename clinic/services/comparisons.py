"""Keeps a comparison for each two annotators of the same time."""

from dataclasses import asdict

import numpy as np
from django.db.models import Q

from clinic.models import Comparison, Disagreement, Labels, LabelSet
from localisation import intervals
from localisation.clips import without_slivers
from localisation.home import Home
from localisation.steps import STEP_MS, steps_in, time_of
from localisation.track import UNKNOWN, labelled_track
from medstate.annotators import Agreement, disputes

LONGEST_S = 7 * 86_400
_LEAST_SHARED_S = 10


def refresh(label_set: LabelSet) -> None:
    """Compare a set's latest version with each other annotator's. What was settled stays so."""
    own = Comparison.objects.filter(Q(first__label_set=label_set) | Q(second__label_set=label_set))
    stale = {
        frozenset({one.first.label_set_id, one.second.label_set_id}): one
        for one in own.select_related("first", "second")
    }
    if mine := label_set.standing():
        for theirs in filter(None, map(LabelSet.standing, _rivals(label_set))):
            first, second = sorted([mine, theirs], key=lambda one: one.label_set_id)
            key = frozenset({label_set.pk, theirs.label_set_id})
            if _compare(first, second, stale.get(key)):
                stale.pop(key, None)
    # One that has been reconciled is the record of how its result was made.
    over = own.filter(pk__in=[one.pk for one in stale.values()])
    Disagreement.objects.filter(comparison__in=over, settled_by=None).delete()
    over.filter(result=None).delete()


def tracks_of(first: Labels, second: Labels) -> tuple[Home, int, np.ndarray, np.ndarray]:
    """Return the home, the first step that both have reached, and their rooms from there."""
    (start_ms, end_ms), (other_start_ms, other_end_ms) = first.span_ms, second.span_ms
    start = max(start_ms, other_start_ms) // STEP_MS
    stop = max(start, min(min(end_ms, other_end_ms) // STEP_MS, start + steps_in(LONGEST_S)))
    home = first.label_set.home
    described = home.setup_at(time_of(start)).describe()
    one, other = (
        labelled_track(intervals.table_of(labels.intervals), described, start, stop).room
        for labels in (first, second)
    )
    return described, start, without_slivers(one), without_slivers(other)


def _rivals(label_set: LabelSet) -> list[LabelSet]:
    """A reconciled set is no rival of those that it was made from."""
    alike = LabelSet.objects.filter(participant=label_set.participant, walk=label_set.walk)
    family = {label_set.pk}
    for ids in Comparison.objects.filter(result__in=alike).values_list(
        "result", "first__label_set", "second__label_set"
    ):
        if label_set.pk in ids:
            family |= set(ids) if label_set.pk == ids[0] else {ids[0]}
    return list(alike.exclude(pk__in=family))


def _compare(first: Labels, second: Labels, earlier: Comparison | None) -> bool:
    if earlier and (earlier.first, earlier.second) == (first, second):
        return True
    home, start, one, other = tracks_of(first, second)
    if ((one != UNKNOWN) & (other != UNKNOWN)).sum() < steps_in(_LEAST_SHARED_S):
        return False
    comparison = earlier or Comparison()
    before = list(comparison.disagreements.all()) if earlier else []
    settled = {_key(row): row for row in before}
    comparison.first, comparison.second = first, second
    comparison.figures = asdict(Agreement.of(one, other))
    comparison.save()
    comparison.disagreements.all().delete()
    names, cap_s = [*home.rooms, ""], first.label_set.home.study.rules.max_transition_s
    rows = [
        Disagreement(
            comparison=comparison,
            start_ms=(start + found.start) * STEP_MS,
            end_ms=(start + found.stop) * STEP_MS,
            first_room=names[found.first],
            second_room=names[found.second],
            first_leads=one[max(0, found.start - 1)] == found.first,
            stake_s=found.stake_s,
            makes_transition=found.makes_transition,
        )
        for found in disputes(one, other, home, cap_s)
    ]
    for row in rows:
        if old := settled.get(_key(row)):
            row.settled_as, row.settled_by_id = old.settled_as, old.settled_by_id
    Disagreement.objects.bulk_create(rows)
    return True


def _key(row: Disagreement) -> tuple[int, int, str, str]:
    return row.start_ms, row.end_ms, row.first_room, row.second_room
