"""The audit trail. The database itself refuses to change or delete an entry."""

import json

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone


def _outliving(model: str) -> models.ForeignKey:
    """An entry outlives what it names, so the row that this points to may be gone."""
    return models.ForeignKey(
        model, models.DO_NOTHING, null=True, db_constraint=False, related_name="+"
    )


class AuditEntry(models.Model):
    class Action(models.TextChoices):
        CREATED = "created"
        CHANGED = "changed"
        DELETED = "deleted"
        VIEWED = "viewed"
        EXPORTED = "exported"
        ERASED = "erased"
        SIGNED_IN = "signed in"
        SIGNED_OUT = "signed out"
        REFUSED = "refused"

    time = models.DateTimeField(default=timezone.now)
    user = _outliving("clinic.User")
    username = models.CharField(max_length=200, help_text="As it was then.")
    study = _outliving("clinic.Study")
    participant = _outliving("clinic.Participant")
    participant_code = models.CharField(max_length=100, blank=True, help_text="As it was then.")
    action = models.CharField(max_length=20, choices=Action)
    kind = models.CharField(max_length=40, blank=True, help_text="The model of the row.")
    row = models.BigIntegerField(null=True, help_text="The id of the row.")
    subject = models.TextField(blank=True, help_text="What it was done to, in words.")
    old = models.JSONField(null=True, encoder=DjangoJSONEncoder, help_text="By field.")
    new = models.JSONField(null=True, encoder=DjangoJSONEncoder, help_text="By field.")
    reason = models.TextField(blank=True)
    through = models.TextField(blank=True, help_text="The name of the page, or the command.")
    address = models.CharField(max_length=100, blank=True, help_text="Of the browser or script.")
    erasure = models.BigIntegerField(null=True, help_text="The entry that emptied this one.")

    class Meta:
        verbose_name_plural = "audit entries"
        indexes = [models.Index(fields=["study", "id"])]

    def __str__(self) -> str:
        return f"{self.username} {self.action} {self.subject}"

    def differences(self) -> list[tuple[str, str | None, str | None]]:
        """Return each field with its old and new value in words, or None where it had no row."""
        old, new = ({k: _words(v) for k, v in (one or {}).items()} for one in (self.old, self.new))
        return [(name.replace("_", " "), old.get(name), new.get(name)) for name in old | new]


def _words(value: object) -> str:
    if value in (None, ""):
        return "empty"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
