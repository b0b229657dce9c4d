"""Importing a file of labels, with a preview."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from clinic import access
from clinic.admin.base import ReviewAdmin, named
from clinic.admin.forms import LabelsFileForm
from clinic.models import LabelSet, Sheet
from clinic.services import sheets
from clinic.services.label_faults import faults_of
from clinic.web.forms.sheets import LabelsPreview
from clinic.web.views.common import posted, user_of
from localisation.errors import InputError
from localisation.intervals import intervals_of

_SHOWN_ROWS = 12


def send(admin: ReviewAdmin, request: HttpRequest) -> HttpResponse:
    studies = access.studies_where(request.user, "annotate").order_by("name")
    form = LabelsFileForm(studies, posted(request), request.FILES or None)
    if form.is_valid():
        file, study = form.cleaned_data["file"], form.cleaned_data["study"]
        sheet = sheets.add(study, user_of(request), Sheet.Kind.LABELS, file.name, file.read())
        return redirect("admin:clinic_labelset_preview", sheet.pk)
    return admin.show(request, "send", None, title="Import labels", form=form)


def preview(admin: ReviewAdmin, request: HttpRequest, pk: int) -> HttpResponse:
    theirs = Sheet.objects.filter(study__in=access.studies_where(request.user, "annotate"))
    sheet = get_object_or_404(theirs, pk=pk, kind=Sheet.Kind.LABELS, state=Sheet.State.WAITING)
    if "discard" in request.POST:
        sheets.discard(sheet)
        return redirect("admin:clinic_labelset_changelist")
    with sheets.opened(sheet) as path:
        form = LabelsPreview(sheet, path, request.GET.dict())
    page = {"title": f"Import {sheet} into {named(sheet.study)}", "form": form, "sheet": sheet}
    if form.problem:
        return admin.show(request, "preview", None, **page)
    subject, rows = form.subject, intervals_of(form.rows)
    assert subject
    if request.method == "POST":
        zero_ms = round(1000 * form.zero.timestamp()) if form.zero else None
        try:
            made = sheets.import_labels(
                sheet, subject, form.name, rows, zero_ms, form.data, user_of(request)
            )
        except InputError as error:
            messages.error(request, f"Nothing was imported: {error}.")
        else:
            messages.success(request, "Imported. They are learnt from once they are approved.")
            return redirect("admin:clinic_labelset_change", made.pk)
    unsaved = LabelSet(home=subject.home, **{subject._meta.model_name or "": subject})
    faults = faults_of(unsaved, rows)
    shown = {"count": len(rows), "rows": rows[:_SHOWN_ROWS], "faults": faults}
    return admin.show(request, "preview", subject.home, **page, **shown)
