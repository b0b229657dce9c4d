"""Fields that several forms share. Times are read in the zone that is active."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import pandas as pd
from django import forms
from django.utils import timezone

from localisation.errors import InputError
from localisation.home import MAX_NAME_LENGTH, find_name
from localisation.readers.tables import Table


class TimeField(forms.DateTimeField):
    input_formats: list[str] = []  # only ISO 8601, which is what a browser sends

    def __init__(self, label: str, *, seconds: bool = False, **options: Any) -> None:
        attributes = {"type": "datetime-local"} | ({"step": "any"} if seconds else {})
        widget = forms.DateTimeInput(attributes, "%Y-%m-%dT%H:%M" + ":%S" * seconds)
        super().__init__(label=label, widget=widget, **options)

    def validate(self, value: datetime | None) -> None:
        super().validate(value)
        if value and not 2000 <= value.year <= 2099:
            raise forms.ValidationError("The year must be from 2000 to 2099.")


class NameField(forms.CharField):
    def __init__(self, label: str, max_length: int = MAX_NAME_LENGTH, **options: Any) -> None:
        super().__init__(label=label, max_length=max_length, **options)

    def validate(self, value: str) -> None:
        super().validate(value)
        if not value.isprintable():
            raise forms.ValidationError("That has a character which cannot be shown.")


class NamesField(forms.CharField):
    """Names with commas or new lines between them."""

    def __init__(self, label: str, **options: Any) -> None:
        options.setdefault("widget", forms.Textarea({"rows": 2}))
        super().__init__(label=label, **options)

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list | tuple) else value

    def clean(self, value: Any) -> list[str]:
        if not (names := split_names(super().clean(value))) and self.required:
            raise forms.ValidationError(self.error_messages["required"])
        return [NameField("").clean(name) for name in names]


class ClockTimesField(forms.CharField):
    def __init__(self, label: str, help_text: str) -> None:
        super().__init__(label=label, help_text=help_text, max_length=200, required=False)

    def clean(self, value: Any) -> str:
        table = Table(pd.DataFrame({"times": [super().clean(value)]}))
        try:
            return str(table.clock_times("times").iloc[0])
        except InputError:
            raise forms.ValidationError(
                "Give up to 24 times on the 24-hour clock, like 08:00 12:30."
            ) from None


def split_names(text: str) -> list[str]:
    return [name for part in re.split(r"[,;\r\n]", text) if (name := " ".join(part.split()))]


def unused(name: str, taken: Iterable[str]) -> str:
    if other := find_name(name, taken):
        raise forms.ValidationError(f"{other} is there already.")
    return name


def as_shown(moment: datetime) -> str:
    return f"{timezone.localtime(moment):%Y-%m-%dT%H:%M}"
