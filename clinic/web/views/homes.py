"""A study's homes, and each one's set-ups, residents and wearables."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, Exists, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_safe

from clinic.models import Assignment, Home, Localiser, Participant, Setup
from clinic.services import homes as service
from clinic.web.forms.homes import SetupForm
from clinic.web.forms.people import AssignmentForm, ParticipantForm
from clinic.web.forms.walks import BandForm
from clinic.web.pages.home import HomePage
from clinic.web.views.common import (
    form_view,
    found_or_404,
    is_blinded,
    note_seen,
    paged,
    participant_or_404,
    posted,
    reporting,
    require,
    require_reason,
    show,
    study_or_404,
)
from localisation.verdict import Grade


def home_or_404(request: HttpRequest, pk: int, posting_needs: str = "set_up") -> Home:
    return found_or_404(request, Home.objects.select_related("study"), "study", pk, posting_needs)


def setup_or_404(request: HttpRequest, pk: int, posting_needs: str = "set_up") -> Setup:
    setups = Setup.objects.select_related("home__study")
    return found_or_404(request, setups, "home__study", pk, posting_needs)


@require_safe
def homes(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_or_404(request, pk)
    latest = Setup.objects.filter(home=OuterRef("pk")).order_by("-applies_from").values("pk")[:1]
    standing = Localiser.objects.filter(setup=OuterRef("latest"), withdrawn="")
    accepted = standing.exclude(accepted_at=None).order_by("-accepted_at", "-pk")
    found = study.homes.annotate(
        residents=Count("participants"),
        latest=Subquery(latest),
        in_use=Subquery(accepted.values("pk")[:1]),
        grade=Subquery(accepted.values("grade")[:1]),
        waiting=Exists(standing.filter(accepted_at=None)),
    )
    rows = paged(request, found.order_by("name"))
    return show(request, "setup/homes", study=study, rows=rows, poor=Grade.POOR)


@require_safe
def home(request: HttpRequest, pk: int) -> HttpResponse:
    shown = home_or_404(request, pk)
    return show(request, "setup/home", home=shown, page=HomePage(shown), form=BandForm())


@form_view
def new_home(request: HttpRequest, pk: int) -> HttpResponse:
    study = study_or_404(request, pk)
    zone = study.homes.order_by("pk").values_list("timezone", flat=True).last() or ""
    setup = Setup(home=Home(study=study, timezone=zone), rooms=[], hubs=[], gateways=[])
    return _describe(
        request, setup, None, title="Describe a home", back=reverse("homes", args=[pk])
    )


@form_view
def change(request: HttpRequest, pk: int) -> HttpResponse:
    changed = home_or_404(request, pk)
    return _describe(
        request,
        Setup(home=changed, applies_from=timezone.localdate(timezone=changed.zone)),
        changed.setups.last(),
        title=f"Record a change in {changed}",
        intro="When a gateway is moved or exchanged, or the rooms change. Days from that date wait "
        "for a new walk, and start a new baseline: they cannot be compared with earlier ones.",
    )


@form_view
def setup(request: HttpRequest, pk: int) -> HttpResponse:
    found = setup_or_404(request, pk)
    require_reason(request)
    if "remove" in request.POST and not found.is_a_change:
        with reporting(request, "The home was removed."):
            service.remove_home(found.home)
        return redirect("homes", found.home.study_id)
    if "remove" in request.POST:
        with reporting(request, "The change was removed."):
            service.remove_setup(found)
        return redirect("home", found.home_id)
    fixed = "Results rest on its rooms and gateways. To alter those, record a change from a date."
    return _describe(
        request,
        found,
        None,
        title=f"Correct the set-up of {found}",
        corrects=True,
        intro=fixed if found.localiser() else "",
        removal=not found.localiser()
        and f"Remove this {'change' if found.is_a_change else 'home'}?",
    )


@form_view
def enrol(request: HttpRequest, pk: int) -> HttpResponse:
    theirs = home_or_404(request, pk)
    today = timezone.localdate(timezone=theirs.zone)
    person = Participant(study=theirs.study, home=theirs, enrolled=today)
    return _participant(request, person, title=f"Enrol someone in {theirs}")


@form_view
def details(request: HttpRequest, pk: int) -> HttpResponse:
    person = participant_or_404(request, pk, "set_up")
    require_reason(request)
    if "remove" in request.POST:
        with reporting(request, f"{person} was removed."):
            service.remove_participant(person)
        return redirect("home", person.home_id)
    removal = "Remove this person? That is possible only while they have no data."
    if request.method == "GET":
        note_seen(request, person)
    title = f"Correct the details of {person}"
    return _participant(request, person, title=title, corrects=True, removal=removal)


@form_view
def assign(request: HttpRequest, pk: int) -> HttpResponse:
    theirs = home_or_404(request, pk)
    new = Assignment(start=timezone.now().replace(second=0, microsecond=0))
    return _assignment(request, theirs, new, title=f"Assign a wearable in {theirs}")


@form_view
def assignment(request: HttpRequest, pk: int) -> HttpResponse:
    found = found_or_404(request, Assignment.objects.all(), "participant__study", pk, "set_up")
    require_reason(request)
    theirs = found.participant.home
    if "remove" in request.POST:
        service.remove_assignment(found)
        return _done(request, theirs)
    removal = "Remove this? Recordings that it gave to this person are taken from them."
    return _assignment(
        request, theirs, found, title=f"Correct {found}", corrects=True, removal=removal
    )


def _describe(request: HttpRequest, setup: Setup, like: Setup | None, **page: Any) -> HttpResponse:
    require(request, setup.home.study, "set_up")
    form = SetupForm(posted(request), setup, like)
    if form.is_valid():
        service.save_setup(setup, form.cleaned_data)
        return _done(request, setup.home)
    back = page.pop("back", None) or reverse("home", args=[setup.home.pk])
    return show(request, "form", study=setup.home.study, form=form, back=back, **page)


def _participant(request: HttpRequest, person: Participant, **page: Any) -> HttpResponse:
    require(request, person.study, "set_up")
    form = ParticipantForm(posted(request), person, blinded=is_blinded(request, person.study))
    if form.is_valid():
        service.save_participant(person)
        return _done(request, person.home)
    return _form(request, person.home, form=form, **page)


def _assignment(request: HttpRequest, home: Home, worn: Assignment, **page: Any) -> HttpResponse:
    require(request, home.study, "set_up")
    with timezone.override(home.zone):
        form = AssignmentForm(posted(request), home, worn)
        if form.is_valid():
            service.save_assignment(worn)
            return _done(request, home)
    return _form(request, home, form=form, intro=f"Times are in {home.timezone}.", **page)


def _form(request: HttpRequest, home: Home, **page: Any) -> HttpResponse:
    return show(request, "form", home=home, back=reverse("home", args=[home.pk]), **page)


def _done(request: HttpRequest, home: Home) -> HttpResponse:
    messages.success(request, "Saved.")
    return redirect("home", home.pk)
