"""Refuses a request that is too large before any of it is read."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

MAX_REQUEST_BYTES = 10 * 2**20  # recordings come in chunks smaller than this

type View = Callable[[HttpRequest], HttpResponse]


def length_of(request: HttpRequest) -> int | None:
    """Return None if it is not stated, and Django would take the body to be empty."""
    length = request.headers.get("Content-Length", "")
    return int(length[:20]) if length.isdecimal() else None


def limit_size(respond: View) -> View:
    def limited(request: HttpRequest) -> HttpResponse:
        if (length_of(request) or 0) > MAX_REQUEST_BYTES:
            words = f"That is larger than the limit of {MAX_REQUEST_BYTES // 2**20} MiB."
            if request.path.startswith("/api/"):
                detail = f"{words} Announce the file, and send it in chunks."
                return JsonResponse({"detail": detail, "code": "too_large"}, status=413)
            words += " Nothing was stored. Go back, and send it in parts."
            return HttpResponse(words, "text/plain", 413)
        return respond(request)

    return limited
