"""Files that a page hands over."""

import io
from datetime import datetime

from django.http import FileResponse
from django.utils.cache import add_never_cache_headers
from django.utils.text import slugify

from clinic.models import Home
from localisation.intervals import Rows, as_eaf


def eaf_download(home: Home, whose: str, kind: str, rows: Rows, zero_ms: int) -> FileResponse:
    """Its name gives the time of its zero, by the home's clock."""
    zero = datetime.fromtimestamp(zero_ms / 1000, home.zone)
    kind = f"simulated, {kind}" if home.study.simulated else kind
    name = f"{slugify(f'{whose} {kind}')}-from-{zero:%Y-%m-%dT%H%M%S}.eaf"
    file = io.BytesIO(as_eaf(f"room ({kind})", rows, zero_ms))
    response = FileResponse(file, as_attachment=True, filename=name, content_type="text/x-eaf+xml")
    add_never_cache_headers(response)
    return response
