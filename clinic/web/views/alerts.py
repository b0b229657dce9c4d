"""The alert inbox, and one alert with its history."""

from datetime import date
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import Case, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_http_methods, require_safe

from clinic import access, queries
from clinic.models import Alert
from clinic.services import alerts
from clinic.web.views.common import paged, show, user_of
from localisation.errors import InputError
from medstate.alerts.episodes import SEVERITIES

_ASSIGN = "assign"


class ActionForm(forms.Form):
    state = forms.ChoiceField(choices=[*Alert.State.choices, (_ASSIGN, _ASSIGN)])
    note = forms.CharField(max_length=2000, required=False, widget=forms.Textarea({"rows": 3}))
    snooze_days = forms.TypedChoiceField(
        label="Snooze for",
        choices={1: "1 day", 3: "3 days", 7: "1 week", alerts.MAX_SNOOZE_DAYS: "2 weeks"},
        coerce=int,
        empty_value=None,
        required=False,
    )

    def __init__(self, alert: Alert, data: Any) -> None:
        super().__init__(data, initial={"assignee": alert.assignee_id}, label_suffix="")
        self.fields["assignee"] = forms.ModelChoiceField(
            access.assignees_of(alert),
            label="Assign to",
            empty_label="Nobody",
            required=False,
            show_hidden_initial=True,  # only a choice that the user changed is applied
        )


@require_safe
def inbox(request: HttpRequest) -> HttpResponse:
    """Show what the user's roles have to handle, or what is assigned to them, or everything."""
    user, view = user_of(request), request.GET.get("show", "")
    mine = access.alerts_handled_by(user)
    if view == "all":
        shown = access.alerts_of(user).order_by("-raised", "pk")
    else:
        severity = Case(*(When(severity=name, then=n) for n, name in enumerate(SEVERITIES)))
        unseen = Case(When(pk__in=mine.open(), then=0), default=1)
        shown = mine.standing().order_by(unseen, severity.desc(), "-raised", "pk")
        shown = shown.filter(assignee=user) if view == "assigned" else shown
    rows = paged(request, shown.select_related("participant__study", "assignee"), 50)
    handled = set(mine.filter(pk__in=[one.pk for one in rows]).values_list("pk", flat=True))
    return show(request, "alerts/inbox", rows=rows, view=view, handled=handled)


@require_http_methods(["GET", "HEAD", "POST"])
def alert(request: HttpRequest, pk: int) -> HttpResponse:
    user, posted = user_of(request), request.method == "POST"
    handled = access.alerts_handled_by(user)
    shown = get_object_or_404(handled if posted else access.alerts_of(user), pk=pk)
    form = ActionForm(shown, request.POST if posted else None)
    if form.is_valid():
        asked = form.cleaned_data
        try:
            with transaction.atomic():
                if asked["state"] == _ASSIGN:
                    alerts.assign(shown, user, asked["assignee"], asked["note"])
                else:
                    if "assignee" in form.changed_data:
                        alerts.assign(shown, user, asked["assignee"])
                    alerts.act(shown, user, asked["state"], asked["note"], asked["snooze_days"])
        except InputError as error:
            form.add_error(None, str(error))
        shown.refresh_from_db()
    if posted and "HX-Request" in request.headers:  # from its row in the inbox
        return show(request, "alerts/row", alert=shown, handled={pk}, form=form)
    if form.is_valid():
        return redirect("alert", pk)
    return show(
        request,
        "alerts/alert",
        alert=shown,
        person=shown.participant,
        form=form,
        poor_setups=queries.poor_setups(shown.participant, (shown.first, shown.last or date.max)),
        may_act=handled.filter(pk=pk).exists(),
        events=shown.events.select_related("user"),
    )
