import socket

import pytest
from prometheus_client.parser import text_string_to_metric_families

from clinic.models import Job

BEARER = {"Authorization": "Bearer secret"}


@pytest.fixture
def metrics(client, settings, monkeypatch):
    def metrics():
        text = client.get("/metrics", headers=BEARER).text
        assert "trial" not in text and "PD1" not in text
        families = text_string_to_metric_families(text)
        return {(s.name, *s.labels.values()): s.value for one in families for s in one.samples}

    settings.METRICS_TOKEN = "secret"
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("CELERY_BROKER_URL", f"redis://127.0.0.1:{deaf.getsockname()[1]}")
        yield metrics


def test_health_needs_no_sign_in_and_metrics_need_their_token(client, settings):
    health = client.get("/health/")
    assert (health.status_code, health.content) == (200, b"")
    for offered in ("Bearer secret", "Bearer "):
        assert client.get("/metrics", headers={"Authorization": offered}).status_code == 404
    settings.METRICS_TOKEN = "secret"
    for offered in ("", "secret", "Bearer secre", "Bearer sécret"):
        assert client.get("/metrics", headers={"Authorization": offered}).status_code == 401


def test_metrics_follow_the_jobs_and_the_night(run, folder, metrics):
    run("import_study", folder)
    before = metrics()
    assert before["homegait_jobs", "day", "waiting"] == 4
    assert before["homegait_broker_up",] == before["homegait_night_start_timestamp_seconds",] == 0
    run("nightly")
    Job.objects.filter(stage=Job.Stage.STUDY).update(state=Job.State.FAILED)
    after = metrics()
    assert [key[1:] for key in after if key[0] == "homegait_jobs" and after[key]] == [
        ("study", "failed")
    ]
    start, finish = (after[f"homegait_night_{e}_timestamp_seconds",] for e in ("start", "finish"))
    assert 0 < start < finish
