"""An export as a folder."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from clinic.database import consistent_reads
from clinic.exports.dataset import Dataset
from clinic.exports.files import MANIFEST, files_of
from clinic.models import Study


def export_study(
    study: Study, folder: Path, format: str = "csv", *, pseudonymous: bool = False
) -> dict[str, Any]:
    """Write the study as it stands at one moment, and return the manifest.

    An earlier export in the folder is replaced only once this one is whole.
    """
    folder.mkdir(parents=True, exist_ok=True)
    dataset, written = Dataset.of(study, pseudonymous=pseudonymous), []
    with TemporaryDirectory(prefix=".export-", dir=folder) as scratch, consistent_reads():
        for file in files_of(dataset, format):
            written.append(path := Path(scratch, file.name))
            with path.open("wb") as writer:
                writer.writelines(file.chunks)
        for path in written:
            path.replace(folder / path.name)
    manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
    return manifest
