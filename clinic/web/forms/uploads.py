"""What is said of a recording: as it is sent, and when it is moved or retracted."""

from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.utils import timezone

from clinic.models import Home, Study, Upload
from clinic.web.forms.fields import NameField, TimeField

_ASSIGNED, _NOBODY = "assigned", "nobody"


class ReadingForm(forms.Form):
    whose = forms.ChoiceField(label="Whose recordings")
    wearable = NameField("Wearable", required=False, help_text="Only if the files do not name it.")
    start = forms.CharField(
        label="Start",
        required=False,
        widget=TimeField("", seconds=True).widget,
        help_text="Only if their times are seconds from it. In the home's time.",
    )

    def __init__(self, study: Study, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.homes = {f"home-{home.pk}": home for home in study.homes.order_by("name")}
        people = study.participants.order_by("code").only("code", "home", "study")
        self.people = {str(person.pk): person for person in people}
        self.zones = {home.timezone for home in self.homes.values()}
        anyone = [(_ASSIGNED, "By wearable")] * (len(self.zones) == 1)
        self.fields["whose"].choices = [  # type: ignore[attr-defined]
            *(anyone or [("", "Choose")]),
            ("By wearable, in one home", [(k, home.name) for k, home in self.homes.items()]),
            ("One participant's", [(k, person.code) for k, person in self.people.items()]),
        ]

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if self.errors:
            return values
        person = self.people.get(values["whose"])
        home: Home | None = person.home if person else self.homes.get(values["whose"])
        zone = home.timezone if home else min(self.zones)
        try:
            with timezone.override(ZoneInfo(zone)):
                start = TimeField("", required=False).clean(values["start"])
        except forms.ValidationError as error:
            raise forms.ValidationError({"start": error}) from None
        self.said = {"timezone": zone, "start": start, "home": home, "participant": person}
        self.said["wearable"] = values["wearable"]
        return values

    @staticmethod
    def initial_of(upload: Upload) -> dict[str, Any]:
        whose = upload.participant_id or (upload.home_id and f"home-{upload.home_id}")
        start = upload.start and upload.start.astimezone(ZoneInfo(upload.timezone))
        return {"whose": whose, "wearable": upload.wearable, "start": start}


class FileForm(ReadingForm):
    name = forms.CharField(max_length=500)
    size = forms.IntegerField(min_value=0)
    stamp = forms.CharField(max_length=100)


class OwnersForm(forms.Form):
    def __init__(self, upload: Upload, data: Any) -> None:
        super().__init__(data)
        self.sources = sorted(upload.surveys)
        people = upload.study.participants.order_by("code").values_list("pk", "code")
        self.names = {_ASSIGNED: "whoever was assigned it", _NOBODY: "nobody"}
        self.names |= {str(pk): code for pk, code in people}
        for number, source in enumerate(self.sources):
            owner = upload.owners.get(source, {})
            self.fields[f"whose_{number}"] = forms.ChoiceField(
                label=f"{source or 'The recording'} belongs to",
                choices=self.names,
                initial=owner.get("participant", _ASSIGNED) or _NOBODY,
            )
            self.fields[f"wearable_{number}"] = NameField(
                f"{source or 'The recording'} is the wearable",
                required=False,
                initial=owner.get("wearable") or source,
            )

    def owners(self) -> tuple[dict[str, dict[str, Any]], str]:
        """Return `Upload.owners`, and the same in words."""
        owners, words = {}, []
        for number, source in enumerate(self.sources):
            whose, name = (self.cleaned_data[f"{one}_{number}"] for one in ("whose", "wearable"))
            owners[source] = {"wearable": name}
            if whose != _ASSIGNED:
                owners[source]["participant"] = None if whose == _NOBODY else int(whose)
            words.append(f"{name or source or 'it'} to {self.names[whose]}")
        return owners, f"gave {', '.join(words)}"


class ReasonForm(forms.Form):
    reason = NameField("Reason", max_length=500)
