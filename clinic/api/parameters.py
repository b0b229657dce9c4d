"""What a request may say. A mistyped filter is refused, or it would give everybody's rows."""

from typing import Any

from django.core import signing
from django.db.models import Model, QuerySet
from rest_framework import serializers

from clinic.models import Participant
from clinic.services import revisions
from localisation.home import find_name

PAGE_SIZE, MAX_PAGE_SIZE = 1000, 10_000


class Parameters(serializers.Serializer[Any]):
    """Its context holds the `study`, and the `request`."""

    def to_internal_value(self, data: Any) -> Any:
        values = super().to_internal_value(data)
        for name in data:
            if name not in self.fields:
                known = ", ".join(self.fields) or "none"
                raise serializers.ValidationError({name: f"Unknown. This address takes {known}."})
            if hasattr(data, "getlist") and len(data.getlist(name)) > 1:
                raise serializers.ValidationError({name: "Give it only once."})
            if data[name] == "":  # as from a shell variable that was never set
                raise serializers.ValidationError({name: "Give it a value, or leave it out."})
        return values

    def named[M: Model](self, rows: QuerySet[M], field: str, name: str) -> M:
        """Find a row whatever the letter case, as the study's files do."""
        if found := find_name(name, rows.values_list(field, flat=True)):
            return rows.get(**{field: found})
        raise serializers.ValidationError(f"The study has no {name}.")

    def validate_participant(self, code: str) -> Participant:
        return self.named(self.context["study"].participants.all(), "code", code)

    def past_revision(self, revision: int) -> int:
        if revision > (latest := revisions.latest(self.context["study"])):
            raise serializers.ValidationError(
                f"The study is only at revision {latest}. If it was restored, start again from 0."
            )
        return revision


class Paging(Parameters):
    page_size = serializers.IntegerField(
        min_value=1, max_value=MAX_PAGE_SIZE, default=PAGE_SIZE, help_text="The rows in a page."
    )
    cursor = serializers.CharField(required=False, help_text="A place, as given in next.")

    def validate_cursor(self, cursor: str) -> Any:
        try:
            return self._signer.unsign_object(cursor)
        except signing.BadSignature:
            raise serializers.ValidationError("Use a page's next address as it came.") from None

    def cursor_after(self, key: Any) -> str:
        return self._signer.sign_object(key)

    @property
    def _signer(self) -> signing.Signer:
        return signing.Signer(salt=self.context["request"].path)


class OfPeople(Paging):
    participant = serializers.CharField(required=False, help_text="Only the one with this code.")


class OfDates(OfPeople):
    date_from = serializers.DateField(required=False, help_text="The first day, like 2025-06-02.")
    date_to = serializers.DateField(required=False, help_text="The last day, which is included.")

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        first, last = values.get("date_from"), values.get("date_to")
        if first and last and last < first:
            raise serializers.ValidationError({"date_to": "That is before date_from."})
        return values


class OfDays(OfDates):
    changed_since = serializers.IntegerField(
        min_value=0, required=False, help_text="Only days whose rows changed after this revision."
    )
    validate_changed_since = Parameters.past_revision


class OfChanges(OfDates):
    since = serializers.IntegerField(
        min_value=0, default=0, help_text="The revision at which you last looked."
    )
    validate_since = Parameters.past_revision
