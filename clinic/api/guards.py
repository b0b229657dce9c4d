"""Whose a request is, whether it is allowed, and whether it is one too many."""

from typing import Any

from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import (
    AuthenticationFailed,
    MethodNotAllowed,
    NotFound,
    PermissionDenied,
)
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from clinic import access
from clinic.models import Token, User
from clinic.services import tokens

_WRITERS = (Token.Scope.UPLOAD,)


def token_of(request: Request) -> Token:
    assert isinstance(request.auth, Token)  # authentication lets nothing else this far
    return request.auth


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, Token]:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed(
                "Send the header 'Authorization: Bearer TOKEN'. A study's API page makes tokens.",
                "no_token",
            )
        token = tokens.find(secret.strip())
        if not token or not token.member.user.is_active:
            raise AuthenticationFailed("That is no present member's token.", "unknown_token")
        if token.revoked_at:
            raise AuthenticationFailed("That token was revoked.", "revoked_token")
        if token.has_expired:
            words = f"That token expired on {token.expires_at:%Y-%m-%d}. Make another."
            raise AuthenticationFailed(words, "expired_token")
        return token.member.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TokenPermission(BasePermission):
    """A view names the scopes of its `readers`, and any `ability`. All writing is uploading."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if request.method not in view.allowed_methods:
            raise MethodNotAllowed(str(request.method))
        token = token_of(request)
        study = token.member.study
        if view.kwargs.get("pk", study.pk) != study.pk:
            raise NotFound("This token has no such study. /api/v1/studies/ gives its own.")
        if token.scope not in (view.readers if request.method in SAFE_METHODS else _WRITERS):
            raise PermissionDenied(f"This token is {token.get_scope_display().lower()}.", "scope")
        if not access.token_may(token, view.ability):
            why = "is blinded" if token.member.blinded else "has no role that allows this"
            raise PermissionDenied(f"This token's member {why}.", "role")
        return True


class TokenThrottle(BaseThrottle):
    """Counts in the database. The framework's own throttles count in a cache, and can race."""

    def allow_request(self, request: Request, view: Any) -> bool:
        return tokens.spend(token_of(request), view.cost)

    def wait(self) -> float:
        return 60 - timezone.now().second
