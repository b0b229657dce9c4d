"""Exports as downloads, for pages and the API alike. Each is noted in the audit trail."""

import pandas as pd
from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from django.utils.cache import add_never_cache_headers
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from clinic.exports.archive import stream_zip, zip_name
from clinic.exports.pseudonyms import Pseudonyms
from clinic.models import SnapshotFile, Study, User
from clinic.services import snapshots
from clinic.services.exports import note_export
from localisation.tidy import inert


def export_response(
    user: User, study: Study, format: str, *, pseudonymous: bool = False
) -> StreamingHttpResponse:
    """The caller has checked that the user may export, and that the format is in FORMATS."""
    name = zip_name(study, format, pseudonymous=pseudonymous)
    note_export(user, study, study.participants.all(), name)
    response = StreamingHttpResponse(
        stream_zip(study, format, pseudonymous=pseudonymous),
        content_type="application/zip",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
    add_never_cache_headers(response)
    return response


def snapshot_response(user: User, file: SnapshotFile) -> FileResponse:
    """Raise InputError if the snapshot is void, or its file is lost or damaged."""
    snapshot, content = file.snapshot, snapshots.opened(file)
    study = snapshot.study
    name = zip_name(study, file.format, pseudonymous=snapshot.pseudonymous, snapshot=snapshot.name)
    note_export(user, study, snapshot.participants.all(), name)
    response = FileResponse(
        content, as_attachment=True, filename=name, content_type="application/zip"
    )
    add_never_cache_headers(response)
    return response


def key_response(user: User, study: Study) -> HttpResponse:
    """Give what joins a pseudonymous export to the trial's other data."""
    pseudonyms, people = Pseudonyms.of(study), study.participants.order_by("code")
    key = pd.DataFrame(
        [
            (one.code, pseudonyms.name("participant", one.code), pseudonyms.shift(one.code).days)
            for one in people
        ],
        columns=["participant", "pseudonym", "shift_days"],
    ).assign(participant=lambda key: inert(key.participant), simulated=str(study.simulated).lower())
    name = slugify(f"{study} key") + ".csv"
    note_export(user, study, people, name)
    response = HttpResponse(
        key.to_csv(index=False),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )
    add_never_cache_headers(response)
    return response
