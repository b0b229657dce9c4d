"""The OpenAPI schema, from what each view declares."""

from functools import cache
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, inline_serializer
from rest_framework import serializers

from clinic.api.errors import ErrorSerializer

_REFUSALS = {
    400: "Something in the request is wrong, and detail says what.",
    401: "The token is missing, unknown, revoked or expired.",
    403: "The token's scope, or its member's roles or blinding, do not allow this.",
    404: "This token can see no such thing.",
    409: "It is not in a state that allows this, and detail says why.",
    429: "Too many requests. Retry-After gives the seconds to wait.",
}
_OF_UPLOADS = {
    411: "There is no Content-Length.",
    413: "The request is over 10 MiB.",
    415: "The body is neither JSON nor a multipart form.",
}


class Bearer(OpenApiAuthenticationExtension):
    target_class = "clinic.api.guards.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class Schema(AutoSchema):
    view: Any

    def get_operation_id(self) -> str:
        return f"{self.method.lower()}{type(self.view).__name__}"

    def get_summary(self) -> str:
        return super().get_description().partition("\n")[0]

    def get_description(self) -> str:  # type: ignore[override]
        return super().get_description().partition("\n")[2].strip()

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.rpartition(".")[2]]

    def get_override_parameters(self) -> list[Any]:
        parameters = self.view.parameters_of(self.method)()
        return [parameters] if parameters.fields else []

    def get_response_serializers(self) -> Any:
        refusals = _REFUSALS if self.method == "GET" else _REFUSALS | _OF_UPLOADS
        return self._success() | {
            status: OpenApiResponse(ErrorSerializer, why) for status, why in refusals.items()
        }

    def _success(self) -> dict[Any, Any]:
        if not (row := getattr(self.view, "serializer", None)):
            return {(200, "application/zip"): OpenApiTypes.BINARY}
        if self.method == "GET" and hasattr(self.view, "rows"):
            return {200: _page_of(self.view.__class__)}
        return {201 if self.method == "POST" else 200: row}

    def _is_list_view(self, serializer: Any = None) -> bool:
        return False  # a page is one object


@cache
def _page_of(view: Any) -> serializers.Serializer[Any]:
    following = serializers.URLField(allow_null=True, help_text="The next page, if there is one.")
    fields = {"next": following, "results": view.serializer(many=True), **view.beside_results}
    return inline_serializer(f"PageOf{view.__name__}", fields)
