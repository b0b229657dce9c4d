"""A study, and the staff in it."""

from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from clinic.models import ROLES, Study, User
from clinic.web.forms.fields import NameField, unused

ROLE_CHOICES = [(role, role.replace("_", " ").capitalize()) for role in ROLES]


class StudyForm(forms.ModelForm):
    name = NameField("Name")

    class Meta:
        model = Study
        fields = ("name", "needs_second_person", "needs_codes", "simulated")
        labels = {
            "needs_second_person": "Labels must be approved by someone other than their author",
            "needs_codes": "Members must sign in with one-time codes",
            "simulated": "Its people are simulated",
        }
        help_texts = {
            "needs_second_person": "A walk's report then waits for a reviewer.",
            "needs_codes": "Each is asked to set up an authenticator app at once, you too.",
            "simulated": "Every page and export will say so. This cannot be changed later.",
        }

    def __init__(self, data: Any, study: Study | None = None) -> None:
        super().__init__(data, instance=study)
        for name in ("name", "simulated") if study else ():
            del self.fields[name]

    def clean_name(self) -> str:
        return unused(self.cleaned_data["name"], Study.objects.values_list("name", flat=True))


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(choices=ROLE_CHOICES, widget=forms.CheckboxSelectMultiple)
    blinded = forms.BooleanField(
        required=False, help_text="They will see no measure, state or dose."
    )


class InvitationForm(RolesForm):
    email = forms.EmailField(label="Email address", max_length=254)
    field_order = ["email"]


class AccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ("username",)
