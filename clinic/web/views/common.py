"""What the views share: finding the subject of a request, and answering with a page."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Page, Paginator
from django.db.models import Model, QuerySet
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_http_methods

from clinic import access
from clinic.models import AuditEntry, Participant, Study, User
from clinic.services import audit
from localisation.errors import InputError

form_view = require_http_methods(["GET", "HEAD", "POST"])


def participant_or_404(
    request: HttpRequest, pk: int, needs: str | None = "see_results"
) -> Participant:
    """Only a page that shows no measure, state or dose may need less than the default."""
    people = Participant.objects.filter(study__in=_studies(request, needs))
    return get_object_or_404(people.select_related("study", "home"), pk=pk)


def study_or_404(request: HttpRequest, pk: int, needs: str | None = None) -> Study:
    return get_object_or_404(_studies(request, needs), pk=pk)


def is_blinded(request: HttpRequest, study: Study) -> bool:
    return "see_results" not in access.abilities(request.user, study)


def found_or_404[M: Model](
    request: HttpRequest, rows: QuerySet[M], study: str, pk: int, posting_needs: str
) -> M:
    """Find a row by the path to its `study`. Changing it takes an ability."""
    studies = _studies(request, None if request.method in ("GET", "HEAD") else posting_needs)
    return get_object_or_404(rows.filter(**{f"{study}__in": studies}), pk=pk)


def require(request: HttpRequest, study: Study | None, ability: str) -> None:
    if ability not in access.abilities(request.user, study):
        raise Http404


def require_reason(request: HttpRequest) -> None:
    """For a change to what is stored. The browser asks first, in parts/why.html."""
    if request.method == "POST" and not request.POST.get("why", "").strip():
        raise BadRequest("A correction needs a reason.")


def problems_of(form: BaseForm) -> str:
    return " ".join(str(error) for errors in form.errors.values() for error in errors)


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


@contextmanager
def reporting(request: HttpRequest, success: str = "") -> Iterator[None]:
    """Tell the user how a change went, on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, success)


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware lets no stranger this far
    return request.user


def paged(request: HttpRequest, rows: Any, size: int = 100) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def show(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    """Render a page that no cache may keep. With a `person` or a `home`, times are the home's.

    That someone saw a `person` goes in the audit trail.
    """
    home = context["person"].home if "person" in context else context.get("home")
    study = context.get("study") or (home and home.study)
    context |= {"study": study, "may": cache(lambda: access.abilities(request.user, study))}
    with timezone.override(context.get("zone") or (home.zone if home else None)):
        response = render(request, f"clinic/{template}.html", context)
    add_never_cache_headers(response)
    if "person" in context:
        note_seen(request, context["person"])
    return response


def note_seen(request: HttpRequest, person: Participant) -> None:
    audit.note_viewing(user_of(request), person, request.get_full_path()[:500])


def note_exported(request: HttpRequest, person: Participant) -> None:
    audit.note(user_of(request), person.study, AuditEntry.Action.EXPORTED, person, request.path)


def _studies(request: HttpRequest, needs: str | None) -> QuerySet[Study]:
    return access.studies_where(request.user, needs) if needs else access.studies_of(request.user)
