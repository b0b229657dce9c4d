"""One participant: an overview, their days, a change of treatment, and the visit report."""

from collections.abc import Callable
from datetime import date
from functools import wraps
from typing import Any

from django import forms
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_safe

from clinic import access, queries
from clinic.models import Participant, TreatmentChange
from clinic.web.charts.timeline import timeline_figure
from clinic.web.dates import DateField, RangeForm, today_of
from clinic.web.downloads import eaf_download
from clinic.web.pages.change import ChangePage
from clinic.web.pages.day import DayPage
from clinic.web.pages.participant import ParticipantPage, chosen_dates
from clinic.web.pages.standing import standing_of
from clinic.web.views.common import is_blinded, note_exported, paged, participant_or_404, show
from localisation.intervals import intervals_of
from medstate.rules import day_bounds


class OverviewForm(RangeForm):
    pair = forms.CharField(required=False, strip=False)
    until = DateField(required=False)


def _or_quality(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Many pages link to these. A blinded member is led to the quality of the data instead."""

    @wraps(view)
    def leading(request: HttpRequest, pk: int, **route: str) -> HttpResponse:
        person = participant_or_404(request, pk, needs=None)
        if is_blinded(request, person.study):
            query = {"last": _date_or_404(route["iso_date"]).isoformat()} if route else None
            return redirect(reverse("quality", args=[pk], query=query))
        return view(request, person, **route)

    return leading


@require_safe
@_or_quality
def overview(request: HttpRequest, person: Participant) -> HttpResponse:
    return show(request, "participant/overview", **_overview(request, person, compact=False))


@require_safe
def report(request: HttpRequest, pk: int) -> HttpResponse:
    context = _overview(request, participant_or_404(request, pk), compact=True)
    return show(request, "participant/report", today=today_of(context["person"]), **context)


@require_safe
@_or_quality
def days(request: HttpRequest, person: Participant) -> HttpResponse:
    """List the days, the latest first, or go to the one that is asked for."""
    if asked := request.GET.get("date"):
        return redirect("day", person.pk, _date_or_404(asked).isoformat())
    dates = paged(request, person.days.order_by("-date").values_list("date", flat=True), 56)
    rows = queries.records(queries.days_of(person, date__in=list(dates)))[::-1]
    return show(request, "participant/days", person=person, rows=dates, days=rows)


@require_safe
@_or_quality
def day(request: HttpRequest, person: Participant, iso_date: str) -> HttpResponse:
    page = DayPage(person, _date_or_404(iso_date))
    figure = timeline_figure(page) if page.day else None
    return show(request, "day/day", person=person, page=page, figure=figure)


@require_safe
def day_as_eaf(request: HttpRequest, pk: int, iso_date: str) -> FileResponse:
    person = participant_or_404(request, pk)
    shown = get_object_or_404(person.days, date=_date_or_404(iso_date))
    rows = intervals_of(queries.frame(shown.visits.all(), "start", "end", "room"))
    midnight = day_bounds(shown.date, person.home.zone)[0]
    note_exported(request, person)
    return eaf_download(
        person.home, person.code, "predicted", rows, 1000 * int(midnight.timestamp())
    )


@require_safe
def change(request: HttpRequest, pk: int, record_pk: int) -> HttpResponse:
    person = participant_or_404(request, pk)
    shown = get_object_or_404(person.changes, pk=record_pk)
    return show(
        request,
        "participant/change",
        person=person,
        page=ChangePage(person, shown, queries.course_of(person)),
        may_edit=access.may_edit(request.user, person.study, TreatmentChange),
    )


def _overview(request: HttpRequest, person: Participant, *, compact: bool) -> dict[str, Any]:
    form, standing = OverviewForm(request.GET), standing_of(person)
    asked = form.cleaned_data if form.is_valid() else {}
    dates = chosen_dates(standing, asked.get("first"), asked.get("last"))
    page = None
    if dates and (course := queries.course_of(person)):
        choices = {"pair": asked.get("pair", ""), "until": asked.get("until")}
        page = ParticipantPage(person, course, dates, compact=compact, **choices)
    changes = person.changes.filter(date__gte=dates[0] if dates else date.max).reverse()
    if dates and standing.glance and dates[1] < standing.glance.last:
        changes = changes.filter(date__lte=dates[1])  # or else today's, and planned ones, belong
    context = {"person": person, "standing": standing, "form": form, "page": page}
    return context | {"changes": changes[:2]}


def _date_or_404(text: str) -> date:
    try:
        return DateField().clean(text)
    except forms.ValidationError:
        raise Http404 from None
