"""What load balancers and Prometheus ask. Neither signs in."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from clinic import database
lazy from clinic.metrics import Metrics  # which loads Celery


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    return HttpResponse(status=200 if database.answers() else 503)


@login_not_required
@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    offered = request.headers.get("Authorization", "")
    if not constant_time_compare(offered, f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    if not database.answers():
        return HttpResponse(status=503)
    return HttpResponse(generate_latest(Metrics()), CONTENT_TYPE_PLAIN_0_0_4)
