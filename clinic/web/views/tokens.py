"""Making and revoking API tokens."""

from datetime import timedelta

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from clinic import access
from clinic.services import tokens as service
from clinic.web.forms.tokens import TokenForm
from clinic.web.views.common import form_view, posted, show, study_or_404, user_of
from localisation.errors import InputError


@form_view
def tokens(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_or_404(request, pk)
    member = get_object_or_404(study.members, user=user_of(request))
    form, secret = TokenForm(posted(request), member), ""
    if form.is_valid():
        name, scope, days = (form.cleaned_data[one] for one in ("name", "scope", "days"))
        try:
            secret = service.make(member, name, scope, timedelta(days))
            form = TokenForm(None, member)
        except InputError as error:
            form.add_error(None, str(error))
    found = access.tokens_of(request.user).filter(member__study=study, revoked_at=None)
    return show(
        request,
        "api/tokens",
        study=study,
        tokens=found.select_related("member__user").order_by("-pk"),
        form=form,
        secret=secret,
        address=request.build_absolute_uri(reverse("api:study", args=[pk])),
    )


@require_POST
def token(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(access.tokens_of(request.user), pk=pk, revoked_at=None)
    service.revoke(found)
    messages.success(request, f"The token {found} no longer works.")
    return redirect("tokens", found.member.study_id)
