"""Starting a study, inviting staff to it, and their roles."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from clinic import access
from clinic.models import ROLES, AuditEntry, Invitation, Membership, User
from clinic.services import audit
from clinic.services import members as service
from clinic.web.forms.members import ROLE_CHOICES, AccountForm, InvitationForm, RolesForm, StudyForm
from clinic.web.views.common import (
    form_view,
    found_or_404,
    posted,
    reporting,
    require,
    require_reason,
    show,
    study_or_404,
    user_of,
)


@form_view
def new_study(request: HttpRequest) -> HttpResponse:
    if not access.may_start_a_study(request.user):
        raise Http404
    form = StudyForm(posted(request))
    if form.is_valid():
        service.start(form.instance, user_of(request))
        return redirect("homes", form.instance.pk)
    return show(request, "form", title="Start a study", form=form, back=reverse("studies"))


@form_view
def members(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_or_404(request, pk)
    require(request, study, "manage")
    if "settings" in request.POST and (settings := StudyForm(request.POST, study)).is_valid():
        require_reason(request)
        study.save(update_fields=list(settings.fields))
        messages.success(request, "Saved.")
        return redirect("members", pk)
    form, link, emailed = InvitationForm(posted(request)), "", False
    if form.is_valid():
        email = form.cleaned_data["email"]
        token = service.invite(study, by=user_of(request), **form.cleaned_data)
        link = request.build_absolute_uri(reverse("join", args=[token]))
        form, emailed = InvitationForm(), service.send_invitation(email, link)
    staff = study.members.select_related("user").order_by("user__username")
    return show(
        request,
        "setup/members",
        study=study,
        members=[(one, [role for role in ROLES if getattr(one, role)]) for one in staff],
        roles=ROLE_CHOICES,
        has_clinician=any(
            one.clinician and not one.blinded and one.user.is_active for one in staff
        ),
        invitations=study.invitations.filter(expires_at__gt=timezone.now()).order_by("pk"),
        form=form,
        settings=StudyForm(None, study),
        link=link,
        emailed=emailed,
    )


@require_POST
def member(request: HttpRequest, pk: int) -> HttpResponse:
    found = found_or_404(request, Membership.objects.all(), "study", pk, "manage")
    require_reason(request)
    form, leaves = RolesForm(request.POST), "remove" in request.POST
    if leaves or form.is_valid():
        roles = [] if leaves else form.cleaned_data["roles"]
        with reporting(request, f"{found.user} {'has left' if leaves else 'has these roles'}."):
            service.set_roles(found, roles, blinded=form["blinded"].value())
    else:
        messages.error(request, "Give at least one role, or remove them.")
    if "manage" in access.abilities(request.user, found.study):
        return redirect("members", found.study_id)
    return redirect("studies")


@require_POST
def take_over(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(access.studies_to_take_over(request.user), pk=pk)
    require_reason(request)
    service.take_over(study, user_of(request))
    messages.success(request, "You are now a data manager here. The audit trail says so, and why.")
    return redirect("members", pk)


@require_POST
def invitation(request: HttpRequest, pk: int) -> HttpResponse:
    found = found_or_404(request, Invitation.objects.all(), "study", pk, "manage")
    found.delete()
    messages.success(request, f"The link for {found} no longer works.")
    return redirect("members", found.study_id)


@login_not_required
@form_view
def join(request: HttpRequest, token: str) -> HttpResponse:
    invited = get_object_or_404(service.invitations_with(token).select_related("study"))
    form = None if request.user.is_authenticated else AccountForm(posted(request))
    if request.method == "POST" and (not form or form.is_valid()):
        user: User = form.save(commit=False) if form else user_of(request)
        with reporting(request, f"You have joined {invited.study}."):
            service.join(invited, user)
            if form:
                login(request, user, "django.contrib.auth.backends.ModelBackend")
                audit.note(user, None, AuditEntry.Action.SIGNED_IN, subject="with an invitation")
        return redirect("homes", invited.study_id)
    roles = [words.lower() for role, words in ROLE_CHOICES if role in invited.roles]
    return show(request, "setup/join", invitation=invited, roles=roles, form=form)
