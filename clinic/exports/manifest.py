"""Where an export's numbers came from. Like the tables, it holds no ids or times of computing."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from clinic.exports.schema import Table
from clinic.models import Analysis, Job, Setup, Study, Upload
from clinic.pipeline.runner import STAGES


def describe_study(study: Study) -> dict[str, Any]:
    analysis = Analysis.objects.filter(study=study).first()
    setups = Setup.objects.filter(home__study=study).select_related("home")
    uploads = study.uploads.filter(state=Upload.State.STORED).values_list(
        "name", "checksum", "size"
    )
    behind = study.jobs.of_results().out_of_date().select_related("participant", "setup__home")
    return {
        "study": study.name,
        "simulated": study.simulated,
        "notice": "Research software, not a medical device. An estimate is not a diagnosis.",
        "software": {"name": "homegait", "version": version("homegait")},
        "method_versions": {Job.Stage(n).label.lower(): s.version for n, s in STAGES.items()},
        "settings": asdict(study.rules),
        "alert_thresholds": asdict(study.thresholds),
        "homes": [
            _setup(one) for one in sorted(setups, key=lambda s: (s.home.name, s.applies_from))
        ],
        "classifier_validation": analysis and analysis.validation,
        "inputs": [{"name": n, "sha256": c, "bytes": size} for n, c, size in sorted(uploads)],
        "out_of_date": sorted(map(str, behind)),
    }


def describe_table(table: Table, checksum: str, rows: int) -> dict[str, Any]:
    return {
        "row": table.row,
        "rows": rows,
        "sha256": checksum,
        "columns": [
            {"name": one.name, "type": one.type, "meaning": one.meaning, "unit": one.unit}
            for one in table.columns
        ],
    }


def _setup(setup: Setup) -> dict[str, Any]:
    localiser = setup.localiser()
    return {
        "name": setup.home.name,
        "from": setup.applies_from.isoformat() if setup.is_a_change else None,
        **asdict(setup.describe()),
        "localiser": localiser
        and {
            "method": localiser.method,
            "sha256": localiser.checksum,
            "labels": localiser.inputs["labels"],
            "labelled_s": localiser.labelled_s,
        },
    }
