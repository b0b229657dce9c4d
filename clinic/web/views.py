from collections import defaultdict
from datetime import date

from django.core.paginator import Paginator
from django.db.models import Count, Max
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from clinic import access
from clinic.models import Alert, Analysis, Day, Job, Participant
from clinic.web.day_page import DayPage
from clinic.web.measures_page import MeasuresPage
from clinic.web.timeline import timeline_figure

_PAGE_SIZE = 100


@require_safe
@never_cache
def participants(request: HttpRequest) -> HttpResponse:
    people = access.participants_of(request.user).select_related("study", "home")
    page = Paginator(people.order_by("study__name", "code"), _PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    shown = [person.pk for person in page]
    days = Day.objects.filter(participant__in=shown).values("participant")
    summaries = days.annotate(recorded=Count("pk"), usable=Count("finding"), latest=Max("date"))
    by_person = {summary["participant"]: summary for summary in summaries}
    behind = set(
        Job.objects.out_of_date()
        .filter(participant__in=shown)
        .values_list("participant", flat=True)
    )
    titles = defaultdict(set)
    for alert in Alert.objects.standing().filter(participant__in=shown):
        titles[alert.participant_id].add(alert.get_kind_display())
    rows = [
        {
            "person": person,
            "days": by_person.get(person.pk),
            "behind": person.pk in behind,
            "alerts": sorted(titles[person.pk]),
        }
        for person in page
    ]
    return render(request, "clinic/participants.html", {"page": page, "rows": rows})


@require_safe
@never_cache
def participant(request: HttpRequest, pk: int) -> HttpResponse:
    """Open the day that is asked for, or else the latest that has data, however old."""
    person = _participant(request, pk)
    if asked := request.GET.get("date"):
        return redirect("day", pk, _date(asked).isoformat())
    latest = (
        person.days.aggregate(last=Max("date"))["last"]
        or person.jobs.aggregate(last=Max("date"))["last"]
    )
    return redirect(
        "day", pk, (latest or timezone.localdate(timezone=person.home.zone)).isoformat()
    )


@require_safe
@never_cache
def day(request: HttpRequest, pk: int, iso_date: str) -> HttpResponse:
    page = DayPage(_participant(request, pk), _date(iso_date))
    figure = timeline_figure(page) if page.day else None
    with timezone.override(page.zone):
        return render(request, "clinic/day.html", {"page": page, "figure": figure})


@require_safe
@never_cache
def measures(request: HttpRequest, pk: int) -> HttpResponse:
    return render(
        request, "clinic/measures.html", {"page": MeasuresPage(_participant(request, pk))}
    )


@require_safe
@never_cache
def study(request: HttpRequest, pk: int) -> HttpResponse:
    shown = get_object_or_404(access.studies_of(request.user), pk=pk)
    context = {
        "study": shown,
        "analysis": Analysis.objects.filter(study=shown).first(),
        "is_behind": shown.jobs.out_of_date().exists(),
    }
    return render(request, "clinic/study.html", context)


def _participant(request: HttpRequest, pk: int) -> Participant:
    return get_object_or_404(
        access.participants_of(request.user).select_related("study", "home"), pk=pk
    )


def _date(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise Http404 from None
    if not 1970 <= day.year <= 2200:
        raise Http404
    return day
