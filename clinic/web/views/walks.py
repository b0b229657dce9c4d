"""The walks behind a number, and the recordings and localisers behind those."""

from datetime import date
from typing import Any

import pandas as pd
from django import forms
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from clinic import queries
from clinic.models import Participant
from clinic.web.dates import RangeForm
from clinic.web.pages.sources import Sources
from clinic.web.views.common import paged, participant_or_404, show
from medstate.baseline import as_percent
from medstate.patterns import SINCE_DOSE, TIME_OF_DAY, hours_of
from medstate.recorded_states import OFF, ON


class WalksForm(RangeForm):
    pair = forms.CharField(required=False, strip=False)
    state = forms.ChoiceField(choices={ON: ON, OFF: OFF}, required=False)
    by = forms.ChoiceField(choices={"clock": TIME_OF_DAY, "dose": SINCE_DOSE}, required=False)
    from_h = forms.IntegerField(min_value=0, max_value=24, required=False)
    to_h = forms.IntegerField(min_value=0, max_value=24, required=False)
    compared = forms.BooleanField(required=False)
    doses_of = forms.IntegerField(min_value=1, max_value=2**62, required=False)


@require_safe
def walks(request: HttpRequest, pk: int) -> HttpResponse:
    person, form = participant_or_404(request, pk), WalksForm(request.GET)
    context: dict[str, Any] = {"person": person, "form": form}
    asked = form.cleaned_data if form.is_valid() else {}
    dosed = participant_or_404(request, asked["doses_of"]) if asked.get("doses_of") else person
    if asked and (course := queries.course_of(person)):
        span = asked["first"] or date.min, asked["last"] or date.max
        within = course.between(*span)
        chosen = _chosen(within.walks, asked, dosed)
        places = paged(request, range(len(chosen)))
        listed = chosen.iloc[list(places)]
        # A day with no walks has a count too, and its sources show where that zero came from.
        dates = set(listed.date) or within.windows.date.unique()[-14:]
        context |= {
            "asked": asked,
            "dosed": dosed,
            "rows": places,
            "walks": queries.records(listed.assign(percent=as_percent(listed.slowdown))),
            "mean_s": chosen.duration_s[~chosen.over_cap].mean()
            if (~chosen.over_cap).any()
            else None,
            "over_cap": chosen.over_cap.sum(),
            "poor_setups": queries.poor_setups(person, span),
            "sources": Sources.of(person, dates),
        }
    return show(request, "participant/walks", **context)


def _chosen(walks: pd.DataFrame, asked: dict[str, Any], dosed: Participant) -> pd.DataFrame:
    for name, column in (("pair", "pair"), ("state", "recorded_state")):
        if asked[name]:
            walks = walks[walks[column] == asked[name]]
    if asked["compared"]:
        walks = walks.dropna(subset="slowdown")
    if not asked["by"] or walks.empty:
        return walks
    history = queries.treatment_of(dosed, (walks.date.iloc[0], walks.date.iloc[-1]))
    hours, _ = hours_of(walks.start, SINCE_DOSE if asked["by"] == "dose" else TIME_OF_DAY, history)
    return walks[(hours >= (asked["from_h"] or 0)) & (hours < (asked["to_h"] or 24))]
