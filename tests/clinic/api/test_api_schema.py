"""Requests made from the schema, sound and unsound, sent to the site within this process."""

import schemathesis
from django.core.wsgi import get_wsgi_application
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given
from hypothesis import settings as hypothesis_settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from clinic.services import snapshots

CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
BRIEFLY = hypothesis_settings(
    max_examples=3,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def test_the_schema_is_valid_and_its_requests_meet_no_server_error(add_day, script, settings):
    settings.API_REQUESTS_A_MINUTE = 10**6
    add_day("PD1", 2)
    reader, gateway = script(), script("upload")
    route = {
        "id": reader.member.study_id,
        "recording_id": gateway.post("recordings/", {"name": "a", "size": 999}).json()["id"],
        "snapshot_id": snapshots.lock(reader.member.study, "lock", None, formats=["csv"]).pk,
    }
    validate_schema(reader.get("/api/v1/schema/").json())
    assert not GENERATOR_STATS  # it had to guess at nothing
    schema, answers = (
        schemathesis.openapi.from_wsgi("/api/v1/schema/", get_wsgi_application()),
        set(),
    )

    def attempt(case):
        holder = reader if case.method.upper() == "GET" else gateway
        case.path_parameters = {name: route[name] for name in case.path_parameters}
        headers = {"Authorization": f"Bearer {holder.secret}"}
        response = case.call(headers=headers)
        case.validate_response(response, checks=CHECKS)
        answers.add((case.operation.label, response.status_code))

    operations = [one.ok() for one in schema.get_all_operations()]
    for operation in operations:
        for mode in GenerationMode:
            BRIEFLY(given(operation.as_strategy(generation_mode=mode))(attempt))()
    reads = {one.label for one in operations if one.method == "get"}
    assert {label for label, status in answers if status == 200} >= reads
