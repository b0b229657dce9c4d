"""Writes mark the jobs that they touch, in the same transaction, so one query finds the work.

Marking too much is cheap: a job whose inputs are the same stops at its fingerprint. To avoid
deadlocks, a transaction marks jobs in the order of their stages.
"""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta

from django.db.models import QuerySet

from clinic.models import Home, Job, Participant, SnapshotRequest, Study, Upload, Walk
from medstate.day import MARGIN


def mark_upload(upload: Upload) -> None:
    _mark(f"upload {upload.pk}", stage=Job.Stage.UPLOAD, study=upload.study, upload=upload)


def mark_wearers(upload: Upload) -> None:
    _mark(f"wearers {upload.pk}", stage=Job.Stage.WEARERS, study=upload.study, upload=upload)
    # It rests on other uploads too, which its fingerprint does not name.
    upload.jobs.filter(stage=Job.Stage.WEARERS).update(fingerprint="")


def mark_contested(upload: Upload) -> None:
    """Try again those that were kept from their owners, as by contradicting this one."""
    stored = upload.study.uploads.filter(state=Upload.State.STORED)
    for other in stored.exclude(problem="").exclude(pk=upload.pk):
        mark_wearers(other)


def mark_walk(walk: Walk) -> None:
    _mark(f"walk {walk.pk}", stage=Job.Stage.WALK, study=walk.home.study, walk=walk)


def mark_walks(study: Study, periods: Sequence[tuple[datetime, datetime]]) -> None:
    for walk in Walk.objects.filter(home__study=study).exclude(start=None):
        first, last = walk.searched
        if any(first < end and last > start for start, end in periods):
            mark_walk(walk)


def mark_candidates(home: Home, *, only_assessed: bool = False) -> None:
    """With `only_assessed`, a home that nobody has set up or reviewed on a page is left alone."""
    for setup in home.setups.all():
        if only_assessed:
            reopen(setup.jobs.filter(stage=Job.Stage.CANDIDATE))
        else:
            _mark(f"candidate {setup.pk}", stage=Job.Stage.CANDIDATE, study=home.study, setup=setup)


def mark_snapshot(asked: SnapshotRequest) -> None:
    _mark(f"snapshot {asked.pk}", stage=Job.Stage.SNAPSHOT, study=asked.study, snapshot=asked)


def mark_localisers(home: Home) -> None:
    for setup in home.setups.all():
        _mark(f"localiser {setup.pk}", stage=Job.Stage.LOCALISER, study=home.study, setup=setup)


def mark_days_of_home(home: Home) -> None:
    reopen(Job.objects.filter(stage=Job.Stage.DAY, participant__home=home))


def mark_days(participant: Participant, periods: Iterable[tuple[datetime, datetime]]) -> None:
    """Mark the days that have new signals in these periods, and the days that read them too."""
    zone, recorded, nearby = participant.home.zone, set(), set()

    def dates(start: datetime, end: datetime) -> list[date]:
        first, last = (t.astimezone(zone).date() for t in (start, end - timedelta.resolution))
        return [first + timedelta(days) for days in range((last - first).days + 1)]

    for start, end in periods:
        recorded.update(dates(start, end))
        nearby.update(dates(start - MARGIN, end + MARGIN))
    for day in sorted(recorded):
        _mark(
            f"day {participant.pk} {day}",
            stage=Job.Stage.DAY,
            study=participant.study,
            participant=participant,
            date=day,
        )
    reopen(participant.jobs.filter(date__in=nearby - recorded))


def mark_recorded_days(participant: Participant, start: datetime, end: datetime) -> None:
    dates = [moment.astimezone(participant.home.zone).date() for moment in (start, end)]
    reopen(participant.jobs.filter(date__range=dates))


def mark_study(study: Study) -> None:
    _mark(f"silence {study.pk}", stage=Job.Stage.SILENCE, study=study)
    _mark(f"study {study.pk}", stage=Job.Stage.STUDY, study=study)


def hurry(study: Study) -> None:
    """Mark a study, and ask that it does not wait for the night."""
    mark_study(study)
    study.jobs.filter(stage=Job.Stage.STUDY).update(hurried=True)


def _mark(key: str, **subject: object) -> None:
    if not reopen(Job.objects.filter(key=key)):
        Job.objects.get_or_create(key=key, defaults=subject)


def reopen(jobs: QuerySet[Job]) -> int:
    return jobs.update(state=Job.State.WAITING, attempts=0)
