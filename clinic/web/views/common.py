"""What the views share: finding the subject of a request, and answering with a page."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from clinic import access
from clinic.models import Participant, Study, User


def participant_or_404(request: HttpRequest, pk: int) -> Participant:
    people = access.participants_of(request.user).select_related("study", "home")
    return get_object_or_404(people, pk=pk)


def study_or_404(request: HttpRequest, pk: int) -> Study:
    return get_object_or_404(access.studies_of(request.user), pk=pk)


def user_of(request: HttpRequest) -> User:
    assert isinstance(request.user, User)  # the middleware lets no stranger this far
    return request.user


def paged(request: HttpRequest, rows: Any, size: int = 100) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def show(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    """Render a page that no cache may keep. With a `person`, times are those of their home."""
    person = context.get("person")
    with timezone.override(person.home.zone if person else None):
        response = render(request, f"clinic/{template}.html", context)
    add_never_cache_headers(response)
    return response
