"""A new API token."""

from typing import Any

from django import forms

from clinic import access
from clinic.models import Membership, Token
from clinic.web.forms.fields import NameField

MAX_DAYS = 365


class TokenForm(forms.Form):
    name = NameField("Name", help_text="What will use it, like the gateway in house 3.")
    scope = forms.ChoiceField(label="It can")
    days = forms.IntegerField(
        label="Days until it expires", min_value=1, max_value=MAX_DAYS, initial=30
    )

    def __init__(self, data: Any, member: Membership) -> None:
        super().__init__(data)
        self.fields["scope"].choices = [  # type: ignore[attr-defined]
            (scope, Token.Scope(scope).label) for scope in access.token_scopes(member)
        ]
