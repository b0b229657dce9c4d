"""Who is making the present change, and why, so that no service has to pass that along."""

import getpass
import sys
from collections.abc import Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from django.http import HttpRequest, HttpResponse

_REASON_FIELDS = ("why", "reason", "note")  # what the forms call it
_LONGEST_REASON = 2000

_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


def remember_request(
    respond: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    def remembering(request: HttpRequest) -> HttpResponse:
        with _request.set(request):
            return respond(request)

    return remembering


def actor(user: Any = None) -> dict[str, Any]:
    """Return an audit entry's who and through what. A request's user is known only once it runs."""
    if request := _request.get():
        user = user or request.user
        name, through = user.get_username(), getattr(request.resolver_match, "view_name", "")
    else:
        name = user.get_username() if user else _server_account()
        program = Path(sys.argv[0]).name.replace("__main__.py", "homegait")
        through = " ".join([program, *sys.argv[1:2]])
    address = request.META.get("REMOTE_ADDR", "") if request else ""
    return {"user_id": user and user.pk, "username": name, "through": through, "address": address}


def reason() -> str:
    """Return the reason that was typed with the present request."""
    typed = request.POST if (request := _request.get()) else dict[str, str]()
    given = (typed.get(name, "").replace("\0", "").strip() for name in _REASON_FIELDS)
    return next(filter(None, given), "")[:_LONGEST_REASON]


def is_by_request() -> bool:
    return _request.get() is not None


def _server_account() -> str:
    try:
        return f"{getpass.getuser()} (server)"
    except OSError:  # a container's user may have no name
        return "(server)"
