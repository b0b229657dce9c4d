"""Searching the audit trail. Dates are UTC's."""

import json
from datetime import UTC, datetime, time, timedelta

from django import forms
from django.db.models import Q, QuerySet

from clinic.models import AuditEntry
from clinic.web.dates import RangeForm

_TEXTS = ("participant_code", "username", "kind", "subject", "old", "new", "reason")


class SearchForm(RangeForm):
    q = forms.CharField(label="Words", max_length=100, required=False, widget=forms.SearchInput)
    who = forms.CharField(label="Username", max_length=150, required=False)
    participant = forms.CharField(max_length=100, required=False)
    action = forms.ChoiceField(choices=[("", "Any"), *AuditEntry.Action.choices], required=False)
    before = forms.IntegerField(
        min_value=1, max_value=2**62, required=False, widget=forms.HiddenInput
    )
    field_order = ["q", "who", "participant", "action"]

    def chosen(self, entries: QuerySet[AuditEntry]) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return entries.none()
        asked = self.cleaned_data
        first, last = (
            asked[end] and datetime.combine(asked[end], time(), UTC) for end in ("first", "last")
        )
        filters = {
            "username__iexact": asked["who"],
            "action": asked["action"],
            "time__gte": first,
            "time__lt": last and last + timedelta(1),
        }
        if code := asked["participant"]:  # also from when they had another code
            known = entries.filter(participant_code__iexact=code).values("participant")
            entries = entries.filter(participant__in=known)
        for word in asked["q"].split():
            entries = entries.filter(_holding(word))
        return entries.filter(**{name: value for name, value in filters.items() if value})


def _holding(word: str) -> Q:
    """SQLite searches values as JSON, in which quotes and accented letters are escaped."""
    spelt = [(name, word) for name in _TEXTS]
    if (escaped := json.dumps(word)[1:-1]) != word:
        spelt += [("old", escaped), ("new", escaped)]
    return Q.create([(f"{name}__icontains", text) for name, text in spelt], Q.OR)
