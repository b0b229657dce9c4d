"""Behind a proxy, a request's own address is the proxy's."""

from contextlib import suppress
from ipaddress import ip_address

from django.http import HttpRequest, HttpResponse

from clinic.web.limits import View


def use_forwarded_address(respond: View) -> View:
    def forwarded(request: HttpRequest) -> HttpResponse:
        # The proxy writes the last one. Any before it are the client's own claims.
        last = request.headers.get("X-Forwarded-For", "").rpartition(",")[2]
        with suppress(ValueError):  # a health check comes by no proxy
            request.META["REMOTE_ADDR"] = str(ip_address(last.strip()))
        return respond(request)

    return forwarded
