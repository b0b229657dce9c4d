"""What is derived from each participant's day, and which days have changed."""

from collections.abc import Iterator
from datetime import date
from itertools import batched
from typing import Any

import pandas as pd
from django.db.models import Exists, OuterRef, QuerySet
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import CharField, IntegerField, ListField

from clinic import queries
from clinic.api.columns import serializer_of
from clinic.api.parameters import OfChanges, OfDays
from clinic.api.views.base import Keyed, ListView, in_order, of_person
from clinic.exports.schema import PARTICIPANT, POOR_LOCALISER, SIMULATED, Column
from clinic.exports.tables import TABLE
from clinic.models import Day, DayRevision, Participant, Transition, Visit
from clinic.services import audit, revisions

_DATE = Column(
    "date", "date", "The day that it belongs to, in the home's zone.", while_blinded=True
)
_OF_STATES = (
    *("participant", "start", "end", "recorded_state", "off_probability"),
    *("unusable_reason", "no_probability_reason", "poor_localiser", "simulated"),
)


class DayRows(ListView):
    """Reads a few days at a time from the cursor's, so that a page costs the same anywhere."""

    ability: str | None = "see_results"
    parameters = OfDays
    revision: str  # the field of DayRevision that moves when these rows change
    rows_a_day: int  # roughly

    def table(self, person: Participant, dates: tuple[date, ...]) -> pd.DataFrame:
        raise NotImplementedError

    def rows(self, after: Any, wanted: int) -> Iterator[Keyed]:
        last_pk, last_date, _ = after = after or [0, date.min.isoformat(), 0]
        days = self._days()
        has_some = Exists(days.filter(participant=OuterRef("pk")))
        for person in self.people().filter(has_some, pk__gte=last_pk):
            theirs = days.filter(participant=person).order_by("date")
            if person.pk == last_pk:
                theirs = theirs.filter(date__gte=last_date)
            dates, poor = theirs.values_list("date", flat=True), queries.poor_dates(person)
            for some in batched(dates, wanted // self.rows_a_day + 2, strict=False):
                for row in queries.records(self.table(person, some).sort_values(["date", "start"])):
                    key = [person.pk, row["date"].isoformat(), row["start"].value]
                    if key > after:
                        yield key, of_person(person, row) | {"poor_localiser": row["date"] in poor}

    def _days(self) -> QuerySet[Day]:
        days = Day.objects.filter(**self.dated("date"))
        if (since := self.asked.get("changed_since")) is None:
            return days
        own = DayRevision.objects.filter(participant=OuterRef("participant"), date=OuterRef("date"))
        return days.filter(Exists(own.filter(**{f"{self.revision}__gt": since})))


class Visits(DayRows):
    """Stays in rooms and hubs. One that passes midnight has a row in each day."""

    serializer = serializer_of("Visit", *TABLE["visits"].columns, _DATE, POOR_LOCALISER)
    revision, rows_a_day = "walks_revision", 150

    def table(self, person: Participant, dates: tuple[date, ...]) -> pd.DataFrame:
        rows = Visit.objects.filter(day__participant=person, day__date__in=dates)
        return queries.frame(rows, "start", "end", "room", "confidence", "day__date")


class Transitions(DayRows):
    """Walks between rooms, at any hour, in usable windows or not."""

    serializer = serializer_of("Transition", *TABLE["transitions"].columns, _DATE, POOR_LOCALISER)
    revision, rows_a_day = "walks_revision", 60

    def table(self, person: Participant, dates: tuple[date, ...]) -> pd.DataFrame:
        rows = Transition.objects.filter(day__participant=person, day__date__in=dates)
        return queries.crossings(rows, "day__date")


class Windows(DayRows):
    """The windows of each day that has a recording, usable or not.

    A blinded member gets only the columns of their quality.
    """

    ability: str | None = None
    serializer = serializer_of("Window", *TABLE["windows"].columns, _DATE, blinds=True)
    revision, rows_a_day = "revision", 4

    def table(self, person: Participant, dates: tuple[date, ...]) -> pd.DataFrame:
        return queries.windows_of(person, day__date__in=dates)


class States(Windows):
    """Each window's recorded state, and its estimated probability of OFF or why it has none.

    An estimate is not a diagnosis. The address validation/ says how far to trust it.
    """

    ability = "see_results"
    serializer = serializer_of(
        "State", *(one for one in TABLE["windows"].columns if one.name in _OF_STATES), _DATE
    )


class Changes(ListView):
    """The days that changed after a revision, emptied ones included, oldest change first.

    Keep the last page's revision, and give it as `since` next time.
    """

    ability = "see_results"
    parameters = OfChanges
    serializer = serializer_of(
        "Change",
        PARTICIPANT,
        Column("date", "date", "The day, in the home's zone."),
        Column("revision", "integer", "When anything in it last changed."),
        Column("walks_revision", "integer", "When its visits and transitions were last replaced."),
        Column("empty", "boolean", "Whether it has no rows left, as after a retraction."),
        SIMULATED,
    )
    beside_results = {
        "revision": IntegerField(help_text="The study's latest revision."),
        "erased": ListField(child=CharField(), help_text="The codes of all who have been erased."),
    }

    def get(self, request: Request, **route: int) -> Response:
        # Read first: all up to it is committed, and whatever comes later is left for next time.
        self.latest = revisions.latest(self.study)
        response = super().get(request, **route)
        response.data |= {"revision": self.latest, "erased": audit.erased_codes(self.study)}
        return response

    def rows(self, after: Any, wanted: int) -> Iterator[Keyed]:
        day = Day.objects.filter(participant=OuterRef("participant"), date=OuterRef("date"))
        changed = self.study.revisions.filter(
            participant__in=self.people(), revision__lte=self.latest, **self.dated("date")
        )
        found = changed.annotate(empty=~Exists(day))
        for key, one in in_order(found, after or self.asked["since"], wanted, "revision"):
            yield key, vars(one) | {"participant": one.code}
