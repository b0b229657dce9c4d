"""Numbers the changes to a study's days, within the transactions that make them.

Whoever takes a number holds the counter's row until they commit. So numbers become visible in
order, and a reader who has seen one has seen all before it. A sequence would not promise that.
"""

from datetime import date

import pandas as pd

from clinic import queries
from clinic.models import DayRevision, Participant, RevisionCounter, Study


def latest(study: Study) -> int:
    counter = RevisionCounter.objects.filter(study=study).first()
    return counter.latest if counter else 0


def note_day(person: Participant, day: date) -> None:
    """Note that a day was made, replaced or emptied."""
    _number(person, [DayRevision(date=day, walks_revision=0)])


def note_findings(person: Participant) -> None:
    """Note the days whose windows are not what they were: a diary or a baseline can change them."""
    hashes, changed = _hash_windows(person), []
    for day in person.revisions.order_by("date"):
        renamed = day.code != person.code
        if renamed or day.windows_hash != hashes.get(day.date):
            kept = 0 if renamed else day.walks_revision
            changed.append(
                DayRevision(date=day.date, windows_hash=hashes.get(day.date), walks_revision=kept)
            )
    if changed:
        _number(person, changed)


def _hash_windows(person: Participant) -> dict[date, int]:
    windows = queries.windows_of(person, brief=True)
    rows = pd.util.hash_pandas_object(windows, index=False).astype("int64")
    return rows.groupby(windows.date).sum().to_dict()  # the sum wraps round, as a hash should


def _number(person: Participant, days: list[DayRevision]) -> None:
    """Give each day the next revision, and its walks too if theirs is 0."""
    counter, _ = RevisionCounter.objects.select_for_update().get_or_create(study=person.study)
    for day in days:
        counter.latest += 1
        day.study, day.participant, day.code = person.study, person, person.code
        day.revision, day.walks_revision = counter.latest, day.walks_revision or counter.latest
    counter.save()
    DayRevision.objects.bulk_create(
        days,
        update_conflicts=True,
        unique_fields=["participant", "date"],
        update_fields=["revision", "walks_revision", "code", "windows_hash"],
    )
