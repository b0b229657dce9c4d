"""A home and its set-ups."""

import re
from dataclasses import asdict
from datetime import date, timedelta
from functools import cache
from itertools import groupby
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.utils import timezone

from clinic.models import Home, Setup
from clinic.web.dates import DateField
from clinic.web.forms.fields import NameField, NamesField, split_names, unused
from localisation import home as science
from localisation.errors import InputError

_PLANNED_DAYS = 31
_LAYOUT = ("rooms", "hubs", "gateways", "doors")


@cache
def _zones() -> list[tuple[str, str]]:
    places = sorted(zone for zone in available_timezones() if "/" in zone and "Etc/" not in zone)
    return [("", "Choose one"), *((zone, zone.replace("_", " ")) for zone in [*places, "UTC"])]


class PairsField(forms.CharField):
    """Lines like "hall: kitchen, living"."""

    def __init__(self, label: str, help_text: str) -> None:
        widget = forms.Textarea({"rows": 3})
        super().__init__(label=label, help_text=help_text, widget=widget, required=False)

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        named = [*pair for pair in value]
        pairs = sorted(sorted(pair, key=lambda room: -named.count(room)) for pair in value)
        lines = groupby(pairs, lambda pair: pair[0])
        return "\n".join(f"{room}: {', '.join(b for _, b in own)}" for room, own in lines)

    def clean(self, value: Any) -> list[tuple[str, str]]:
        pairs = []
        for line in filter(str.strip, super().clean(value).splitlines()):
            room, *others = re.split(r":|\s-\s", line, maxsplit=1)
            if not split_names("".join(others)):
                raise forms.ValidationError(f"Write “{line}” like “hall: kitchen, living”.")
            pairs += [(room.strip(), other) for other in split_names(others[0])]
        return pairs


class SetupForm(forms.Form):
    """Describes a new home, corrects a set-up, or starts another from a date."""

    name = NameField("Name of the home", help_text="A code, not an address.")
    timezone = forms.ChoiceField(label="Time zone", choices=_zones)
    applies_from = DateField(label="From", help_text="Earlier days keep their results.")
    applies_at = forms.TimeField(
        label="At",
        widget=forms.TimeInput({"type": "time"}, "%H:%M"),
        help_text="When it was done. Walks before that teach the earlier set-up.",
    )
    note = NameField("What changed", max_length=200, help_text="Such as which gateway was moved.")
    rooms = NamesField(
        "Rooms", help_text="With commas between them, like kitchen, living, bedroom."
    )
    hubs = NamesField(
        "Halls and stairs",
        required=False,
        help_text="Walks are timed in these. With none, room use is reported, but no slowdown.",
    )
    gateways = NamesField("Gateways", help_text="As the recordings name them.")
    doors = PairsField(
        "Doors",
        "A line for each hall or room, like “hall: kitchen, living, bedroom”. "
        "Leave it empty, and any room may follow any other.",
    )
    pairs = PairsField(
        "Walks to report", "Like “kitchen: living, bedroom”. Leave it empty to report all."
    )

    def __init__(self, data: Any, setup: Setup, like: Setup | None = None) -> None:
        """`setup` may be unsaved, and so may its home. A new one starts out `like` another."""
        self.setup, self.home, shown = setup, setup.home, like or setup
        initial = {name: getattr(shown, name) for name in (*_LAYOUT, "pairs")}
        initial |= {"rooms": [room for room in shown.rooms or [] if room not in shown.hubs]}
        initial |= {"name": self.home.name, "timezone": self.home.timezone, "note": setup.note}
        initial["applies_at"] = setup.applies_at if setup.pk else None
        super().__init__(data, initial=initial | {"applies_from": setup.applies_from})
        for name in (
            ("name", "timezone") if setup.is_a_change else ("applies_from", "applies_at", "note")
        ):
            del self.fields[name]
        if "timezone" in self.fields and self.home.timezone not in dict(_zones()):
            self.fields["timezone"] = forms.CharField(label="Time zone")  # as a folder spelt it
        self.is_fixed = bool(setup.pk and setup.localiser())
        locked = ["applies_from", "applies_at"] * self.is_fixed + ["timezone"] * _has_times(
            self.home
        )
        for name in self.fields.keys() & locked:
            self.fields[name].disabled = True
        self.kept = {name: getattr(setup, name) for name in _LAYOUT if self.is_fixed}
        for name in self.kept:
            del self.fields[name]

    def clean_name(self) -> str:
        others = self.home.study.homes.exclude(pk=self.home.pk or 0)
        return unused(self.cleaned_data["name"], others.values_list("name", flat=True))

    def clean_applies_from(self) -> date:
        day = self.cleaned_data["applies_from"]
        others = self.home.setups.exclude(pk=self.setup.pk or 0)
        if day == self.setup.applies_from and self.setup.pk:
            return day
        if later := others.filter(applies_from__gte=day).last():
            raise forms.ValidationError(
                f"There is a set-up from {later.applies_from}. Correct that, or give a later date."
            )
        if day > timezone.localdate(timezone=self.home.zone) + timedelta(_PLANNED_DAYS):
            raise forms.ValidationError(f"That is more than {_PLANNED_DAYS} days ahead.")
        return day

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data | self.kept
        if self.errors:
            return values
        hubs, zone = values["hubs"], values.get("timezone", self.home.timezone)
        rooms = [*(h for h in hubs if not science.find_name(h, values["rooms"])), *values["rooms"]]
        try:
            described = science.Home.describe(
                zone, rooms, hubs, values["gateways"], values["doors"], values["pairs"]
            )
        except InputError as error:
            raise forms.ValidationError(f"The list of {error}.") from None
        return values | asdict(described)


def _has_times(home: Home) -> bool:
    """Stored times were read in the home's zone, so it can no longer change."""
    if not home.pk:
        return False
    timed = ("segments", "states", "doses", "excluded", "assignments")
    return home.walks.exists() or any(
        home.participants.filter(**{f"{name}__isnull": False}).exists() for name in timed
    )
