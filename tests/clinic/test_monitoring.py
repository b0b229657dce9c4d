import socket
from datetime import timedelta
from smtplib import SMTPServerDisconnected
from unittest.mock import Mock

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.db.models import F
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from clinic.models import Job, Night, Upload
from clinic.services import nights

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


@pytest.fixture
def operated(nurse, settings):
    settings.SENDS_EMAIL, settings.OPERATOR_EMAILS = True, ["operator@example.org"]
    return nurse.memberships.get().study


def hours_pass(hours):
    Night.objects.update(started_at=F("started_at") - timedelta(hours=hours))


def test_night_that_did_not_run_or_finish_is_told_once_and_shown(
    operated, run, read, metrics, mailoutbox
):
    def told():
        nights.alert_operators()
        nights.alert_operators()
        is_shown = "Tell whoever runs the server" in read("jobs", operated.pk)
        assert metrics()["homegait_night_late",] == is_shown
        return len(mailoutbox), is_shown

    assert told() == (0, False)
    operated.uploads.create(size=1, state=Upload.State.STORED)
    Upload.objects.update(uploaded_at=timezone.now() - timedelta(2))
    assert told() == (1, True)  # no night has ever run
    run("nightly")
    hours_pass(25)
    assert told() == (1, False)
    hours_pass(2)
    run("nightly")  # which tells of the one that it missed
    assert told() == (2, False)
    nights.begin()
    hours_pass(11)
    assert told() == (2, False)
    hours_pass(2)
    assert told() == (3, True)
    run("nightly")
    assert told() == (3, False)
    assert ["has not finished" in one.body for one in mailoutbox] == [False, False, True]
    assert {one.to[0] for one in mailoutbox} == {"operator@example.org"}


@pytest.mark.parametrize(
    ("error", "tries"), [(ConnectionRefusedError, 2), (SMTPServerDisconnected, 1)]
)
def test_email_is_tried_again_only_if_it_surely_did_not_go(operated, monkeypatch, error, tries):
    nights.begin()
    hours_pass(13)
    monkeypatch.setattr(EmailBackend, "send_messages", send := Mock(side_effect=error))
    nights.alert_operators()
    nights.alert_operators()
    assert send.call_count == tries
