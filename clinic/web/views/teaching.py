"""Teaching a home: the walk, its page for a phone, and the report that decides on its localiser."""

from django.contrib import messages
from django.core.signing import Signer
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from clinic.models import Job, Labels, Setup, Walk
from clinic.pipeline import marking
from clinic.services import localisers, walks
from clinic.services.label_faults import faults_of
from clinic.web.forms.uploads import ReasonForm
from clinic.web.forms.walks import BandForm, ClockForm, TapsForm
from clinic.web.views.common import (
    form_view,
    found_or_404,
    posted,
    problems_of,
    reporting,
    show,
    user_of,
)
from clinic.web.views.homes import home_or_404, setup_or_404
from localisation import walk as science
from localisation.advisor import MIN_CROSSINGS
from localisation.errors import InputError
from localisation.verdict import Grade


def _walk_or_404(request: HttpRequest, pk: int) -> Walk:
    found = Walk.objects.select_related("home__study")
    return found_or_404(request, found, "home__study", pk, "upload")


@require_POST
def start(request: HttpRequest, pk: int) -> HttpResponse:
    home, form = home_or_404(request, pk, "upload"), BandForm(request.POST)
    if not form.is_valid():
        messages.error(request, "Name the band that you will wear, as the recordings do.")
        return redirect("home", pk)
    new = Walk(home=home, author=user_of(request), **form.cleaned_data)
    for one in new.borrowed():
        messages.error(
            request, f"{one} is still assigned, in {one.participant.home}. End that first."
        )
        return redirect("home", pk)
    new.save()
    return redirect("phone", new.pk)


@require_safe
def phone(request: HttpRequest, pk: int) -> HttpResponse:
    walk = _walk_or_404(request, pk)
    if walk.state != Walk.State.WALKING or walk.author != request.user:
        return redirect("walk", pk)
    home = walk.setup.describe()
    plan = {
        "key": Signer(salt="walk").signature(str(pk)),  # another server's walk may share the id
        "saved": _as_saved(walk),
        "seconds": [[r, science.HUB_S if r in home.hubs else science.ROOM_S] for r in home.rooms],
        "hubs": home.hubs,
        "doors": home.doors,
        "pairs": science.planned_pairs(home),
        "eachWay": science.CROSSINGS_EACH_WAY,
        "longestStayS": science.LONGEST_STAY_S,
        "capS": walk.home.study.rules.max_transition_s,
    }
    rooms = sorted(home.rooms, key=lambda room: room not in home.hubs)
    return show(request, "setup/phone", home=walk.home, walk=walk, plan=plan, rooms=rooms)


@require_POST
def taps(request: HttpRequest, pk: int) -> HttpResponse:
    mine = Walk.objects.filter(author=user_of(request))
    walk, form = found_or_404(request, mine, "home__study", pk, "upload"), TapsForm(request.POST)
    if not form.is_valid():
        return JsonResponse({"problem": problems_of(form)}, status=400)
    return JsonResponse(_as_saved(walks.save_taps(walk, **form.cleaned_data)))


@require_safe
def worker(request: HttpRequest) -> HttpResponse:
    """A service worker controls only the pages at or below its own address."""
    return render(request, "clinic/setup/worker.js", content_type="text/javascript")


@form_view
def walk(request: HttpRequest, pk: int) -> HttpResponse:
    shown = _walk_or_404(request, pk)
    if "discard" in request.POST:
        walks.discard(shown)
        messages.success(request, "The walk was discarded. Nothing more is learnt from it.")
        return redirect("home", shown.home_id)
    if "forget" in request.POST:
        walks.forget(shown)
        return redirect("home", shown.home_id)
    form = ClockForm(posted(request), shown)
    if form.is_valid():
        walks.correct(shown, user_of(request), **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("walk", pk)
    labels = [one.latest() for one in shown.label_sets.order_by("pk")]
    finished = shown.state == Walk.State.FINISHED
    nearby = shown.nearby().values_list("wearable", flat=True).distinct() if finished else []
    jobs = Job.objects.for_teaching(shown.home)
    return show(
        request,
        "setup/walk",
        home=shown.home,
        walk=shown,
        form=form,
        stays=len(science.stays_of(shown.taps)),
        labels=[(one, faults_of(one.label_set, one.intervals)) for one in labels],
        approved=Labels.objects.in_force().filter(label_set__walk=shown).exists(),
        is_recorded=finished and shown.is_recorded(),
        bands=sorted(set(nearby)),
        is_busy=jobs.unfinished().exists(),
        has_failed=jobs.failed().exists(),
    )


@form_view
def acceptance(request: HttpRequest, pk: int) -> HttpResponse:
    setup = setup_or_404(request, pk, "annotate")
    if request.method == "POST":
        _decide(request, setup)
        return redirect("acceptance", pk)
    current, candidate = setup.localiser(), setup.candidate()
    jobs = Job.objects.for_teaching(setup.home)
    shown = candidate or current
    return show(
        request,
        "setup/acceptance",
        home=setup.home,
        setup=setup,
        current=current,
        candidate=candidate,
        shown=shown,
        least_crossings=MIN_CROSSINGS,
        verdict=shown and shown.verdict(),
        current_verdict=current.verdict() if current and candidate else None,
        withdrawn=setup.localisers.exclude(withdrawn="").exclude(accepted_at=None).defer("report"),
        job=setup.jobs.filter(stage=Job.Stage.CANDIDATE).first(),
        is_busy=jobs.unfinished().exists(),
    )


def _decide(request: HttpRequest, setup: Setup) -> None:
    if "accept" not in request.POST:
        with transaction.atomic():
            marking.mark_candidates(setup.home)
        return
    with reporting(request, "Accepted. The days of this set-up are being computed again."):
        candidate, form = setup.candidate(), ReasonForm(request.POST)
        if not candidate or str(candidate.pk) != request.POST["accept"]:
            raise InputError("Nothing was accepted: the report has changed. Read it again.")
        reason = form.is_valid() and form.cleaned_data["reason"]
        if candidate.grade == Grade.POOR and not reason:
            raise InputError("To accept a localiser that is not good enough, give the reason.")
        localisers.accept(candidate, user_of(request), reason or "")


def _as_saved(walk: Walk) -> dict[str, object]:
    closed = walk.state != Walk.State.WALKING
    return {"taps": walk.taps, "revision": walk.revision, "finished": closed}
