"""Recording files: sending them, whole or in chunks, and what became of them."""

import uuid
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet
from django.db.models.functions import TruncDate
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from clinic.api.errors import Conflict, LengthRequired
from clinic.api.parameters import OfDates, Parameters
from clinic.api.views.base import ApiView, Keyed, ListView, in_order
from clinic.models import Home, Segment, Token, Upload
from clinic.services import uploads
from clinic.web.forms.uploads import ReadingForm
from clinic.web.limits import length_of
from localisation.errors import InputError


class NewRecording(Parameters):
    file = serializers.FileField(
        required=False, max_length=500, help_text="The whole file, if it is under 10 MiB."
    )
    name = serializers.CharField(required=False, max_length=500, help_text="Without file.")
    size = serializers.IntegerField(
        required=False, min_value=1, help_text="Without file; in bytes."
    )
    stamp = serializers.CharField(
        required=False,
        max_length=100,
        help_text="Its checksum, say. The same name, size and stamp resume an unfinished file.",
    )
    participant = serializers.CharField(
        required=False, help_text="Whose it is. By default, whoever was assigned each wearable."
    )
    home = serializers.CharField(
        required=False, help_text="Needed without participant, if homes differ in time zone."
    )
    wearable = serializers.CharField(required=False, help_text="If the file does not name it.")
    start = serializers.CharField(
        required=False,
        help_text="If its times are seconds from this: ISO 8601, or the home's time.",
    )

    def validate_home(self, name: str) -> Home:
        return self.named(self.context["study"].homes.all(), "name", name)

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        file, person, home = (values.get(one) for one in ("file", "participant", "home"))
        if file:
            values = {"name": file.name, **values, "size": file.size}
        elif not {"name", "size"} <= set(values):
            raise ValidationError("Send a file, or else its name and size, and then its chunks.")
        if person and home and person.home != home:
            raise ValidationError({"home": f"{person} does not live there."})
        # The page's form decides what these mean, so that the two cannot differ.
        whose = person.pk if person else f"home-{home.pk}" if home else "assigned"
        form = ReadingForm(self.context["study"], values | {"whose": whose})
        if "whose" in form.errors:
            raise ValidationError("Name the participant or the home, which gives the time zone.")
        if form.errors:
            raise ValidationError({name: list(map(str, one)) for name, one in form.errors.items()})
        stamp = values.get("stamp") or uuid.uuid4().hex  # a name and size may be another file's
        return form.said | {"name": values["name"], "size": values["size"], "stamp": stamp}


class Recording(serializers.ModelSerializer[Upload]):
    url = serializers.SerializerMethodField(help_text="Where to send chunks, and to ask again.")
    received = serializers.SerializerMethodField(help_text="The bytes that are here.")
    sha256 = serializers.CharField(source="checksum", help_text="Empty until it has been checked.")
    participants = serializers.SerializerMethodField(help_text="Whose signals it holds.")
    simulated = serializers.BooleanField(source="study.simulated")

    class Meta:
        model = Upload
        fields = read_only_fields = (
            *("id", "url", "name", "size", "received", "state", "problem", "sha256"),
            *("uploaded_at", "participants", "simulated"),
        )

    def get_url(self, upload: Upload) -> str:
        path = reverse("api:recording", args=[upload.study_id, upload.pk])
        return self.context["request"].build_absolute_uri(path)

    def get_received(self, upload: Upload) -> int:
        partial = upload.state in (Upload.State.RECEIVING, Upload.State.REFUSED)
        return upload.received if partial else upload.size

    def get_participants(self, upload: Upload) -> list[str]:
        return sorted({one.participant.code for one in upload.segments.all() if one.participant})


class Offset(Parameters):
    offset = serializers.IntegerField(
        min_value=0, default=0, help_text="The chunk's place in the file, in bytes."
    )


class _Uploads(ApiView):
    serializer = Recording

    def uploads(self) -> QuerySet[Upload]:
        """A token that uploads sees only what it sent."""
        found = self.study.uploads.defer("surveys", "labels", "report")
        if self.token.scope == Token.Scope.UPLOAD:
            found = found.filter(token=self.token)
        owners = Segment.objects.select_related("participant")
        return found.prefetch_related(Prefetch("segments", owners))


class Recordings(_Uploads, ListView):
    """The recording files that were sent, oldest first. Filters go by the signals in them."""

    parameters = OfDates

    def rows(self, after: Any, wanted: int) -> Iterator[Keyed]:
        found, segments = self.uploads(), Segment.objects.filter(upload=OuterRef("pk"))
        if person := self.asked.get("participant"):
            segments = segments.filter(participant=person)
            found = found.filter(Exists(segments))
        if self.dated("date"):
            zones = self.study.uploads.values_list("timezone", flat=True).distinct()
            found = found.filter(reduce(or_, (self._within(segments, z) for z in zones), Q()))
        return in_order(found, after, wanted)

    def named_in(self, row: dict[str, Any]) -> list[str]:
        return list(row["participants"])

    def _within(self, segments: QuerySet[Segment], zone: str) -> Q:
        """A segment is shorter than a day, so one of its ends is in each of its days."""
        local = {f"{end}_day": TruncDate(end, tzinfo=ZoneInfo(zone)) for end in ("start", "end")}
        within = Q(**self.dated("start_day")) | Q(**self.dated("end_day"))
        return Q(Exists(segments.alias(**local).filter(within)), timezone=zone)

    @extend_schema(request=NewRecording)
    def post(self, request: Request, pk: int) -> Response:
        """Send a whole file, or announce one whose chunks will follow. It takes an upload token.

        The file is checked in the background. Its state then becomes stored, repeat or refused.
        """
        _length_of(request)
        said = NewRecording(data=request.data, context=self.context)
        said.is_valid(raise_exception=True)
        try:
            upload = uploads.begin(self.study, self.user, token=self.token, **said.validated_data)
        except InputError as error:
            raise ValidationError(f"The file {error}.") from None
        if file := request.FILES.get("file"):
            uploads.receive(upload, 0, upload.size, file)
        return self.answer(upload, 201)


class OneRecording(_Uploads):
    """What became of a file. The upload token that sent it may ask too."""

    readers = (Token.Scope.READ, Token.Scope.UPLOAD)
    sending_parameters = Offset

    def get(self, request: Request, pk: int, recording_pk: int) -> Response:
        response = self.answer(self._upload(recording_pk))
        if self.token.scope == Token.Scope.READ:  # a gateway only waits for its own file
            self.note_reading(response.data["participants"])
        return response

    @extend_schema(request={"application/octet-stream": OpenApiTypes.BINARY})
    def put(self, request: Request, pk: int, recording_pk: int) -> Response:
        """Send a chunk of up to 10 MiB. One that is sent twice does no harm."""
        upload, length = self._upload(recording_pk), _length_of(request)
        if upload.state == Upload.State.REFUSED:
            raise Conflict(f"The file was refused: it {upload.problem}.")
        try:
            uploads.receive(upload, self.asked["offset"], length, request._request)
        except uploads.Hole as error:
            raise Conflict(str(error)) from None
        except InputError as error:
            raise ValidationError(f"The file {error}.") from None
        return self.answer(upload)

    def _upload(self, pk: int) -> Upload:
        if upload := self.uploads().filter(pk=pk).first():
            return upload
        raise NotFound("This token can see no such recording.")


def _length_of(request: Request) -> int:
    if (length := length_of(request)) is None:
        raise LengthRequired
    return length
