"""Making, finding and revoking API tokens, and counting their requests."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.db.models import Case, F, Q, When
from django.utils import timezone

from clinic import access
from clinic.models import Membership, Token
from clinic.storage import checksum_of
from localisation.errors import InputError

MAX_LIVE = 200  # for one member, who may look after a gateway in each home
_PREFIX = "hg_"  # so that a scanner can find one that has leaked


def make(member: Membership, name: str, scope: str, lasts: timedelta) -> str:
    """Return the secret of a new token. It cannot be shown again."""
    if scope not in access.token_scopes(member):
        raise InputError("Your roles do not allow that kind of token.")
    if member.tokens.live().count() >= MAX_LIVE:
        raise InputError(f"You have {MAX_LIVE} tokens in this study. Revoke one first.")
    secret = _PREFIX + secrets.token_urlsafe(32)
    member.tokens.create(
        name=name,
        scope=scope,
        token_hash=checksum_of(secret.encode()),
        expires_at=timezone.now() + lasts,
    )
    return secret


def find(secret: str) -> Token | None:
    """Return a token even if it no longer works, so that its holder can be told why."""
    found = Token.objects.filter(token_hash=checksum_of(secret.encode()))
    return found.select_related("member__user", "member__study").first()


def revoke(token: Token) -> None:
    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])


def spend(token: Token, requests: int) -> bool:
    """Count requests, unless this minute's are used up. One statement, so processes cannot race."""
    now = timezone.now()
    this_minute = Q(used_at__gte=now.replace(second=0, microsecond=0))
    has_some_left = ~this_minute | Q(spent__lt=settings.API_REQUESTS_A_MINUTE)
    return bool(
        Token.objects.filter(has_some_left, pk=token.pk).update(
            spent=Case(When(this_minute, then=F("spent") + requests), default=requests),
            used_at=Case(When(used_at__gt=now, then="used_at"), default=now),  # never backwards
        )
    )
