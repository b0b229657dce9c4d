"""Which of a person's dates a page covers."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils import timezone

from clinic.models import Participant

Dates = tuple[date, date]  # first and last
EARLIEST, LATEST = date(1970, 1, 1), date(2200, 12, 31)


class DateField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    input_formats = ["%Y-%m-%d"]  # 03/04 would be ambiguous
    default_validators = [MinValueValidator(EARLIEST), MaxValueValidator(LATEST)]


class RangeForm(forms.Form):
    first = DateField(label="From", required=False)
    last = DateField(label="To", required=False)

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and last and first > last:
            raise forms.ValidationError("The first date is after the last.")
        return self.cleaned_data


def due_dates(person: Participant, recorded: Dates | None) -> Dates | None:
    """Return the dates that have data or should. Yesterday's may still be on its way."""
    overdue = min(person.last_day or date.max, today_of(person) - timedelta(2))
    if not recorded:
        first = person.enrolled or date.max
        return (first, overdue) if first <= overdue else None
    return min(person.enrolled or date.max, recorded[0]), max(overdue, recorded[1])


def today_of(person: Participant) -> date:
    return timezone.localdate(timezone=person.home.zone)


def count_days(dates: Dates | None) -> int:
    return max(0, (dates[1] - dates[0]).days + 1) if dates else 0
