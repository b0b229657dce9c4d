"""What someone types to prove who they are."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import authenticate
from django.contrib.auth.forms import PasswordResetForm
from django.http import HttpRequest


class CodeForm(forms.Form):
    code = forms.CharField(
        max_length=20, widget=forms.TextInput({"autocomplete": "one-time-code", "autofocus": True})
    )


class PasswordForm(forms.Form):
    """A browser that was left signed in must not be enough. Wrong ones count towards lock-out."""

    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.request = request

    def clean_password(self) -> None:
        name, password = self.request.user.get_username(), self.cleaned_data["password"]
        if not authenticate(self.request, username=name, password=password):
            raise forms.ValidationError("That is not your password.")


class ResetForm(PasswordResetForm):
    def save(self, *args: Any, **options: Any) -> None:
        """The link names the site as it is set up, not as the request named it."""
        if settings.SENDS_EMAIL:
            options["extra_email_context"] = {"site": settings.SITE_URL}
            super().save(*args, **options)
