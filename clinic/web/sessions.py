"""What is asked of a signed-in browser at each request: a one-time code, and signs of life."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.contrib.sessions.models import Session
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from clinic.database import write_without_waiting
from clinic.models import User
from clinic.services import codes

LONGEST = timedelta(hours=12)  # after which even a busy session is no longer renewed
_SLACK = timedelta(seconds=30)  # so that most requests write nothing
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
    """Put off the session's end. A page's polling is not activity."""
    now = timezone.now()
    polling = request.method == "GET" and "HX-Request" in request.headers
    if polling or now - (user.last_login or now) > LONGEST:
        return
    ends = now + timedelta(seconds=settings.SESSION_COOKIE_AGE)
    due = Session.objects.filter(pk=request.session.session_key, expire_date__lt=ends - _SLACK)
    if due.exists():
        write_without_waiting(lambda: due.update(expire_date=ends))
