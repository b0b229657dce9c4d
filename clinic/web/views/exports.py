"""Downloading a study, and locking it as a snapshot."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_safe

from clinic import access
from clinic.exports import responses
from clinic.exports.files import FORMATS
from clinic.exports.tables import TABLES
from clinic.models import Job, SnapshotFile
from clinic.services import snapshots
from clinic.web.forms.exports import ExportForm, SnapshotForm
from clinic.web.views.common import form_view, posted, show, study_or_404, user_of
from localisation.errors import InputError


@form_view
def exports(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_or_404(request, pk, "export")
    form = SnapshotForm(posted(request), auto_id="lock_%s")
    if form.is_valid():
        try:
            snapshots.ask(study, user=user_of(request), **form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect("exports", pk)
    jobs = study.jobs.filter(stage=Job.Stage.SNAPSHOT).select_related("snapshot").order_by("-pk")
    # Read before the snapshots, so that one which is finished meanwhile is in either list.
    unlocked = list(jobs.exclude(snapshot__name__in=study.snapshots.values("name")))
    listed = study.snapshots.select_related("locked_by").prefetch_related("files").order_by("-pk")
    return show(
        request,
        "study/exports",
        study=study,
        form=form,
        download=ExportForm(),
        snapshots=[
            (one, [(FORMATS[f.format].title, f) for f in one.files.all()]) for one in listed
        ],
        unlocked=unlocked,
        is_busy=any(job.state not in (Job.State.DONE, Job.State.FAILED) for job in unlocked),
        tables=TABLES,
    )


@require_safe
def download(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = study_or_404(request, pk, "export")
    form = ExportForm({"format": "csv"} | request.GET.dict())
    if not form.is_valid():
        raise Http404
    return responses.export_response(user_of(request), study, **form.cleaned_data)


@require_safe
def key(request: HttpRequest, pk: int) -> HttpResponse:
    return responses.key_response(user_of(request), study_or_404(request, pk, "export"))


@require_safe
def snapshot_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    theirs = access.studies_where(request.user, "export")
    file = get_object_or_404(SnapshotFile, pk=pk, snapshot__study__in=theirs)
    try:
        return responses.snapshot_response(user_of(request), file)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("exports", file.snapshot.study_id)
