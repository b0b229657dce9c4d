"""Signing in and out, and passwords: Django's views, with our pages and the audit trail."""

from django.conf import settings
from django.contrib.auth import views as auth
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.urls import reverse_lazy

from clinic.models import AuditEntry, User
from clinic.services import audit
from clinic.web.forms.account import ResetForm


class SignIn(auth.LoginView):
    template_name = "clinic/account/sign_in.html"

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_valid(form)
        audit.note(None, None, AuditEntry.Action.SIGNED_IN, subject="with a password")
        return response

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        # A name that is nobody's is not kept: it is often a password in the wrong box.
        if user := User.objects.filter(username=form.cleaned_data.get("username")).first():
            locked = getattr(self.request, "axes_locked_out", False)
            subject = "a password" + ", and is locked out" * bool(locked)
            audit.note(user, None, AuditEntry.Action.REFUSED, subject=subject)
        return super().form_invalid(form)


class SignOut(auth.LogoutView):
    def post(self, request: HttpRequest, *args: object, **options: object) -> HttpResponse:
        audit.note(None, None, AuditEntry.Action.SIGNED_OUT)
        return super().post(request)


class ChangePassword(SuccessMessageMixin, auth.PasswordChangeView):
    template_name = "clinic/account/password.html"
    success_url = reverse_lazy("account")
    success_message = "Your password was changed. Any other browser is signed out."


class AskForReset(SuccessMessageMixin, auth.PasswordResetView):
    form_class = ResetForm
    template_name = "clinic/account/forgotten.html"
    subject_template_name = "clinic/account/reset_subject.txt"
    email_template_name = "clinic/account/reset.txt"
    success_url = reverse_lazy("login")
    success_message = "If an account has that address, a link is on its way. It works for an hour."

    def get_context_data(self, **context: object) -> dict[str, object]:
        return super().get_context_data(sends_email=settings.SENDS_EMAIL, **context)


class ResetPassword(SuccessMessageMixin, auth.PasswordResetConfirmView):
    template_name = "clinic/account/password.html"
    success_url = reverse_lazy("login")
    success_message = "Your password was changed. Sign in with it."
