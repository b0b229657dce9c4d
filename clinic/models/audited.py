"""Models whose every write, of one row or of many, adds to the audit trail in its transaction.

Signals would miss `update` and `bulk_create`, so rows are read before and after each write instead.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import batched
from typing import Any, ClassVar

from django.db import models, transaction

from clinic import acting
from clinic.models.audit import AuditEntry

_BATCH = 5000  # SQLite limits a statement's parameters
_NOT_SHOWN = "(not shown)"
_paused = ContextVar("paused", default=False)

type _Rows = dict[int, dict[str, Any]]


@dataclass(frozen=True)
class Trail:
    """How a model's rows appear in the trail. The first three are lookups from a row."""

    study: str | None
    participant: str | None = None
    name: str | None = None
    omit: tuple[str, ...] = ()  # book-keeping, and bulk that its own row keeps for good
    secret: tuple[str, ...] = ()  # that they changed is noted, but not to what
    derived: bool = False  # computed rows, of which only what staff change is noted


class AuditedQuerySet[M: Audited](models.QuerySet[M]):
    def update(self, **values: Any) -> int:
        with _changing(self, values):
            return super().update(**values)

    def delete(self) -> tuple[int, dict[str, int]]:
        with _deleting(self):
            return super().delete()

    delete.queryset_only = True  # type: ignore[attr-defined]

    def bulk_create(self, objs: Iterable[M], *args: Any, **options: Any) -> list[M]:
        with transaction.atomic(savepoint=False):
            made = super().bulk_create(objs, *args, **options)
            _note_made(self.model, [one.pk for one in made])
        return made


class Audited(models.Model):
    TRAIL: ClassVar[Trail]

    objects = AuditedQuerySet.as_manager()

    class Meta:
        abstract = True

    def save(self, **options: Any) -> None:
        is_new = self.pk is None
        if is_new:
            with transaction.atomic(savepoint=False):
                super().save(**options)
                _note_made(type(self), [self.pk])
        else:
            with _changing(self._stored(), options.get("update_fields")):
                super().save(**options)

    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        with _deleting(self._stored()):
            return super().delete(*args, **options)

    def _stored(self) -> models.QuerySet[Any]:
        return type(self)._base_manager.filter(pk=self.pk)


@contextmanager
def unaudited() -> Iterator[None]:
    """For erasure, which must not copy into the trail what it destroys."""
    with _paused.set(True):
        yield


@contextmanager
def _changing(rows: models.QuerySet[Any], fields: Iterable[str] | None) -> Iterator[None]:
    trail = rows.model.TRAIL
    omitted = fields is not None and set(fields) <= set(trail.omit)
    if _paused.get() or omitted or (trail.derived and not acting.is_by_request()):
        yield
        return
    with transaction.atomic(savepoint=False):
        # Locked, so that the old values are the ones that this write replaces.
        locked = rows.model._base_manager.filter(pk__in=rows.values("pk"))
        before = _read(locked.select_for_update(of=["self"], no_key=True))
        yield
        _note(rows.model, before, _read_again(rows.model, before))


@contextmanager
def _deleting(rows: models.QuerySet[Any]) -> Iterator[None]:
    with transaction.atomic(savepoint=False):
        for lost in _cascade(rows) if not _paused.get() else ():
            _note(lost.model, _read(lost), {})
        yield


def _cascade(rows: models.QuerySet[Any]) -> Iterator[models.QuerySet[Any]]:
    """Yield these rows, and the audited ones that go with them."""
    if rows.model.TRAIL.derived or not rows.exists():
        return
    yield rows
    for link in rows.model._meta.get_fields(include_hidden=True):
        cascades = getattr(link, "on_delete", None) is models.CASCADE
        if cascades and issubclass(link.related_model, Audited):
            theirs = {f"{link.field.name}__in": rows.values("pk")}
            yield from _cascade(link.related_model._base_manager.filter(**theirs))


def _note_made(model: type[Audited], pks: list[int]) -> None:
    if not _paused.get() and not model.TRAIL.derived:
        _note(model, {}, _read_again(model, pks))


def _fields(model: type[Audited]) -> list[str]:
    names = (field.name for field in model._meta.concrete_fields if not field.primary_key)
    return [name for name in names if name not in model.TRAIL.omit]


def _lookups(trail: Trail) -> dict[str, str]:
    """Return where the fields of an entry come from."""
    person = trail.participant
    code = "code" if person == "pk" else person and f"{person}__code"
    lookups = {"study_id": trail.study, "participant_id": person, "participant_code": code}
    return {name: path for name, path in (lookups | {"subject": trail.name}).items() if path}


def _read(rows: models.QuerySet[Any]) -> _Rows:
    names = {"pk", *_fields(rows.model), *_lookups(rows.model.TRAIL).values()}
    return {row["pk"]: row for row in rows.order_by("pk").values(*names)}


def _read_again(model: type[Audited], pks: Iterable[int]) -> _Rows:
    batches = batched(pks, _BATCH, strict=False)
    return {**_read(model._base_manager.filter(pk__in=batch)) for batch in batches}


def _note(model: type[Audited], before: _Rows, after: _Rows) -> None:
    fields, lookups, entries = _fields(model), _lookups(model.TRAIL), []
    common = acting.actor() | {"reason": acting.reason(), "kind": model._meta.verbose_name}
    for pk, row in (before | after).items():
        old, new = before.get(pk), after.get(pk)
        if old and new:
            action = AuditEntry.Action.CHANGED
            shown = [name for name in fields if old[name] != new[name]]
        else:
            action = AuditEntry.Action.CREATED if new else AuditEntry.Action.DELETED
            shown = [name for name in fields if row[name] not in (None, "", [], {})]
        if shown:
            about = {name: row[path] for name, path in lookups.items() if row[path] is not None}
            old, new = (
                side and {n: _NOT_SHOWN if n in model.TRAIL.secret else side[n] for n in shown}
                for side in (old, new)
            )
            entries.append(AuditEntry(action=action, row=pk, old=old, new=new, **about, **common))
    AuditEntry.objects.bulk_create(entries)
