"""Listing, entering, correcting and removing a participant's records of each kind."""

from datetime import date, datetime
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from clinic import access
from clinic.models import Participant, TreatmentChange
from clinic.pipeline.stage import fingerprint_of
from clinic.services import records as service
from clinic.web.forms.records import FORMS, RecordForm
from clinic.web.views.common import (
    form_view,
    paged,
    participant_or_404,
    require_reason,
    show,
    user_of,
)
from medstate.alerts.episodes import day_text
from medstate.doses import is_levodopa


@form_view
def records(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    return _editor(request, participant_or_404(request, pk), kind, None)


@form_view
def record(request: HttpRequest, pk: int, kind: str, record_pk: int) -> HttpResponse:
    return _editor(request, participant_or_404(request, pk), kind, record_pk)


def _editor(
    request: HttpRequest, person: Participant, kind: str, record_pk: int | None
) -> HttpResponse:
    kinds = {name: one for name, one in FORMS.items() if person.has_parkinsons or one.for_controls}
    if kind not in kinds:
        raise Http404
    model: Any = kinds[kind]._meta.model
    theirs, posted = model.objects.filter(participant=person), request.method == "POST"
    may_edit = access.may_edit(request.user, person.study, model)
    if (posted or record_pk is not None) and not may_edit:
        raise Http404
    stored = None if record_pk is None else get_object_or_404(theirs, pk=record_pk)
    if stored:
        require_reason(request)
    version = fingerprint_of(stored.facts()) if stored else ""
    if request.POST.get("version", version) != version:
        messages.error(
            request, "Nothing was saved: someone changed this meanwhile. It now reads as below."
        )
        return redirect(request.path)
    if stored and "remove" in request.POST:
        service.remove(person, stored, user_of(request))
        messages.success(request, "Removed. The history below keeps what it said.")
        return redirect("records", person.pk, kind)

    with timezone.override(person.home.zone):
        form = kinds[kind](person, request.POST if posted else None, stored)
        if form.is_valid():
            service.save(person, form.instance, user_of(request))
            messages.success(request, "Saved.")
            if not is_levodopa(drug := form.cleaned_data.get("drug", "")):
                messages.warning(
                    request,
                    f"{drug} is not known as levodopa, so the time since a dose ignores it.",
                )
            if isinstance(form.instance, TreatmentChange):
                return redirect("change", person.pk, form.instance.pk)
            return redirect("records", person.pk, kind)
        rows = paged(request, theirs.reverse(), 50)
        log = service.corrections_of(person, model).select_related("user")[:50]
        return show(
            request,
            "participant/records",
            person=person,
            kind=kind,
            kinds={name: one.title for name, one in kinds.items()},
            form=form,
            may_edit=may_edit,
            version=version,
            rows=rows,
            listed=[(one.pk, _worded(form, one.facts())) for one in rows],
            log=[(one, _worded(form, one.before), _worded(form, one.after)) for one in log],
        )


def _worded(form: RecordForm, facts: dict[str, Any] | None) -> list[str]:
    """Return a record's facts for people to read, in the order of its form."""
    return [_word(name, facts[name]) for name in form.fields] if facts else []


def _word(name: str, value: Any) -> str:
    if name in ("start", "end", "time"):
        moment = timezone.localtime(datetime.fromisoformat(value))
        return f"{moment.day} {moment:%b %Y, %H:%M}"
    if name == "date":
        return day_text(date.fromisoformat(value))
    if name == "drug" and not is_levodopa(value):
        return f"{value} (not counted as levodopa)"
    if name == "renews_baseline":
        return "baseline renewed" if value else ""
    return f"{value:g} mg" if isinstance(value, float | int) else value or ""
