"""The schema, which holds no study's data, and a page that shows it."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator

from clinic.web.views.common import show


@login_not_required
@require_safe
@never_cache
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(_described())


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return show(request, "api/docs")


@cache
def _described() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)
