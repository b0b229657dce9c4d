"""Participants, and the wearables that they are given."""

from datetime import datetime
from typing import Any

from django import forms
from django.db.models import Q
from django.utils import timezone

from clinic.models import Assignment, Home, Participant
from clinic.services import audit
from clinic.web.dates import DateField
from clinic.web.forms.fields import ClockTimesField, NameField, TimeField, as_shown, unused
from localisation.home import find_name, fold
from medstate.study_folder import HIGHEST


def _number(name: str, label: str) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, max_value=HIGHEST[name], required=False)


class ParticipantForm(forms.ModelForm):
    code = NameField("Code", help_text="Never a name.")
    enrolled = DateField(label="First day of data")
    ended = DateField(label="Last day of data", required=False, help_text="Empty while it goes on.")
    usual_doses = ClockTimesField("Usual times of levodopa", "Like 08:00 12:30.")
    site = NameField("Site", required=False)
    sex = NameField("Sex", max_length=20, required=False)
    age = _number("age", "Age")
    years_since_diagnosis = _number("years_since_diagnosis", "Years since diagnosis")
    updrs3_on = _number("updrs3_on", "UPDRS III, ON")
    updrs3_off = _number("updrs3_off", "UPDRS III, OFF")

    class Meta:
        model = Participant
        fields = (
            *("code", "group", "enrolled", "ended", "usual_doses", "partner", "site", "sex"),
            *("age", "years_since_diagnosis", "updrs3_on", "updrs3_off"),
        )

    def __init__(self, data: Any, person: Participant, *, blinded: bool) -> None:
        super().__init__(data, instance=person)
        for name in ("usual_doses", "updrs3_on", "updrs3_off") if blinded else ():
            del self.fields[name]
        self.others = person.study.participants.exclude(pk=person.pk or 0)
        housemates = self.others.filter(Q(home=person.home) | Q(pk=person.partner_id))
        self.fields["partner"] = forms.ModelChoiceField(
            housemates, required=False, empty_label="None"
        )
        self.fields["enrolled"].required = bool(person.enrolled)

    def clean_code(self) -> str:
        if find_name(self.cleaned_data["code"], audit.erased_codes(self.instance.study)):
            raise forms.ValidationError("That was the code of someone who has been erased.")
        return unused(self.cleaned_data["code"], self.others.values_list("code", flat=True))

    def clean(self) -> dict[str, Any]:
        first, last = self.cleaned_data.get("enrolled"), self.cleaned_data.get("ended")
        if first and not 2000 <= first.year <= 2099:
            self.add_error("enrolled", "The year must be from 2000 to 2099.")
        elif first and last and last < first:
            self.add_error("ended", "That is before the first day.")
        return self.cleaned_data


class AssignmentForm(forms.ModelForm):
    wearable = NameField("Wearable", help_text="As the recordings name it.")
    start = TimeField("From", help_text="When it went on their wrist.")
    end = TimeField("Until", required=False, help_text="Empty while it is still worn.")

    class Meta:
        model = Assignment
        fields = ("participant", "wearable", "wrist", "start", "end")

    def __init__(self, data: Any, home: Home, assignment: Assignment) -> None:
        super().__init__(data, instance=assignment)
        self.fields["participant"] = forms.ModelChoiceField(home.participants.order_by("code"))
        self.others = Assignment.objects.filter(participant__study=home.study_id)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        for name, stored in self.initial.items():
            if isinstance(stored, datetime) and self[name].data == as_shown(stored):
                values[name] = stored
        if self.errors:
            return values
        start, end = Assignment(**values).period
        if end <= start:
            raise forms.ValidationError({"end": "The end must be after the start."})
        for other in self.others.exclude(pk=self.instance.pk or 0).filter(start__lt=end):
            same_wrist = (other.participant_id, other.wrist) == (
                values["participant"].pk,
                values["wrist"],
            )
            same_band = fold(other.wearable) == fold(values["wearable"])
            if other.period[1] > start and (same_wrist or same_band):
                raise forms.ValidationError(
                    f"{other.wearable} is on {other.participant}'s {other.wrist} wrist from "
                    f"{timezone.localtime(other.start):%d %b %Y, %H:%M}. End that period first."
                )
        return values
