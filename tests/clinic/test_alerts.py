"""Alerts as rows: what the nightly work and staff do to them, and the daily email."""

import io
import socket
from dataclasses import replace
from datetime import date, timedelta

import pandas as pd
import pytest
from django.core.management import CommandError
from django.db import transaction
from django.db.models import F
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from clinic.models import Alert, Analysis, Job, Membership, Participant, Study, User
from clinic.services import alerts
from clinic.services.digests import send_digests
from medstate.alerts.episodes import GATEWAY_FAULT, SLOWDOWN, Episode

TODAY = timezone.now().date()
SLOW = Episode(SLOWDOWN, TODAY - timedelta(9), TODAY - timedelta(5), TODAY, "medium", "Slower.")
FAULT = replace(SLOW, kind=GATEWAY_FAULT)


@pytest.fixture
def person(settings):
    settings.SENDS_EMAIL = True
    study = Study.objects.create(name="trial")
    for role in ("clinician", "researcher", "reviewer"):
        user = User.objects.create_user(role, f"{role}@example.org")
        study.members.create(user=user, **{role: True})
    home = study.homes.create(name="house", timezone="Europe/London")
    return study.participants.create(code="PD1", group="PD", home=home)


def night(person, *episodes):
    with transaction.atomic():
        alerts.reconcile(person, episodes, person.alerts.all())
    assert send_digests(person.study_id) == []
    return [alert.status for alert in person.alerts.order_by("pk")]


def days_pass(days):
    Alert.objects.update(due_at=F("due_at") - timedelta(days))
    Membership.objects.update(emailed_at=F("emailed_at") - timedelta(days))


def browser_of(username):
    client = Client()
    client.force_login(User.objects.get(username=username))
    return client


def post(username, kind=SLOWDOWN, **form):
    url = reverse("alert", args=[Alert.objects.get(kind=kind).pk])
    return browser_of(username).post(url, form, follow=True)


def test_episode_keeps_one_alert_and_its_state_until_its_data_goes(person):
    night(person, SLOW)
    assert "acknowledged" in post("clinician", state="acknowledged").text
    assert night(person, replace(SLOW, last=TODAY + timedelta(1), evidence="Still.")) == [
        "acknowledged"
    ]
    assert Alert.objects.get().evidence == "Still."
    assert night(person) == ["withdrawn"]
    assert "has been withdrawn" in post("clinician", state="resolved", note="x").text
    assert night(person, SLOW) == ["acknowledged"]
    later = Episode(SLOWDOWN, *[TODAY + timedelta(30)] * 3, "medium", "Again.")
    assert night(person, SLOW, later) == ["acknowledged", "open"]


def test_resolving_takes_a_note_and_holds_unless_it_becomes_severe(person):
    night(person, SLOW)
    assert "Say in the note" in post("clinician", state="resolved", note="  ").text
    page = post("clinician", state="resolved", note="<script>dose raised</script>").text
    assert "&lt;script&gt;dose raised" in page
    assert night(person, replace(SLOW, evidence="Still.")) == ["resolved"]
    assert night(person, replace(SLOW, severity="high")) == ["open"]


def test_resolved_fault_reopens_when_later_days_have_it_too(person):
    night(person, replace(FAULT, last=TODAY - timedelta(2)))
    post("researcher", GATEWAY_FAULT, state="resolved", note="Plugged in.")
    assert night(person, FAULT) == ["resolved"]
    assert night(person, replace(FAULT, last=TODAY + timedelta(2))) == ["open"]


def test_snooze_holds_for_everyone_and_then_the_alert_is_sent_again(person, mailoutbox):
    night(person, SLOW)
    post("clinician", state="snoozed", snooze_days=3)
    days_pass(2)
    assert night(person, SLOW) == ["snoozed"]
    assert "snoozed" in browser_of("clinician").get(reverse("alerts")).text
    assert len(mailoutbox) == 1
    days_pass(2)
    assert night(person, SLOW) == ["open"]
    assert len(mailoutbox) == 2


def test_each_kind_goes_to_its_own_role(person, mailoutbox):
    night(person, SLOW, FAULT)
    links = {one.kind: reverse("alert", args=[one.pk]) for one in Alert.objects.all()}
    sent = {
        mail.to[0]: [k for k, link in links.items() if link in mail.body] for mail in mailoutbox
    }
    assert sent == {"clinician@example.org": [SLOWDOWN], "researcher@example.org": [GATEWAY_FAULT]}
    for mail in mailoutbox:
        text = (mail.subject + mail.body).lower()
        assert not any(word in text for word in ("pd1", "slow", "medium", "gateway", "trial"))
    assert links[SLOWDOWN] not in browser_of("researcher").get(reverse("alerts")).text
    for username, kind in [("researcher", SLOWDOWN), ("reviewer", GATEWAY_FAULT)]:
        assert post(username, kind, state="acknowledged").status_code == 404
    assert post("researcher", GATEWAY_FAULT, state="acknowledged").status_code == 200


def test_an_assigned_alert_reaches_its_assignee_who_may_then_act(person, mailoutbox):
    night(person, SLOW, FAULT)
    users = dict(User.objects.values_list("username", "pk"))
    for username in ("researcher", "reviewer"):
        assert "valid choice" in post("clinician", state="assign", assignee=users[username]).text
    assert post("clinician", GATEWAY_FAULT, state="acknowledged").status_code == 404
    days_pass(1)
    page = post("researcher", GATEWAY_FAULT, state="acknowledged", assignee=users["clinician"])
    assert "assigned to clinician" in page.text
    assigned = browser_of("clinician").get(reverse("alerts"), {"show": "assigned"})
    assert [alert.kind for alert in assigned.context["rows"]] == [GATEWAY_FAULT]
    night(person, SLOW, FAULT)
    assert [mail.to for mail in mailoutbox[2:]] == [["clinician@example.org"]]
    assert post("clinician", GATEWAY_FAULT, state="resolved", note="Rang.").status_code == 200
    assert "cannot be assigned" in post("researcher", GATEWAY_FAULT, state="assign").text


def test_one_email_a_day_and_only_with_news(person, mailoutbox):
    another = Episode(SLOWDOWN, *[TODAY + timedelta(30)] * 3, "medium", "Again.")
    for episodes, days, sent in [([SLOW], 0, 1), ([SLOW], 1, 1), ([SLOW, another], 0, 2)]:
        days_pass(days)
        night(person, *episodes)
        night(person, *episodes)
        assert len(mailoutbox) == sent
    assert mailoutbox[1].body.startswith("1 alert is waiting")


def test_old_findings_are_stored_with_no_email(person, mailoutbox):
    old = [Episode(SLOWDOWN, *[date(2020, month, 1)] * 3, "high", "Old.") for month in range(1, 9)]
    assert night(person, *old) == ["open"] * 8
    assert mailoutbox == []


def test_email_that_cannot_be_sent_is_reported_and_tried_again(person, settings, run, tmp_path):
    def send_by(backend, **options):
        path = f"django.core.mail.backends.{backend}.EmailBackend"
        settings.MAILERS = {"default": {"BACKEND": path, "OPTIONS": options}}

    with transaction.atomic():
        alerts.reconcile(person, [SLOW], person.alerts.all())
    with socket.socket() as deaf:  # bound and not listening, so it refuses
        deaf.bind(("127.0.0.1", 0))
        send_by("smtp", host="127.0.0.1", port=deaf.getsockname()[1])
        with pytest.raises(CommandError, match="the email to clinician was not sent"):
            run("nightly")
    send_by("filebased", file_path=tmp_path / "mail")
    run("nightly")
    assert len(list((tmp_path / "mail").iterdir())) == 1


def test_silence_raises_an_alert_that_an_excluded_period_withdraws(run, folder, edit, export):
    def exported():
        run("import_study", folder)
        run("nightly")
        return pd.read_csv(io.StringIO(export()["alerts.csv"]))

    assert exported().empty
    edit("participants.csv", lambda people: people.assign(ended=["2025-06-03", "2025-06-09"]))
    (alert,) = exported().itertuples()
    assert (alert.participant, alert.kind, alert.status) == ("PD1", "no_data", "open")
    assert alert.raised == "2025-06-06T00:00:00.000+01:00"
    (folder / "excluded.csv").write_text(
        "participant,start,end,reason\nPD1,2025-06-03,2025-06-09,=Away\xa0now\n"
    )
    assert exported().status.tolist() == ["withdrawn"]
    windows = pd.read_csv(io.StringIO(export()["windows.csv"]))
    assert (windows.unusable_reason == "Excluded: =Away now").sum() == 4
    edit("excluded.csv", lambda periods: periods.assign(end="2025-06-03"))
    assert exported().status.tolist() == ["open"]


def test_a_night_with_no_new_files_still_notices_that_days_pass(run, folder, edit, monkeypatch):
    edit("participants.csv", lambda people: people.assign(ended=""))
    run("import_study", folder)
    analyses = set()
    for day, count in [("2025-06-06", 0), ("2025-06-07", 2), ("2025-08-01", 2)]:
        monkeypatch.setattr(timezone, "now", pd.Timestamp(f"{day} 02:00Z").to_pydatetime)
        run("nightly")
        assert Alert.objects.count() == count
        analyses.add(Analysis.objects.get().pk)
    assert len(analyses) == 1  # the findings do not rest on the date
    monkeypatch.setattr(timezone, "now", pd.Timestamp("2025-08-02 02:00Z").to_pydatetime)
    assert run("nightly") == "Nothing was out of date.\n"
    assert not Job.objects.out_of_date()


def test_thresholds_and_usual_doses_follow_the_folder(run, folder, edit):
    run("import_study", folder)
    with (folder / "study.toml").open("a") as toml:
        toml.write("\n[alerts]\nslowdown_percent = 20\n")
    edit("participants.csv", lambda people: people.assign(**{"Usual Doses": ["", "12:30; 8:00"]}))
    run("import_study", folder)
    assert Study.objects.get().thresholds.slowdown_percent == 20
    assert Participant.objects.get(code="PD1").usual_doses == "08:00 12:30"
    edit("participants.csv", lambda people: people.assign(usual_doses="8am"))
    with pytest.raises(CommandError, match="line 2: usual_doses '8am' is not a list of times"):
        run("import_study", folder)
