"""The token's study, its people, and their alerts."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from clinic import access, queries
from clinic.api.columns import serializer_of
from clinic.api.parameters import OfDates, OfPeople
from clinic.api.views.base import ApiView, Keyed, ListView, in_order, of_person
from clinic.exports import rows
from clinic.exports.tables import TABLE
from clinic.models import Study
from clinic.services import revisions


class StudySerializer(serializers.ModelSerializer[Study]):
    revision = serializers.SerializerMethodField(help_text="Of the latest change to a day.")
    up_to_date = serializers.SerializerMethodField(
        help_text="False while some results wait to be computed again, or have failed."
    )
    settings = serializers.SerializerMethodField()

    class Meta:
        model = Study
        fields = ("id", "name", "simulated", "revision", "up_to_date", "settings")

    def get_revision(self, study: Study) -> int:
        return revisions.latest(study)

    def get_up_to_date(self, study: Study) -> bool:
        return not study.progress

    def get_settings(self, study: Study) -> dict[str, Any]:
        return asdict(study.rules)


class Studies(ListView):
    """The one study that the token belongs to."""

    serializer = StudySerializer

    def rows(self, after: Any, wanted: int) -> Iterator[Keyed]:
        yield self.study.pk, self.study


class OneStudy(ApiView):
    """The study, its settings, and whether its results are up to date."""

    serializer = StudySerializer

    def get(self, request: Request, pk: int) -> Response:
        return self.answer(self.study)


class Participants(ListView):
    """The study's participants. Anyone who is no longer listed has been erased or renamed."""

    parameters = OfPeople
    serializer = serializer_of("Participant", *TABLE["participants"].columns, blinds=True)

    def rows(self, after: Any, wanted: int) -> Iterator[Keyed]:
        for key, person in in_order(self.people().select_related("partner"), after, wanted):
            [row] = queries.records(rows.participant(person))
            yield key, of_person(person, row)


class Alerts(ListView):
    """Alerts, withdrawn ones included, by the day that raised them.

    An empty list does not mean that all is well. A blinded member gets only the technical ones.
    """

    parameters = OfDates
    serializer = serializer_of("Alert", *TABLE["alerts"].columns)

    def rows(self, after: Any, wanted: int) -> Iterator[Keyed]:
        alerts = access.alerts_of(self.user).select_related("participant__home")
        found = alerts.filter(participant__in=self.people(), **self.dated("raised"))
        for key, alert in in_order(found, after, wanted):
            yield key, of_person(alert.participant, rows.alert(alert))
