"""Withdrawal and erasure."""

from typing import Any

from django import forms

from clinic.models import Participant
from clinic.web.dates import DateField, today_of


class WithdrawalForm(forms.Form):
    withdrawn = DateField(label="First day without consent", required=False)

    def __init__(self, data: Any, person: Participant) -> None:
        super().__init__(data, initial={"withdrawn": person.withdrawn or today_of(person)})
        field = self.fields["withdrawn"]
        field.required = not person.withdrawn
        field.help_text = "Empty takes the withdrawal back." if person.withdrawn else ""


class ErasureForm(forms.Form):
    code = forms.CharField(label="Type their code", max_length=100)

    def __init__(self, data: Any, person: Participant) -> None:
        super().__init__(data)
        self.person = person

    def clean_code(self) -> None:
        if self.cleaned_data["code"] != self.person.code:
            raise forms.ValidationError(f"This page is of {self.person}.")
