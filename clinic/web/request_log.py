"""A line for each request. It gives the route, as a URL may hold a date, a search or a token."""

import logging
import time

from django.http import HttpRequest, HttpResponse

from clinic.web.limits import View

_POLLED = ("health/", "metrics")

logger = logging.getLogger(__name__)


def log_requests(respond: View) -> View:
    def logged(request: HttpRequest) -> HttpResponse:
        began = time.perf_counter()
        response = respond(request)
        match, status = request.resolver_match, response.status_code
        if not (match and match.route in _POLLED and status == 200):
            logger.log(
                logging.ERROR if status >= 500 else logging.INFO,
                "%s %s %s %d in %d ms",
                request.META.get("REMOTE_ADDR"),
                request.method,
                f"/{match.route}" if match else "(no route)",
                status,
                1000 * (time.perf_counter() - began),
            )
        return response

    return logged
