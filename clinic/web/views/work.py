"""What a study is missing, and what is being done for it."""

from datetime import timedelta

from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from clinic.models import Job, Study
from clinic.pipeline import marking
from clinic.services import nights
from clinic.web.dates import RangeForm
from clinic.web.pages import jobs as words
from clinic.web.pages.coverage import DAYS, grid_of, last_date
from clinic.web.views.common import form_view, paged, require, show, study_or_404

_LISTED_JOBS = 50


@require_safe
def coverage(request: HttpRequest, pk: int) -> HttpResponse:
    study, form = study_or_404(request, pk), RangeForm(request.GET)
    last = (form.is_valid() and form.cleaned_data["last"]) or last_date(study)
    dates = [last - timedelta(back) for back in reversed(range(DAYS))]
    rows = paged(request, study.participants.select_related("home").order_by("code"), 40)
    return show(
        request,
        "uploads/coverage",
        study=study,
        form=form,
        dates=dates,
        earlier=last - timedelta(DAYS),
        later=last + timedelta(DAYS),
        rows=rows,
        grid=grid_of(list(rows), dates),
    )


@form_view
def jobs(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_or_404(request, pk)
    if request.method == "POST":
        require(request, study, "set_up")
        _start(study, request.POST.get("retry"))
        messages.success(request, "Started.")
        return redirect("jobs", pk)
    behind = study.jobs.out_of_date()
    shown = study.jobs.select_related("participant", "setup__home", "upload", "walk__home")
    shown = shown.defer("upload__surveys", "upload__labels", "walk__taps")
    counts = behind.values_list("stage", "state").annotate(count=Count("pk")).order_by("stage")
    hurried = behind.unfinished().filter(hurried=True).exists()
    groups = {
        "Failed": shown.failed().order_by("stage", "pk"),
        "Running": shown.filter(state=Job.State.RUNNING).order_by("stage", "pk"),
        "Waiting": shown.filter(state__in=words.NOT_BEGUN).order_by("stage", "pk"),
        "Done lately": shown.filter(state=Job.State.DONE).order_by("-finished_at")[:10],
    }
    return show(
        request,
        "uploads/jobs",
        study=study,
        trouble=nights.trouble(),
        summary=words.summary(counts),
        groups={
            title: [words.line(job, hurried) for job in rows[:_LISTED_JOBS]]
            for title, rows in groups.items()
        },
        listed=_LISTED_JOBS,
        waits_for_night=not hurried and behind.of_results().unfinished().exists(),
        is_busy=hurried or behind.unfinished().filter(stage__lt=Job.Stage.LOCALISER).exists(),
    )


@transaction.atomic
def _start(study: Study, retry: str | None) -> None:
    """Process all that waits, and try one failed job again, or "all" of them."""
    failed = study.jobs.failed()
    if retry:
        one = retry.isdecimal() and len(retry) < 16
        marking.reopen(failed.filter(pk=retry) if one else failed)
    marking.hurry(study)
