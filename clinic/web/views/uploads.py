"""Sending recordings in chunks, and each one's report."""

from typing import Any
from zoneinfo import ZoneInfo

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from clinic.models import Job, Segment, Sheet, Study, Upload, Walk
from clinic.services import uploads as service
from clinic.web.forms.sheets import FileForm as SheetForm
from clinic.web.forms.uploads import FileForm, OwnersForm, ReadingForm, ReasonForm
from clinic.web.limits import length_of
from clinic.web.pages.upload import UploadPage, listed
from clinic.web.views.common import (
    form_view,
    found_or_404,
    paged,
    require,
    show,
    study_or_404,
    user_of,
)
from localisation.errors import InputError

CHUNK_BYTES = 8 * 2**20


@form_view
def uploads(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_or_404(request, pk)
    if request.method == "POST":
        require(request, study, "upload")
        return _begin(request, study)
    found = study.uploads.order_by("-pk")
    if search := request.GET.get("q", "").replace("\0", "").strip():
        theirs = Segment.objects.filter(participant__study=study, participant__code__iexact=search)
        found = found.filter(Q(name__icontains=search) | Q(pk__in=theirs.values("upload")))
    if request.GET.get("show") == "problems":
        unowned = Exists(Segment.objects.filter(upload=OuterRef("pk"), participant=None))
        unfinished = Q(state__in=[Upload.State.RECEIVING, Upload.State.REFUSED])
        failed = Exists(Job.objects.failed().filter(upload=OuterRef("pk")))
        found = found.filter(unfinished | failed | Q(unowned, state=Upload.State.STORED))
    sheets = study.sheets.exclude(kind=Sheet.Kind.LABELS).select_related("uploaded_by")
    walks, walk = Walk.objects.filter(home__study=study), request.GET.get("walk", "")
    rows = paged(request, found.defer("surveys", "labels"), 50)
    return show(
        request,
        "uploads/uploads",
        study=study,
        form=ReadingForm(study, initial={"whose": request.GET.get("whose")}),
        sheet_form=SheetForm(),
        chunk_bytes=CHUNK_BYTES,
        rows=rows,
        listed=listed(list(rows)),
        is_busy=Job.objects.hurried("uploads").filter(study=study).exists(),
        sheets=Paginator(sheets.order_by("-pk"), 20).get_page(request.GET.get("sheets")),
        walk=walks.filter(pk=walk).first() if walk.isdecimal() and len(walk) < 16 else None,
    )


@require_http_methods(["GET", "PUT"])
def chunks(request: HttpRequest, pk: int) -> HttpResponse:
    """Take the bytes from `offset`, and answer with how many are here."""
    mine = Upload.objects.filter(uploaded_by=user_of(request))
    upload = found_or_404(request, mine, "study", pk, "upload")
    if request.method == "PUT" and upload.state == Upload.State.RECEIVING:
        offset = request.GET.get("offset", "")
        if (length := length_of(request)) is None:
            return _answer(upload, 411)
        if not offset.isdecimal() or len(offset) > 15:
            return _answer(upload, 409)
        try:
            service.receive(upload, int(offset), length, request)
        except service.Hole:
            return _answer(upload, 409)
        except InputError as error:
            return _answer(upload, 400, problem=str(error))
    return _answer(upload)


@form_view
def upload(request: HttpRequest, pk: int) -> HttpResponse:
    shown = found_or_404(request, Upload.objects.select_related("study"), "study", pk, "upload")
    action, user = request.POST.get("action"), user_of(request)

    def data(name: str) -> Any:
        return request.POST if action == name else None

    again = ReadingForm(shown.study, data("again"), initial=ReadingForm.initial_of(shown))
    owners, reason = OwnersForm(shown, data("move")), ReasonForm(data("retract"))
    if action == "discard":
        service.discard(shown)
        return redirect("uploads", shown.study_id)
    if again.is_valid() and shown.received == shown.size:
        service.check_again(shown, **again.said)
    elif owners.is_valid():
        service.move(shown, *owners.owners(), user)
        messages.success(request, "Saved.")
    elif reason.is_valid():
        service.retract(shown, user, reason.cleaned_data["reason"])
        messages.success(request, "Retracted. All that came from it is being withdrawn.")
    else:
        forms = {"again": again, "owners": owners, "reason": reason}
        page, zone = UploadPage(shown), ZoneInfo(shown.timezone)
        return show(request, "uploads/upload", study=shown.study, page=page, zone=zone, **forms)
    return redirect("upload", pk)


def _begin(request: HttpRequest, study: Study) -> HttpResponse:
    form = FileForm(study, request.POST)
    try:
        if not form.is_valid():
            name, (error, *_) = next(iter(form.errors.items()))
            raise InputError(f"was not sent. {form[name].label}: {error}")
        file = {name: form.cleaned_data[name] for name in ("name", "size", "stamp")}
        return _answer(service.begin(study, user_of(request), **file, **form.said))
    except InputError as error:
        return JsonResponse({"problem": str(error)}, status=400)


def _answer(upload: Upload, status: int = 200, problem: str = "") -> HttpResponse:
    receiving = upload.state == Upload.State.RECEIVING
    refused = upload.problem if upload.state == Upload.State.REFUSED else ""
    answer = {
        "chunks": reverse("chunks", args=[upload.pk]),
        "page": reverse("upload", args=[upload.pk]),
        "offset": upload.received if receiving else upload.size,
        "done": not receiving,
        "problem": problem or refused,
    }
    return JsonResponse(answer, status=status, headers={"Cache-Control": "no-store"})
