"""Windows as FHIR R4 Observations, with a file of NDJSON for each type of resource."""

import json
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import Any
from uuid import UUID, uuid5

from clinic import queries
from clinic.exports.dataset import Dataset, File
from clinic.exports.manifest import NOTICE
from clinic.exports.schema import Column
from clinic.exports.tables import TABLE
from medstate.classifier import SCORES

type Json = dict[str, Any]

CODE_SYSTEM = UUID("6f1c7a52-3b0e-4c59-9d47-a8e2b51f0c93")  # homegait's own; never change it
_HL7 = "http://terminology.hl7.org/CodeSystem"
_POOR = "The walks may be wrong: the localiser was not good enough in its test."
_COLUMNS = {column.name: column for column in TABLE["windows"].columns}
_VALUE = _COLUMNS["walks"]
_COMPONENTS = [
    column
    for column in _COLUMNS.values()
    if column is not _VALUE
    and (column.type in ("integer", "number") or column.name == "recorded_state")
]


def files(dataset: Dataset) -> Iterator[File]:
    meta = _meta(dataset)

    def file(kind: str, resources: Iterable[Json]) -> File:
        whole = ({"resourceType": kind} | meta | one for one in resources)
        lines = (json.dumps(one, separators=(",", ":"), allow_nan=False) for one in whole)
        return File(f"{kind}.ndjson", (f"{line}\n".encode() for line in lines))

    study = uuid5(CODE_SYSTEM, dataset.study.name)
    windows = (row for part in dataset.parts(TABLE["windows"]) for row in queries.records(part))
    yield file("CodeSystem", [_code_system()])
    yield file("Device", [_device(study)])
    yield file("Patient", (_patient(study, dataset.code_of(one)) for one in dataset.people))
    yield file("Observation", (_observation(study, window) for window in windows))


def _meta(dataset: Dataset) -> Json:
    labels = [
        *[{"system": f"{_HL7}/v3-ActReason", "code": "HTEST"}] * dataset.study.simulated,
        *[{"system": f"{_HL7}/v3-ObservationValue", "code": "PSEUDED"}] * bool(dataset.pseudonyms),
    ]
    return {"meta": {"security": labels}} if labels else {}


def _code_system() -> Json:
    return {
        "id": str(CODE_SYSTEM),
        "url": CODE_SYSTEM.urn,
        "name": "HomegaitWindowMeasures",
        "status": "active",
        "caseSensitive": True,
        "content": "complete",
        "concept": [
            {"code": one.name, "definition": one.meaning} for one in (_VALUE, *_COMPONENTS)
        ],
    }


def _device(study: UUID) -> Json:
    return {
        "id": str(study),
        "deviceName": [{"name": "homegait", "type": "model-name"}],
        "version": [{"value": version("homegait")}],
        "note": [{"text": NOTICE}],
    }


def _patient(study: UUID, code: str) -> Json:
    return {"id": str(uuid5(study, code)), "identifier": [{"system": study.urn, "value": code}]}


def _observation(study: UUID, window: Json) -> Json:
    """Its id follows from the person and the time, so that loading it again updates it."""
    patient = uuid5(study, window["participant"])
    period = {edge: window[edge].isoformat(timespec="milliseconds") for edge in ("start", "end")}
    observation = {
        "id": str(uuid5(patient, period["start"])),
        "status": "preliminary",  # a late upload or a new localiser changes it
        "category": [{"coding": [{"system": f"{_HL7}/observation-category", "code": "activity"}]}],
        "subject": {"reference": f"Patient/{patient}"},
        "device": {"reference": f"Device/{study}"},
        "effectivePeriod": period,
    }
    if why := window["unusable_reason"]:
        return observation | _result(_VALUE, None, why)
    reasons = dict.fromkeys(SCORES, window["no_probability_reason"])
    result, *components = (
        _result(one, window[one.name], reasons.get(one.name)) for one in (_VALUE, *_COMPONENTS)
    )
    notes = [window["note"], window["poor_localiser"] and _POOR]
    note = {"note": [{"text": text} for text in notes if text]} if any(notes) else {}
    return observation | result | note | {"component": components}


def _result(column: Column, value: Any, why_missing: str | None) -> Json:
    """Give a value or the reason for having none, never both (rule obs-6)."""
    coding = {"system": CODE_SYSTEM.urn, "code": column.name}
    code = {"code": {"coding": [coding], "text": column.name.replace("_", " ")}}
    if value is None:
        unknown = {"coding": [{"system": f"{_HL7}/data-absent-reason", "code": "unknown"}]}
        return code | {"dataAbsentReason": unknown | ({"text": why_missing} if why_missing else {})}
    if column.type == "string":
        return code | {"valueString": value}
    unit = column.unit or "1"
    quantity = {"value": value, "unit": unit, "system": "http://unitsofmeasure.org", "code": unit}
    return code | {"valueQuantity": quantity}
