"""The labels of a study folder, which count as approved."""

from collections.abc import Iterator

import pandas as pd

from clinic.models import Labels, LabelSet, Participant, Upload, User
from clinic.services import labels
from clinic.services.label_faults import faults_of
from localisation import intervals
from medstate.study_folder import StudyFolder

_IMPORTED = Labels.Origin.FOLDER

type Labelled = tuple[Participant, str, pd.DataFrame, Upload | None]


def add(labelled: Labelled, author: User | None) -> Labels | None:
    """Store a table as the next version of its name, unless the last import brought the same."""
    person, name, table, upload = labelled
    rows = intervals.intervals_of(table)
    imported = Labels.objects.filter(label_set__participant=person, origin=_IMPORTED)
    last = imported.filter(label_set__name=name).order_by("version").last()
    if not rows or (last and intervals.tidied(last.intervals) == rows and not _gave_way(last)):
        return None
    label_set = last.label_set if last else labels.new_set(person, name, rows[0][0])
    words = "Imported with a study folder"
    return labels.add_version(
        label_set, rows, author, words, approval=words, origin=_IMPORTED, upload=upload
    )


def withdraw_replaced(
    folder: StudyFolder, people: dict[str, Participant], added: list[Labels]
) -> Iterator[str]:
    """Yield a note for each file that is no longer listed."""
    for code, person in people.items():
        theirs = Labels.objects.in_force().filter(label_set__participant=person, upload=None)
        for old in theirs.filter(origin=_IMPORTED).order_by("pk"):
            if (code, old.label_set.name) in folder.labels:
                continue
            fate = "was kept"
            if new := next((new.label_set for new in added if _replaces(new, old)), None):
                labels.withdraw(
                    old.label_set.versions.all(), f"{new} takes its place", replaced_by=new
                )
                fate = f"gives way to {new.participant}'s {new}"
            yield f"{old.label_set}: is no longer listed for {code}, and {fate}"


def faults(added: list[Labels]) -> Iterator[str]:
    by_person: dict[Participant | None, LabelSet] = {
        one.label_set.participant: one.label_set for one in added
    }
    for person, label_set in by_person.items():
        in_force = Labels.objects.in_force().filter(label_set__participant=person)
        for fault in faults_of(label_set, [*one.intervals for one in in_force]):
            yield f"{person}: not learnt from: {fault}"


def _gave_way(version: Labels) -> bool:
    """Tell whether other labels of the folder took its place, and not a reconciliation."""
    return bool(version.replaced_by and not version.replaced_by.reconciles.exists())


def _replaces(new: Labels, old: Labels) -> bool:
    """Tell whether labels label the same person's time again, or were moved to another person."""
    if new.label_set.participant_id != old.label_set.participant_id:
        return new.intervals == old.intervals
    return max(new.span_ms[0], old.span_ms[0]) < min(new.span_ms[1], old.span_ms[1])
