"""A study's results, and the people behind each."""

from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from clinic import access, queries
from clinic.models import Analysis
from clinic.web.pages.study import StudyPage, pair_tests
from clinic.web.views.common import is_blinded, paged, show, study_or_404
from clinic.web.views.triage import by_code
from medstate.wilcoxon import ALL_PAIRS


@require_safe
def studies(request: HttpRequest) -> HttpResponse:
    theirs = access.studies_of(request.user).annotate(people=Count("participants")).order_by("name")
    may_start = access.may_start_a_study(request.user)
    if len(theirs) == 1 and not may_start:
        return redirect("study", theirs[0].pk)
    others = access.studies_to_take_over(request.user).order_by("name")
    return show(request, "study/studies", studies=theirs, others=others, may_start=may_start)


@require_safe
def study(request: HttpRequest, pk: int) -> HttpResponse:
    shown = study_or_404(request, pk)
    if is_blinded(request, shown):
        return redirect("coverage", pk)
    page, poor = StudyPage(shown), queries.poor_homes(shown)
    return show(request, "study/study", study=shown, page=page, poor_homes=poor)


@require_safe
def pair(request: HttpRequest, pk: int) -> HttpResponse:
    shown, name = study_or_404(request, pk, "see_results"), request.GET.get("name", ALL_PAIRS)
    analysis = get_object_or_404(Analysis, study=shown)
    if not (tests := pair_tests(analysis, name)):
        raise Http404
    pks = dict(shown.participants.values_list("code", "pk"))
    rows = paged(request, analysis.state_means.get(name, []))
    return show(
        request,
        "study/pair",
        study=shown,
        poor_homes=queries.poor_homes(shown),
        test=tests[0],
        pair="" if name == ALL_PAIRS else name,
        rows=rows,
        means=[(pks[code], code, on_s, off_s, off_s - on_s) for code, on_s, off_s in rows],
    )


@require_safe
def people(request: HttpRequest, pk: int) -> HttpResponse:
    shown = study_or_404(request, pk, "see_results")
    page = StudyPage(shown)
    rows = paged(request, sorted(page.people, key=by_code))
    counts = [(row, page.windows_of(row)) for row in rows]
    listed = [(row, windows[""], windows.total()) for row, windows in counts]
    poor = queries.poor_homes(shown)
    return show(request, "study/people", study=shown, rows=rows, listed=listed, poor_homes=poor)


@require_safe
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    """Answer the notice that waits for an edit to take effect. No content leaves it as it is."""
    shown = study_or_404(request, pk)
    if shown.progress == "hurried":
        return HttpResponse(status=204)
    return show(request, "parts/progress", study=shown, was_waiting=True)
