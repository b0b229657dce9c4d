"""Versions of labels: adding, approving, rejecting and withdrawing them."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from clinic.models import Comparison, Labels, LabelSet, Participant, Upload, User, Walk
from clinic.pipeline import marking
from clinic.services import comparisons
from localisation import intervals
from localisation.errors import InputError
from localisation.intervals import Interval, Rows

_INSIDE = Labels.Origin.RECORDING
CHANGED_MEANWHILE = "Nothing was saved: someone changed these labels meanwhile. They read as below."


def new_set(subject: Participant | Walk, name: str, zero_ms: int) -> LabelSet:
    owner = {"walk" if isinstance(subject, Walk) else "participant": subject}
    return LabelSet.objects.create(home=subject.home, name=name, zero_ms=zero_ms, **owner)


def add_version(
    label_set: LabelSet,
    rows: Rows,
    author: User | None,
    change: str,
    *,
    approval: str = "",
    **fields: Any,
) -> Labels:
    """With an `approval`, which says why, the version needs no review."""
    if approval:
        fields |= {"status": Labels.Status.APPROVED, "review_note": approval}
        fields |= {"reviewer": author, "reviewed_at": timezone.now()}
    labels = label_set.versions.create(
        version=label_set.versions.count() + 1,
        intervals=[list(row) for row in intervals.tidied(rows)],
        author=author,
        change=change,
        **fields,
    )
    comparisons.refresh(label_set)
    return labels


@transaction.atomic
def edit(seen: Labels, rows: list[Interval], change: str, user: User) -> Labels:
    _hold(seen)
    if not rows:
        raise InputError("That would leave no labels. Reject them instead.")
    if rows == intervals.tidied(seen.intervals):
        raise InputError("Nothing was changed.")
    return add_version(seen.label_set, rows, user, change, upload=seen.upload)


@transaction.atomic
def review(seen: Labels, user: User, *, approved: bool, reason: str) -> None:
    label_set = seen.label_set
    marking.mark_candidates(label_set.home)  # first: a walk's job holds this while it adds labels
    _hold(seen)
    if approved and seen.author == user and label_set.home.study.needs_second_person:
        raise InputError("In this study, someone other than a version's author must approve it.")
    if not approved and not reason:
        raise InputError("Give the reason for rejecting it.")
    status = Labels.Status.APPROVED if approved else Labels.Status.REJECTED
    label_set.versions.filter(pk=seen.pk).update(
        status=status, reviewer=user, reviewed_at=timezone.now(), review_note=reason
    )
    comparisons.refresh(label_set)
    for comparison in label_set.reconciles.all():
        _replace_sources(comparison, label_set)
    marking.mark_localisers(label_set.home)


def _replace_sources(comparison: Comparison, result: LabelSet) -> None:
    """Two annotators' labels are withdrawn for as long as their reconciliation is approved."""
    sources = comparison.first.label_set, comparison.second.label_set
    versions = Labels.objects.filter(label_set__in=sources)
    replaced = versions.filter(replaced_by=result)
    if not result.versions.in_force().exists():
        restored = {"withdrawn_because": "", "replaced_by": None}
        replaced.exclude(reviewed_at=None).update(status=Labels.Status.APPROVED, **restored)
        replaced.update(status=Labels.Status.SUBMITTED, **restored)
    elif not replaced.exists():
        standing = [one.pk for source in sources if (one := source.standing())]
        if standing != comparison.reconciled:
            raise InputError("The labels that these came from have changed. Reconcile them again.")
        withdraw(versions.filter(status__in=Labels.STANDING), f"{result} takes its place", result)


def withdraw(versions: QuerySet[Labels], reason: str, replaced_by: LabelSet | None = None) -> None:
    standing = versions.exclude(status=Labels.Status.WITHDRAWN)
    label_sets = list(LabelSet.objects.filter(pk__in=standing.values("label_set")))
    standing.update(
        status=Labels.Status.WITHDRAWN, withdrawn_because=reason, replaced_by=replaced_by
    )
    for label_set in label_sets:
        comparisons.refresh(label_set)


def follow_upload(upload: Upload) -> None:
    """Give the labels that came inside a recording to whoever has its signals now."""
    theirs = Labels.objects.filter(upload=upload).exclude(status=Labels.Status.WITHDRAWN)
    left = {one.label_set: one.intervals for one in theirs.order_by("-version")}
    for source, person, rows in _labels_inside(upload):
        name = f"{upload} {source}".strip()
        same = [
            one
            for one, had in left.items()
            if intervals.tidied(had) == rows or (one.participant, one.name) == (person, name)
        ]
        label_set = min(same, key=lambda one: one.participant != person, default=None)
        label_set = label_set or new_set(person, name, rows[0][0])
        if label_set.participant != person:
            label_set.participant, label_set.home = person, person.home
            label_set.save()
            comparisons.refresh(label_set)
        left.pop(label_set, None)
        # Their period may have changed. What a reviewer has made of them is left alone.
        last = label_set.versions.order_by("version").last()
        if not last or (last.origin == _INSIDE and intervals.tidied(last.intervals) != rows):
            add_version(
                label_set, rows, upload.uploaded_by, _INSIDE.label, origin=_INSIDE, upload=upload
            )
    withdraw(theirs.filter(label_set__in=left), f"{upload} was retracted, or is someone else's")


def _labels_inside(upload: Upload) -> Iterator[tuple[str, Participant, list[Interval]]]:
    for source, rows in upload.labels.items():
        segments = upload.segments.filter(source=source).exclude(participant=None).order_by("start")
        for person in Participant.objects.filter(pk__in=segments.values("participant")):
            own = list(segments.filter(participant=person))
            first, last = (round(t.timestamp() * 1000) for t in (own[0].start, own[-1].end))
            if part := intervals.within(rows, first, last):
                yield source, person, part


def _hold(seen: Labels) -> None:
    """Lock a set, and refuse unless it is still as it was on the page."""
    latest = LabelSet.objects.select_for_update().get(pk=seen.label_set_id).latest()
    if (latest.pk, latest.status) != (seen.pk, seen.status):
        raise InputError(CHANGED_MEANWHILE)
    if latest.status == Labels.Status.WITHDRAWN:
        raise InputError("These labels have been withdrawn.")
