"""API tokens. Only their hashes are kept."""

from typing import Self

from django.db import models
from django.utils import timezone

from clinic.models.audited import Audited, AuditedQuerySet, Trail
from clinic.models.studies import Membership


class TokenQuerySet(AuditedQuerySet["Token"]):
    def live(self) -> Self:
        return self.filter(revoked_at=None, expires_at__gt=timezone.now())


class Token(Audited):
    """Lets a script do a part of what one member may do in one study, while they are a member."""

    TRAIL = Trail("member__study", name="name", omit=("token_hash", "used_at", "spent"))

    class Scope(models.TextChoices):
        READ = "read", "Read only"
        UPLOAD = "upload", "Upload only"

    member = models.ForeignKey(Membership, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    scope = models.CharField(max_length=6, choices=Scope)
    token_hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    revoked_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)
    spent = models.PositiveIntegerField(default=0, help_text="Requests in the minute of its use.")

    objects = TokenQuerySet.as_manager()  # type: ignore[misc]

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()
