"""The audit trail."""

from collections.abc import Iterator
from typing import Any

from rest_framework import serializers

from clinic.api.parameters import OfDates
from clinic.api.views.base import Keyed, ListView, in_order
from clinic.models import AuditEntry
from clinic.services import audit


class OfEntries(OfDates):
    action = serializers.ChoiceField(AuditEntry.Action.values, required=False)
    username = serializers.CharField(required=False)


class AuditEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    simulated = serializers.BooleanField(source="study.simulated")

    class Meta:
        model = AuditEntry
        fields = (
            *("id", "time", "username", "action", "participant_code", "kind", "row", "subject"),
            *("old", "new", "reason", "through", "address", "erasure", "simulated"),
        )


class AuditTrail(ListView):
    """Who changed, viewed or exported what, oldest first. Its days are those of UTC."""

    ability = "audit"
    parameters = OfEntries
    serializer = AuditEntrySerializer

    def rows(self, after: Any, wanted: int) -> Iterator[Keyed]:
        names = ("participant", "action", "username")
        said = {name: self.asked[name] for name in names if name in self.asked}
        entries = audit.entries_for(self.user).select_related("study")
        found = entries.filter(study=self.study, **said, **self.dated("time__date"))
        return in_order(found, after, wanted)
