"""Every refusal has one shape: words for a person, and a code for a program."""

from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.defaults import page_not_found
from rest_framework import serializers
from rest_framework.exceptions import APIException, ParseError, ValidationError
from rest_framework.response import Response
from rest_framework.settings import api_settings
from rest_framework.views import exception_handler


class ErrorSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField(help_text="What is wrong.")
    code = serializers.CharField(help_text="The kind of error, like invalid or expired_token.")


class Conflict(APIException):
    status_code, default_code = 409, "conflict"


class LengthRequired(APIException):
    status_code, default_code = 411, "length_required"
    default_detail = "Send a Content-Length header."


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    # Django would answer these two with a page, and the second as a server error.
    if isinstance(error, SuspiciousOperation):
        error = ParseError("The request has too many fields, or they are too long.")
    elif isinstance(error, RecursionError):
        error = ParseError("The JSON is nested too deeply.")
    if response := exception_handler(error, context):
        if isinstance(error, ValidationError):
            response.data = {"detail": _in_words(error.detail), "code": "invalid"}
        else:
            response.data["code"] = response.data["detail"].code
    return response


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The site's answer to an unknown address, which a script gets as JSON."""
    if not request.path.startswith("/api/"):
        return page_not_found(request, exception)
    words = "There is no such address. Each ends in a slash, and /api/v1/docs/ lists them."
    return JsonResponse({"detail": words, "code": "not_found"}, status=404)


def _in_words(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(
            f"{name}: " * (name != api_settings.NON_FIELD_ERRORS_KEY) + _in_words(errors)
            for name, errors in detail.items()
        )
    return " ".join(map(_in_words, detail)) if isinstance(detail, list) else str(detail)
