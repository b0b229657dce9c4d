"""Where an export's numbers came from. Like the tables, it holds no ids or times of computing."""

from dataclasses import asdict
from importlib.metadata import version
from operator import itemgetter
from typing import Any

from clinic.endpoints import periods_of
from clinic.exports.pseudonyms import REMOVED, Pseudonyms
from clinic.exports.schema import Table
from clinic.models import Analysis, Job, Setup, Study, Upload
from clinic.pipeline.runner import STAGES

NOTICE = "Research software, not a medical device. An estimate is not a diagnosis."


def describe_study(study: Study, pseudonyms: Pseudonyms | None) -> dict[str, Any]:
    analysis = Analysis.objects.filter(study=study).first()
    setups = Setup.objects.filter(home__study=study).select_related("home")
    uploads = study.uploads.filter(state=Upload.State.STORED).values_list(
        "name", "checksum", "size"
    )
    behind = study.jobs.of_results().out_of_date().select_related("participant", "setup__home")
    described = {
        "study": study.name,
        "simulated": study.simulated,
        "notice": NOTICE,
        "software": {"name": "homegait", "version": version("homegait")},
        "method_versions": {
            Job.Stage(n).label.lower(): s.version for n, s in STAGES.items() if s.version
        },
        "settings": asdict(study.rules),
        "alert_thresholds": asdict(study.thresholds),
        "periods": [asdict(period) for period in periods_of(study)],
        "homes": [
            _setup(one) for one in sorted(setups, key=lambda s: (s.home.name, s.applies_from))
        ],
        "classifier_validation": analysis and analysis.validation,
        "inputs": [{"name": n, "sha256": c, "bytes": size} for n, c, size in sorted(uploads)],
        "out_of_date": sorted(map(str, behind)),
        "pseudonymous": bool(pseudonyms),
    }
    return described | (_without_names(described, pseudonyms) if pseudonyms else {})


def _without_names(described: dict[str, Any], pseudonyms: Pseudonyms) -> dict[str, Any]:
    """Name what is kept, so that whatever the manifest gains later stays out."""

    def only(whole: dict[str, Any] | None, *names: str) -> dict[str, Any] | None:
        return whole and {name: whole[name] for name in names}

    homes = (
        {
            "name": pseudonyms.name("home", home["name"]),
            "localiser": only(home["localiser"], "method", "sha256", "labelled_s", "verdict"),
            **(only(home, "rooms", "hubs", "gateways", "doors", "pairs") or {}),
        }
        for home in described["homes"]
    )
    inputs = sorted(described["inputs"], key=itemgetter("sha256"))
    return {
        "homes": sorted(homes, key=itemgetter("name")),
        "inputs": [only(one, "sha256", "bytes") for one in inputs],
        "out_of_date": [REMOVED for _ in described["out_of_date"]],
    }


def describe_table(table: Table) -> dict[str, Any]:
    return {
        "row": table.row,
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
            "verdict": localiser.get_grade_display(),  # None if it was not tested
        },
    }
