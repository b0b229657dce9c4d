"""Whole datasets as zips: as the study stands, or as a snapshot locked it."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponseBase
from django.urls import reverse
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from clinic.api.errors import Conflict
from clinic.api.parameters import Parameters
from clinic.api.views.base import ApiView, Keyed, ListView, in_order
from clinic.exports.files import FORMATS
from clinic.exports.responses import export_response, snapshot_response
from clinic.models import Snapshot, SnapshotFile
from localisation.errors import InputError


class InFormat(Parameters):
    format = serializers.ChoiceField(
        list(FORMATS),
        default="csv",
        error_messages={"invalid_choice": f"Choose from {', '.join(FORMATS)}."},
    )


class OfExport(InFormat):
    pseudonymous = serializers.BooleanField(
        default=False, help_text="Replace each participant's code, and shift their dates."
    )


class Export(ApiView):
    """Every table as it stands at one moment, with a manifest. It counts as 100 requests."""

    ability, cost = "export", 100
    parameters = OfExport

    def get(self, request: Request, pk: int) -> HttpResponseBase:
        return export_response(self.user, self.study, **self.asked)


class SnapshotFileSerializer(serializers.ModelSerializer[SnapshotFile]):
    url = serializers.SerializerMethodField()
    sha256 = serializers.CharField(source="checksum")

    class Meta:
        model = SnapshotFile
        fields = ("format", "url", "size", "sha256")

    def get_url(self, file: SnapshotFile) -> str:
        route = self.context["study"].pk, file.snapshot_id
        path = reverse("api:snapshot", args=route, query={"format": file.format})
        return self.context["request"].build_absolute_uri(path)


class SnapshotSerializer(serializers.ModelSerializer[Snapshot]):
    locked_by = serializers.CharField(allow_null=True, help_text="Null for a command.")
    files = SnapshotFileSerializer(many=True)
    simulated = serializers.BooleanField(source="study.simulated")

    class Meta:
        model = Snapshot
        fields = (
            *("id", "name", "pseudonymous", "out_of_date", "locked_at", "locked_by"),
            *("voided_at", "voided_because", "files", "simulated"),
        )


class Snapshots(ListView):
    """Locked snapshots, oldest first, with the address and checksum of each format."""

    ability = "export"
    serializer = SnapshotSerializer

    def rows(self, after: Any, wanted: int) -> Iterator[Keyed]:
        found = self.study.snapshots.select_related("locked_by").prefetch_related("files")
        return in_order(found, after, wanted)


class SnapshotZip(ApiView):
    """The bytes that were locked, or 409 if the snapshot is void. It counts as 10 requests."""

    ability, cost = "export", 10
    parameters = InFormat

    def get(self, request: Request, pk: int, snapshot_pk: int) -> HttpResponseBase:
        snapshot = self.study.snapshots.filter(pk=snapshot_pk).first()
        if not snapshot or not (file := snapshot.files.filter(**self.asked).first()):
            raise NotFound("The study has no such snapshot, or it was not locked in that format.")
        try:
            return snapshot_response(self.user, file)
        except InputError as error:
            raise Conflict(str(error)) from None
