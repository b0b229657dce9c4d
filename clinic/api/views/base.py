"""What the views share: their guards, their checked parameters, and paging."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import Any, ClassVar

from django.db.models import Model, QuerySet
from django.http import HttpResponseBase
from django.utils.cache import add_never_cache_headers
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from clinic import access
from clinic.api.guards import TokenAuthentication, TokenPermission, TokenThrottle, token_of
from clinic.api.parameters import Paging, Parameters
from clinic.models import AuditEntry, Participant, Token
from clinic.services import audit

type Keyed = tuple[Any, Any]  # a row's place in its list, in JSON's types, and the row


class ApiView(APIView):
    authentication_classes = [TokenAuthentication]
    permission_classes = [TokenPermission]
    throttle_classes = [TokenThrottle]
    parser_classes = [JSONParser, MultiPartParser]
    http_method_names = ["get", "head", "post", "put"]

    readers: tuple[str, ...] = (Token.Scope.READ,)
    ability: str | None = None  # of access.ABILITIES; any member may read without one
    cost: ClassVar[int] = 1  # in requests, against the rate limit
    parameters: type[Parameters] = Parameters
    sending_parameters: type[Parameters] = Parameters
    serializer: type[Serializer[Any]]  # a view without one gives a zip

    def parameters_of(self, method: str) -> type[Parameters]:
        return self.parameters if method in SAFE_METHODS else self.sending_parameters

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # whatever Accept says

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.token = token_of(request)
        self.user, self.study = self.token.member.user, self.token.member.study
        blinded = not access.token_may(self.token, "see_results")
        self.context = {"study": self.study, "request": request, "blinded": blinded}
        parameters = self.parameters_of(str(request.method))
        self.query = parameters(data=request.query_params, context=self.context)
        self.query.is_valid(raise_exception=True)
        self.asked = self.query.validated_data

    def finalize_response(self, *args: Any, **kwargs: Any) -> Any:
        response: HttpResponseBase = super().finalize_response(*args, **kwargs)
        add_never_cache_headers(response)
        return response

    def answer(self, row: Any, status: int = 200) -> Response:
        return Response(self.serializer(row, context=self.context).data, status)

    def people(self) -> QuerySet[Participant]:
        """Return the participants who were asked for."""
        people = self.study.participants.select_related("home").order_by("pk")
        return people.filter(pk=one.pk) if (one := self.asked.get("participant")) else people

    def dated(self, field: str) -> dict[str, Any]:
        """Return the dates that were asked for, as a filter on a field."""
        limits = {f"{field}__gte": "date_from", f"{field}__lte": "date_to"}
        return {lookup: self.asked[name] for lookup, name in limits.items() if name in self.asked}

    def note_reading(self, codes: Iterable[str]) -> None:
        assert self.request.resolver_match
        what = (
            f"{self.request.resolver_match.url_name} through the API, with the token {self.token}"
        )
        people = self.study.participants.filter(code__in=set(codes)).order_by("pk")
        audit.note_each(self.user, self.study, AuditEntry.Action.VIEWED, people, what)


class ListView(ApiView):
    """A page starts after the last row's key, so nothing that is added or removed can shift it."""

    parameters: type[Paging] = Paging
    query: Paging
    beside_results: dict[str, Any] = {}  # for the schema: any other fields of a page

    def rows(self, after: Any, wanted: int) -> Iterator[Keyed]:
        """Yield the rows after a key, or from the start. No more than `wanted` will be taken."""
        raise NotImplementedError

    def named_in(self, row: dict[str, Any]) -> list[str]:
        """Return the codes of those whose data a row shows, for the audit trail."""
        return [row["participant"]] if "participant" in row else []

    def get(self, request: Request, **_: int) -> Response:
        size = self.asked["page_size"]
        found = list(islice(self.rows(self.asked.get("cursor"), size + 1), size + 1))
        results = self.serializer([row for _, row in found[:size]], many=True, context=self.context)
        self.note_reading(code for row in results.data for code in self.named_in(row))
        following = None
        if len(found) > size:
            cursor = self.query.cursor_after(found[size - 1][0])
            following = replace_query_param(request.build_absolute_uri(), "cursor", cursor)
        return Response({"next": following, "results": results.data})


def of_person(person: Participant, row: dict[str, Any]) -> dict[str, Any]:
    """Name whose a row is, and give its times in their home's zone."""
    zone = person.home.zone
    times = {name: one.astimezone(zone) for name, one in row.items() if isinstance(one, datetime)}
    return row | times | {"participant": person.code}


def in_order[M: Model](
    rows: QuerySet[M], after: int | None, wanted: int, field: str = "pk"
) -> Iterator[tuple[int, M]]:
    """Give `ListView.rows` for stored rows, by a field that is unique and indexed."""
    rows = rows.filter(**{f"{field}__gt": after or 0}).order_by(field)
    return ((getattr(row, field), row) for row in rows[:wanted])
