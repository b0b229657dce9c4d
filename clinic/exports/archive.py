"""An export as one zip, which is sent as it is made."""

from collections.abc import Iterator
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.utils.text import slugify

from clinic.database import consistent_reads
from clinic.exports.dataset import Dataset
from clinic.exports.files import files_of
from clinic.exports.pipe import Pipe
from clinic.models import Study


def stream_zip(study: Study, format: str, *, pseudonymous: bool = False) -> Iterator[bytes]:
    """Yield the study as it stands at one moment. No transaction may be open."""
    dataset = Dataset.of(study, pseudonymous=pseudonymous)
    with consistent_reads():
        yield from zipped(dataset, format)


def zipped(dataset: Dataset, format: str) -> Iterator[bytes]:
    """Its entries have no date. If it is cut short it has no directory, and does not open."""
    pipe = Pipe()
    with ZipFile(pipe, "w") as archive:
        for file in files_of(dataset, format):
            entry = ZipInfo(file.name)
            entry.compress_type, entry.compress_level = ZIP_DEFLATED, 1
            with archive.open(entry, "w", force_zip64=True) as writer:
                for chunk in file.chunks:
                    writer.write(chunk)
                    if ready := pipe.drain():
                        yield ready
    yield pipe.drain()


def zip_name(study: Study, format: str, *, pseudonymous: bool = False, snapshot: str = "") -> str:
    words = study.name, snapshot, "simulated" * study.simulated, "pseudonymous" * pseudonymous
    return slugify(" ".join([*words, format])) + ".zip"
