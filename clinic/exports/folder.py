"""A study's results as a folder of tables, with a manifest."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from clinic.database import consistent_reads
from clinic.exports.csv import write_csv
from clinic.exports.manifest import describe_study, describe_table
from clinic.exports.tables import TABLES
from clinic.models import Study
from clinic.storage import checksum_of


def export_study(study: Study, folder: Path) -> dict[str, Any]:
    """Write the study as it stands at one moment, and return the manifest.

    An earlier export in the folder is replaced only once this one is whole.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".export-", dir=folder) as scratch, consistent_reads():
        manifest: dict[str, Any] = describe_study(study) | {"outputs": {}}
        for table in TABLES:
            file = Path(scratch, f"{table.name}.csv")
            rows = write_csv(table, study, file)
            manifest["outputs"][file.name] = describe_table(table, checksum_of(file), rows)
        text = json.dumps(manifest, indent=2, sort_keys=True, ensure_ascii=False)
        Path(scratch, "manifest.json").write_text(text + "\n")
        for name in [*manifest["outputs"], "manifest.json"]:
            Path(scratch, name).replace(folder / name)
    return manifest
