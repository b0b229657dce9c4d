"""A diary or a list of doses: sent, previewed, imported and retracted."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from clinic import queries
from clinic.models import Sheet
from clinic.services import sheets as service
from clinic.web.forms.sheets import DiaryPreview, FileForm
from clinic.web.forms.uploads import ReasonForm
from clinic.web.views.common import (
    form_view,
    found_or_404,
    posted,
    problems_of,
    reporting,
    require,
    show,
    study_or_404,
    user_of,
)

_SHOWN_ROWS = 12


@require_POST
def send(request: HttpRequest, pk: int) -> HttpResponse:
    study, form = study_or_404(request, pk), FileForm(request.POST, request.FILES)
    require(request, study, "keep_diaries")
    if not form.is_valid():
        messages.error(request, problems_of(form))
        return redirect("uploads", pk)
    file, kind = form.cleaned_data["file"], form.cleaned_data["kind"]
    return redirect("sheet", service.add(study, user_of(request), kind, file.name, file.read()).pk)


@form_view
def sheet(request: HttpRequest, pk: int) -> HttpResponse:
    diaries = Sheet.objects.exclude(kind=Sheet.Kind.LABELS).select_related("study")
    shown = found_or_404(request, diaries, "study", pk, "keep_diaries")
    require(request, shown.study, "see_results")
    if "discard" in request.POST:
        service.discard(shown)
        return redirect("uploads", shown.study_id)
    if shown.state != Sheet.State.WAITING:
        reason = ReasonForm(posted(request) if "reason" in request.POST else None)
        if reason.is_valid():
            service.retract(shown, user_of(request), reason.cleaned_data["reason"])
            return redirect("sheet", pk)
        return show(request, "uploads/sheet", study=shown.study, sheet=shown, reason=reason)

    with service.opened(shown) as path:
        preview = DiaryPreview(shown, path, request.GET.dict())
    if request.method == "POST" and not preview.problem:
        with reporting(request, "Imported."):
            service.import_rows(shown, preview.rows, preview.data, preview.notes)
        return redirect("sheet", pk)
    same = shown.study.sheets.filter(checksum=shown.checksum, state=Sheet.State.IMPORTED)
    return show(
        request,
        "uploads/preview",
        study=shown.study,
        sheet=shown,
        form=preview,
        earlier=same.first(),
        **({} if preview.problem else _summary(preview)),
        as_typed=preview.table.rows.head(5).to_dict("split") if preview.table else None,
    )


def _summary(preview: DiaryPreview) -> dict[str, object]:
    rows = preview.rows.drop_duplicates()
    time = "start" if "start" in rows else "time"
    lines = [
        [
            f"{cell.astimezone(row['participant'].home.zone):%a %d %b %Y, %H:%M}"
            if name in ("start", "end", "time")
            else f"{cell:g}"
            if isinstance(cell, float)
            else cell or ""
            for name, cell in row.items()
        ]
        for row in queries.records(rows.head(_SHOWN_ROWS))
    ]
    by_person = rows.groupby(rows.participant.map(str))
    people = [
        (code, len(own), *(t.astimezone(own.participant.iloc[0].home.zone).date() for t in ends))
        for code, own in by_person
        for ends in [(own[time].min(), own[time].max())]
    ]
    columns = [preview.fields[name].label for name in rows]
    return {"count": len(rows), "columns": columns, "lines": lines, "people": people}
