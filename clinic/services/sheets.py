"""Diaries, doses and labels that were sent on a page."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from django.core.files.base import ContentFile
from django.db import transaction

from clinic import storage
from clinic.models import (
    Dose,
    LabelSet,
    Participant,
    RecordedState,
    Sheet,
    Study,
    Upload,
    User,
    Walk,
)
from clinic.pipeline import marking
from clinic.services import labels, records
from localisation import intervals
from localisation.errors import InputError

_MODELS: dict[str, Any] = {Sheet.Kind.STATES: RecordedState, Sheet.Kind.DOSES: Dose}


def add(study: Study, user: User, kind: str, name: str, data: bytes) -> Sheet:
    storage.store(checksum := storage.checksum_of(data), ContentFile(data))
    return study.sheets.create(kind=kind, name=name, checksum=checksum, uploaded_by=user)


@contextmanager
def opened(sheet: Sheet) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "sheet.eaf" if sheet.name.lower().endswith(".eaf") else "sheet")
        path.write_bytes(storage.read(sheet.checksum))
        yield path


@transaction.atomic
def import_rows(
    sheet: Sheet, rows: pd.DataFrame, choices: Mapping[str, Any], notes: Sequence[str]
) -> None:
    _claim(sheet)
    marking.hurry(sheet.study)  # first, so that two imports cannot both find a row new
    model = _MODELS[sheet.kind]
    merge, through = records.merge(model, rows), _through(model)
    of_sheets = set(_links(model).filter(sheet__study=sheet.study).values_list(_column(model)))
    held = [row.pk for row in merge.new] + [pk for pk in merge.known if (pk,) in of_sheets]
    through.objects.bulk_create(through(sheet=sheet, **{_column(model): pk}) for pk in held)
    said = [f"{len(merge.new)} rows added"]
    said += [f"{len(merge.known)} were here already"] * bool(merge.known)
    said += [merge.corrected_note] * bool(merge.corrected)
    sheet.people.set(set(rows.participant))
    _finish(sheet, choices, [*said, *notes])


@transaction.atomic
def import_labels(
    sheet: Sheet,
    subject: Participant | Walk,
    name: str,
    rows: list[intervals.Interval],
    zero_ms: int | None,
    choices: Mapping[str, Any],
    user: User,
) -> LabelSet:
    _claim(sheet)
    others = [one for one in subject.home.label_sets.all() if one.subject == subject]
    for other in others:
        if (standing := other.standing()) and intervals.tidied(standing.intervals) == rows:
            raise InputError(f"these labels are here already, as {other}")
    if name in {one.name for one in others}:
        raise InputError(f"{subject} has labels named {name}; give these another name")
    label_set = labels.new_set(subject, name, min(rows[0][0], zero_ms or rows[0][0]))
    labels.add_version(label_set, rows, user, f"Imported from {sheet}")
    sheet.people.set([subject] if isinstance(subject, Participant) else [])
    _finish(sheet, choices, [])
    return label_set


@transaction.atomic
def retract(sheet: Sheet, user: User, reason: str) -> None:
    """Remove the rows that came from a sheet, unless another has them too."""
    marking.hurry(sheet.study)
    notes = [*sheet.notes, f"Retracted by {user}: {reason}"]
    imported = Sheet.objects.filter(pk=sheet.pk, state=Sheet.State.IMPORTED)
    if imported.update(state=Sheet.State.RETRACTED, notes=notes):
        model = _MODELS[sheet.kind]
        shared = _links(model).exclude(sheet=sheet).values(_column(model))
        model.objects.filter(sheets=sheet).exclude(pk__in=shared).delete()
        _links(model).filter(sheet=sheet).delete()


def release(model: Any, pks: Sequence[int]) -> None:
    """Let rows stay whatever becomes of the sheets that have them."""
    for linked in set(pks) & set(_links(model).values_list(_column(model), flat=True)):
        _links(model).filter(**{_column(model): linked}).delete()


def discard(sheet: Sheet) -> None:
    if Sheet.objects.filter(pk=sheet.pk, state=Sheet.State.WAITING).delete()[0]:
        users = Sheet.objects.filter(checksum=sheet.checksum).exists()
        if not users and not Upload.objects.filter(checksum=sheet.checksum).exists():
            storage.remove(sheet.checksum)


def _claim(sheet: Sheet) -> None:
    waiting = Sheet.objects.filter(pk=sheet.pk, state=Sheet.State.WAITING)
    if not waiting.update(state=Sheet.State.IMPORTED):
        raise InputError("it has been imported already")


def _finish(sheet: Sheet, choices: Mapping[str, Any], notes: list[str]) -> None:
    said = {name: str(choice) for name, choice in choices.items()}
    Sheet.objects.filter(pk=sheet.pk).update(choices=said, notes=notes)


def _through(model: Any) -> Any:
    return model.sheets.through


def _links(model: Any) -> Any:
    return _through(model).objects.all()


def _column(model: Any) -> str:
    return f"{model._meta.model_name}_id"
