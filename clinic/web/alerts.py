"""The alert inbox, and one alert with its history."""

from django import forms
from django.core.paginator import Paginator
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from clinic import access
from clinic.models import Alert, User
from clinic.services import alerts
from localisation.errors import InputError
from medstate.alerts.episodes import SEVERITIES

_PAGE_SIZE = 100


class ActionForm(forms.Form):
    state = forms.ChoiceField(choices=Alert.State)
    note = forms.CharField(max_length=2000, required=False, widget=forms.Textarea({"rows": 3}))
    snooze_days = forms.TypedChoiceField(
        label="Snooze for",
        choices={1: "1 day", 3: "3 days", 7: "1 week", 14: "2 weeks"},
        coerce=int,
        empty_value=None,
        required=False,
    )


@require_safe
@never_cache
def inbox(request: HttpRequest) -> HttpResponse:
    """Show what the user's roles have to handle, or with ?all every alert that they may read."""
    everything = "all" in request.GET
    if everything:
        shown = access.alerts_of(request.user).order_by("-raised", "pk")
    else:
        mine = access.alerts_handled_by(request.user)
        severity = Case(*(When(severity=name, then=n) for n, name in enumerate(SEVERITIES)))
        unseen = Case(When(pk__in=mine.open(), then=0), default=1)
        shown = mine.standing().order_by(unseen, severity.desc(), "-raised", "pk")
    pages = Paginator(shown.select_related("participant__study"), _PAGE_SIZE)
    context = {"page": pages.get_page(request.GET.get("page")), "everything": everything}
    return render(request, "clinic/alerts.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def alert(request: HttpRequest, pk: int) -> HttpResponse:
    posted = request.method == "POST"
    handled = access.alerts_handled_by(request.user)
    shown = get_object_or_404(handled if posted else access.alerts_of(request.user), pk=pk)
    form = ActionForm(request.POST if posted else None)
    if form.is_valid():
        assert isinstance(request.user, User)
        try:
            alerts.act(shown, request.user, **form.cleaned_data)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect("alert", pk)
    context = {"alert": shown, "form": form, "may_act": handled.filter(pk=pk).exists()}
    with timezone.override(shown.participant.home.zone):
        return render(request, "clinic/alert.html", context)
