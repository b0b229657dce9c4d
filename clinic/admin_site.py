"""The admin site, which reviewers enter by their role. Django loads this before any model."""

from typing import Any

from django.contrib.admin import AdminSite
from django.contrib.admin.apps import AdminConfig
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
lazy from django.contrib.auth.views import redirect_to_login

lazy from clinic import access
lazy from clinic.web.views.signing_in import SignOut


class Site(AdminSite):
    site_header = site_title = "homegait"
    index_title = "Review and accounts"
    enable_nav_sidebar = False

    def has_permission(self, request: HttpRequest) -> bool:
        user = request.user
        return user.is_active and (user.is_superuser or "annotate" in access.abilities(user))

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is one sign-in page. Strangers are sent here, and this sends them on."""
        if request.user.is_authenticated:
            raise Http404
        return redirect_to_login(request.GET.get("next") or reverse("admin:index"))

    login.login_required = False  # type: ignore[attr-defined]

    def logout(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return SignOut.as_view()(request)

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("password")


class SiteConfig(AdminConfig):
    default_site = "clinic.admin_site.Site"
