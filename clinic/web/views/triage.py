"""All of a user's participants, those who need attention first."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date
from math import inf
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from clinic import access
from clinic.models import Job, Participant, Study
from clinic.web.pages.standing import Standing, Status, standings
from clinic.web.views.common import paged, show
from localisation.home import fold


def _most_slowed(row: Standing) -> float:
    percent = row.glance.change_percent if row.glance and not row.silence else None
    return inf if percent is None else -percent


_ORDERS: dict[str, tuple[str, Callable[[Standing], Any]]] = {
    "": ("Attention first", lambda row: row.urgency),
    "code": ("Code", lambda row: 0),
    "slowdown": ("Most slowed", _most_slowed),
    "wear": ("Least worn", lambda row: sum(row.worn_s) / max(row.fortnight_days, 1)),
    "data": ("Oldest data", lambda row: row.glance.last if row.glance else date.min),
}


class FilterForm(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=100,
        widget=forms.SearchInput({"placeholder": "Code, home or site"}),
    )
    status = forms.ChoiceField(choices=[("", "Any"), *Status.choices], required=False)
    group = forms.ChoiceField(choices=[("", "Any"), *Participant.Group.choices], required=False)
    study = forms.TypedChoiceField(coerce=int, required=False)
    sort = forms.ChoiceField(
        label="Sort by", choices={key: label for key, (label, _) in _ORDERS.items()}, required=False
    )

    def __init__(self, request: HttpRequest, studies: list[Study]) -> None:
        super().__init__(request.GET, label_suffix="")
        field = self.fields["study"]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", "Any"), *((one.pk, one.name) for one in studies)]
        if len(studies) < 2:
            del self.fields["study"]

    def chosen(self, rows: list[Standing]) -> list[Standing]:
        self.is_valid()
        asked = self.cleaned_data

        def matches(row: Standing) -> bool:
            person = row.person
            facts = {"status": row.status, "group": person.group, "study": person.study_id}
            words = fold(f"{person.code} {person.home.name} {person.site}")
            return fold(asked.get("q", "")) in words and all(
                not asked.get(name) or asked[name] == value for name, value in facts.items()
            )

        order = _ORDERS[asked.get("sort", "")][1]
        return sorted(filter(matches, rows), key=lambda row: (order(row), by_code(row)))


def by_code(row: Standing) -> str:
    """Put PD2 before PD10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), fold(row.person.code))


@require_safe
def triage(request: HttpRequest) -> HttpResponse:
    studies = list(access.studies_where(request.user, "see_results").order_by("name"))
    everyone = standings(Participant.objects.filter(study__in=studies), studies)
    failing = Job.objects.of_results().failed().filter(study__in=studies)
    form, counts = FilterForm(request, studies), Counter(row.status for row in everyone)
    return show(
        request,
        "triage",
        form=form,
        rows=paged(request, form.chosen(everyone)),
        counts=[(status, counts[status]) for status in Status if counts[status]],
        studies=studies,
        blinded=access.studies_of(request.user).exclude(pk__in=[one.pk for one in studies]),
        others=access.studies_to_take_over(request.user).order_by("name"),
        total=len(everyone),
        failed=Study.objects.filter(pk__in=failing.values("study")),
    )
