"""A trial's endpoints, and the periods in which they are measured."""

from itertools import batched

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_safe

from clinic import access, queries
from clinic.endpoints import endpoints_for, reliabilities
from clinic.models import AnalysisPeriod, AuditEntry
from clinic.pipeline.histories import people_of
from clinic.services import audit, periods
from clinic.web.forms.exports import PeriodForm
from clinic.web.views.common import (
    form_view,
    paged,
    posted,
    require_reason,
    show,
    study_or_404,
    user_of,
)
from localisation.errors import InputError
from medstate.endpoints import UNITS
from medstate.reliability import TARGET


@require_safe
def endpoints(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_or_404(request, pk, "see_results")
    rows = paged(request, people_of(study) if study.periods.exists() else [], 25)
    found = dict(zip(rows, endpoints_for(study, list(rows)), strict=True))
    audit.note_each(user_of(request), study, AuditEntry.Action.VIEWED, rows, "endpoints")
    return show(
        request,
        "study/endpoints",
        study=study,
        periods=study.periods.all(),
        poor_homes=queries.poor_homes(study),
        rows=rows,
        listed=[(one, list(batched(found[one], len(UNITS), strict=True))) for one in rows],
    )


@require_safe
def reliability(request: HttpRequest, pk: int) -> HttpResponse:
    """It rests on everybody, so it has a page of its own, and turning the others stays quick."""
    study = study_or_404(request, pk, "see_results")
    return show(
        request,
        "study/reliability",
        study=study,
        reliabilities=list(reliabilities(study)),
        poor_homes=queries.poor_homes(study),
        target=TARGET,
    )


@form_view
def new_period(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_or_404(request, pk, "manage")
    return _editor(request, AnalysisPeriod(study=study))


@form_view
def period(request: HttpRequest, pk: int) -> HttpResponse:
    theirs = access.studies_where(request.user, "manage")
    found = get_object_or_404(AnalysisPeriod, pk=pk, study__in=theirs)
    require_reason(request)
    if "remove" in request.POST:
        periods.remove(found)
        messages.success(request, f"{found} was removed.")
        return redirect("endpoints", found.study_id)
    return _editor(request, found)


def _editor(request: HttpRequest, edited: AnalysisPeriod) -> HttpResponse:
    form = PeriodForm(posted(request), instance=edited)
    back = reverse("endpoints", args=[edited.study_id])
    if form.is_valid():
        try:
            periods.save(edited)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "Saved.")
            return redirect(back)
    return show(
        request,
        "form",
        study=edited.study,
        title="Change a period" if edited.pk else "Name a period",
        intro="Take these from the protocol, before looking at results. Each change is audited.",
        form=form,
        back=back,
        corrects=bool(edited.pk),
        removal=edited.pk and "Remove this period, and its endpoints?",
    )
