"""Small tables that rest on many days."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from clinic import queries
from clinic.api.columns import serializer_of
from clinic.api.parameters import OfPeople
from clinic.api.views.base import ApiView, Keyed, ListView
from clinic.exports.schema import Table
from clinic.exports.tables import TABLE
from clinic.models import Analysis, Participant


class TableRows(ListView):
    """A table of the export, in the order of the columns that make its `key`."""

    ability = "see_results"
    table: Table
    key: tuple[str, ...]

    def rows(self, after: Any, wanted: int) -> Iterator[Keyed]:
        return self.keyed([], [], after)

    def keyed(self, people: list[Participant], prefix: list[int], after: Any) -> Iterator[Keyed]:
        rows = (
            row for part in self.table.parts(self.study, people) for row in queries.records(part)
        )
        keyed = (([*prefix, *(row[name] for name in self.key)], row) for row in rows)
        return iter(sorted((one for one in keyed if one[0] > (after or [])), key=itemgetter(0)))


class Endpoints(TableRows):
    """Each participant's measures in each of the study's periods, or why there are none."""

    parameters = OfPeople
    table, key = TABLE["endpoints"], ("period", "measure")
    serializer = serializer_of("Endpoint", *table.columns)

    def rows(self, after: Any, wanted: int) -> Iterator[Keyed]:
        for person in self.people().filter(pk__gte=after[0] if after else 0):
            yield from self.keyed([person], [person.pk], after)


class Reliability(TableRows):
    """How steady each measure is from day to day, and how many days of wear are enough."""

    table, key = TABLE["reliability"], ("group", "period", "measure")
    serializer = serializer_of("Reliability", *table.columns)


class Wilcoxon(TableRows):
    """Signed-rank tests of each person's mean OFF minus mean ON duration, by recorded state."""

    table, key = TABLE["wilcoxon"], ("pair",)
    serializer = serializer_of("SignedRankTest", *table.columns)


class ValidationSerializer(serializers.Serializer[Any]):
    validation = serializers.DictField(
        allow_null=True, help_text="As in an export's manifest. Null if it could not be tested."
    )
    simulated = serializers.BooleanField()


class Validation(ApiView):
    """How well the estimates of OFF did on people whom the classifier had not seen."""

    ability = "see_results"
    serializer = ValidationSerializer

    def get(self, request: Request, pk: int) -> Response:
        found = Analysis.objects.filter(study=self.study).values_list("validation", flat=True)
        return self.answer({"validation": found.first(), "simulated": self.study.simulated})
