"""Accounts, for superusers. Who works in a study is for its data managers to say."""

from typing import Any

from axes.utils import reset
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest
from django_otp.plugins.otp_static.models import StaticDevice
from django_otp.plugins.otp_totp.models import TOTPDevice

from clinic.models import User
from clinic.services import alerts, audit, codes


@admin.register(User)
class AccountAdmin(UserAdmin):
    list_display = ("username", "email", "is_active", "is_superuser")
    list_filter = ("is_active", "is_superuser")
    actions = ("unlock", "remove_codes")
    fieldsets = (
        (None, {"fields": ("username", "password", "first_name", "last_name", "email")}),
        ("Access", {"fields": ("is_active", "is_superuser")}),
    )

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False  # the audit trail names them, so they are made inactive instead

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.save()
        alerts.release(obj)

    @admin.action(description="Unlock, after wrong passwords")
    def unlock(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            reset(username=user.username)
            audit.note_account(user, locked=False)
        self.message_user(request, "They can sign in again.")

    @admin.action(description="Forget their authenticator app and recovery codes")
    def remove_codes(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            codes.remove(user)
        self.message_user(request, "If a study requires codes, they will be asked to set them up.")


# Roles belong to a study, so Django's groups would only mislead. The devices' pages show secrets.
admin.site.unregister([Group, StaticDevice, TOTPDevice])
