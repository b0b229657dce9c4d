"""What is asked of a signed-in browser at each request: a one-time code, and signs of life."""

import time
from datetime import timedelta
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from clinic.models import User
from clinic.services import codes

LONGEST = timedelta(hours=12)  # after which even a busy session is no longer renewed
_RENEW_EVERY_S = 30  # so that most requests write nothing
_BEFORE_A_CODE = ("login", "logout", "code")


class Gate(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        user = request.user
        if not isinstance(user, User):
            return None
        _renew(request, user)
        page = request.resolver_match and request.resolver_match.view_name
        if page not in _BEFORE_A_CODE and owes_a_code(user):
            return redirect_to_login(request.get_full_path(), "code")
        return None


def owes_a_code(user: Any) -> bool:
    return not user.is_verified() and codes.are_asked_of(user)


def _renew(request: HttpRequest, user: User) -> None:
    """A session lasts SESSION_COOKIE_AGE from its last change. A page's polling is not activity."""
    signed_in = user.last_login or timezone.now()
    polling = request.method == "GET" and "HX-Request" in request.headers
    renewed_s = request.session.get("renewed_s", signed_in.timestamp())
    is_due = time.time() - renewed_s > _RENEW_EVERY_S and timezone.now() - signed_in < LONGEST
    if is_due and not polling:
        request.session["renewed_s"] = time.time()
