"""The audit trail of a study, or of the accounts: searched, and exported."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_safe

from clinic.exports.trail import as_csv
from clinic.models import AuditEntry, Study
from clinic.services import audit
from clinic.web.forms.audit import SearchForm
from clinic.web.views.common import show, study_or_404, user_of

_PAGE = 50


@require_safe
def of_study(request: HttpRequest, pk: int) -> HttpResponseBase:
    return _trail(request, study_or_404(request, pk, "audit"))


@require_safe
def of_accounts(request: HttpRequest) -> HttpResponseBase:
    if not request.user.is_superuser:
        raise Http404
    return _trail(request, None)


def _trail(request: HttpRequest, study: Study | None) -> HttpResponseBase:
    form = SearchForm(request.GET, label_suffix="")
    if not study:
        form.fields["participant"].widget = form.fields["participant"].hidden_widget()
    entries = form.chosen(audit.entries_for(request.user).filter(study=study))
    if "csv" in request.GET and form.is_valid():
        return _download(request, study, entries)
    # By id and not by page, so that years of entries are never counted or skipped over.
    if before := form.cleaned_data.get("before"):
        entries = entries.filter(pk__lt=before)
    found = list(entries.order_by("-pk")[: _PAGE + 1])
    return show(
        request,
        "audit",
        study=study,
        form=form,
        entries=found[:_PAGE],
        earlier=found[_PAGE - 1].pk if len(found) > _PAGE else None,
    )


def _download(
    request: HttpRequest, study: Study | None, entries: QuerySet[AuditEntry]
) -> HttpResponseBase:
    noted = audit.note(user_of(request), study, AuditEntry.Action.EXPORTED, subject="audit trail")
    lines = as_csv(entries.filter(pk__lte=noted.pk), simulated=bool(study and study.simulated))
    response = StreamingHttpResponse(lines, content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = 'attachment; filename="audit-trail.csv"'
    add_never_cache_headers(response)
    return response
