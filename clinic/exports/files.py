"""An export in each format: its files, and then their manifest."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from clinic.exports import csv, dataset_json, fhir, parquet, redcap
from clinic.exports.dataset import Dataset, File
from clinic.exports.manifest import describe_study, describe_table

MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Format:
    title: str
    files: Callable[[Dataset], Iterator[File]]


FORMATS = {
    "csv": Format("CSV", csv.files),
    "parquet": Format("Parquet", parquet.files),
    "dataset-json": Format("CDISC Dataset-JSON", dataset_json.files),
    "fhir": Format("FHIR R4", fhir.files),
    "redcap": Format("REDCap", redcap.files),
}


def files_of(dataset: Dataset, format: str) -> Iterator[File]:
    """Read each to its end before asking for the next, all within `consistent_reads`."""
    outputs: dict[str, Any] = {}

    def noted(file: File) -> Iterator[bytes]:
        digest = hashlib.sha256()
        for chunk in file.chunks:
            digest.update(chunk)
            yield chunk
        outputs[file.name] = {"sha256": digest.hexdigest()}
        if file.table:
            outputs[file.name] |= describe_table(file.table) | {
                "rows": dataset.rows[file.table.name]
            }

    for file in FORMATS[format].files(dataset):
        yield File(file.name, noted(file))
    manifest = describe_study(dataset.study, dataset.pseudonyms)
    manifest |= {"format": format, "outputs": outputs}
    text = json.dumps(manifest, indent=2, sort_keys=True, ensure_ascii=False)
    yield File(MANIFEST, [f"{text}\n".encode()])
