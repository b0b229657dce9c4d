"""One's own account, and its one-time codes."""

from base64 import b32encode

import django_otp
import segno
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django_otp.plugins.otp_totp.models import TOTPDevice

from clinic import access
from clinic.services import codes
from clinic.web.forms.account import CodeForm, PasswordForm
from clinic.web.sessions import owes_a_code
from clinic.web.views.common import form_view, posted, show, user_of

_OFFERED = "offered_app"  # in the session, so that nobody else is ever shown the same secret
_WRONG = "That code is wrong, was used, or came too soon after a wrong one. Try the next."


@form_view
def account(request: HttpRequest) -> HttpResponse:
    user, form = user_of(request), PasswordForm(request)
    requiring = access.studies_of(user).filter(needs_codes=True).order_by("name")
    has_app = codes.has_app(user)
    if form.is_valid():
        if "recovery" in request.POST and has_app:
            return _recovery_codes(request)
        if "off" in request.POST and not requiring:
            codes.remove(user)
            messages.success(request, "One-time codes are off.")
            return redirect("account")
        request.session[_OFFERED] = codes.offer_app(user).pk
        return redirect("code")
    left = codes.recovery_codes_left(user)
    return show(
        request, "account/account", form=form, has_app=has_app, left=left, requiring=requiring
    )


@form_view
def code(request: HttpRequest) -> HttpResponse:
    """Ask for a code: of the user's app, or of a new one that they asked for or must set up."""
    user, form = user_of(request), CodeForm(posted(request))
    owes = owes_a_code(user)
    if owes and codes.has_app(user):
        if form.is_valid():
            if device := codes.verify(user, form.cleaned_data["code"]):
                _verified(request, device)
                return redirect(_next(request))
            form.add_error("code", _WRONG)
        return show(request, "account/code", form=form)

    offers = TOTPDevice.objects.filter(user=user, confirmed=False)
    offered = offers.filter(pk=request.session.get(_OFFERED)).first()
    if not offered and not owes:
        return redirect(_next(request))
    offered = offered or codes.offer_app(user)
    request.session[_OFFERED] = offered.pk
    if form.is_valid():
        if codes.confirm_app(user, offered, form.cleaned_data["code"]):
            _verified(request, offered)
            return _recovery_codes(request)
        form.add_error("code", _WRONG)
    return show(
        request,
        "account/code",
        form=form,
        required=owes,
        picture=segno.make_qr(offered.config_url).svg_data_uri(scale=4, light="white"),
        secret=b32encode(offered.bin_key).decode(),
    )


def _verified(request: HttpRequest, device: object) -> None:
    request.session.cycle_key()
    django_otp.login(request, device)


def _recovery_codes(request: HttpRequest) -> HttpResponse:
    made = codes.renew_recovery_codes(user_of(request))
    return show(request, "account/recovery", codes=made, next=_next(request))


def _next(request: HttpRequest) -> str:
    asked = request.GET.get("next", "")
    is_ours = asked.startswith("/") and url_has_allowed_host_and_scheme(asked, None)
    return asked if is_ours else reverse("participants")
