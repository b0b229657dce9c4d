"""The list of participants, from stored glances and alerts."""

from dataclasses import asdict
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from clinic.models import Analysis, Job, ParticipantFinding, Study
from medstate.alerts.episodes import NOT_WORN, SLOWDOWN
from medstate.overview import Glance
from medstate.sentences import NOTABLE, QUIET, UNKNOWN


def ago(days):
    return timezone.now().date() - timedelta(days)


@pytest.fixture
def enrol(member):
    study = Study.objects.create(name="trial")
    home = study.homes.create(name="house", timezone="UTC")
    analysis = Analysis.objects.create(study=study, wilcoxon=[])
    member("clinician")

    def enrol(code, verdict=QUIET, *, last=1, usable=1, percent=0, alert=None, **fields):
        person = study.participants.create(code=code, home=home, **{"group": "PD"} | fields)
        if verdict:
            dates, fortnight = (ago(100), ago(last), ago(usable)), ([5.0] * 14, [3600.0] * 13 + [0])
            glance = Glance(*dates, "", verdict, "The headline", percent, *fortnight, {}, {}, {})
            ParticipantFinding.objects.create(
                analysis=analysis, participant=person, patterns=[], glance=asdict(glance)
            )
        if alert:
            kind, state = alert
            when = {"first": ago(3), "raised": ago(2), "due_at": timezone.now()}
            person.alerts.create(kind=kind, state=state, severity="medium", **when)

    return enrol


def listed(client, **query):
    return {row.person.code: row for row in client.get("/", query).context["rows"]}


def test_those_who_need_attention_come_first_and_no_data_never_looks_fine(client, enrol):
    enrol("a quiet")
    enrol("a control", NOTABLE, group="HC")
    enrol("b ended", last=50, usable=50, ended=ago(50))
    enrol("c new", UNKNOWN)
    enrol("d seen", NOTABLE, alert=(SLOWDOWN, "acknowledged"))
    enrol("e wearing off", NOTABLE)
    enrol("f band", alert=(NOT_WORN, "open"))
    enrol("g never", None)
    enrol("h nightly stopped", last=6, usable=6)
    enrol("i unusable", usable=6, alert=(NOT_WORN, "resolved"))
    enrol("j slower", NOTABLE, last=9, usable=9, alert=(SLOWDOWN, "open"))
    rows = listed(client)
    assert [(code[0], row.status) for code, row in rows.items()] == [
        ("j", "attention"),
        *[(code, "no-data") for code in "ghi"],
        ("f", "equipment"),
        ("e", "look"),
        ("d", "in-hand"),
        ("c", "unknown"),
        *[("a", "quiet")] * 2,
        ("b", "ended"),
    ]
    stopped = rows["h nightly stopped"]
    assert "Nothing usable after" in stopped.reason
    assert "headline" not in stopped.reason
    assert stopped.slowdowns == [5] * 10 + [None] * 4
    assert len(stopped.worn_s) == 9
    assert (stopped.mean_worn_s, rows["g never"].mean_worn_s) == (3600, None)
    assert "Nothing usable after" in rows["j slower"].reason

    assert "has failed" not in client.get("/").text
    Study.objects.get().jobs.create(stage=Job.Stage.STUDY, state=Job.State.FAILED)
    assert "has failed" in client.get("/").text


def test_search_filter_and_sort_take_no_more_queries_for_more_people(client, enrol):
    def queries():
        with CaptureQueriesContext(connection) as made:
            client.get("/")
        return len(made)

    enrol("PD10", percent=20, site="Leeds")
    few = queries()
    enrol("PD2", percent=-5, last=3, usable=3, alert=(SLOWDOWN, "open"))
    enrol("HC1", UNKNOWN, percent=None, group="HC")
    assert queries() == few
    for query, expected in [
        ({"q": " pd "}, ["PD2", "PD10"]),
        ({"q": "leeds"}, ["PD10"]),
        ({"q": "%"}, []),
        ({"group": "HC"}, ["HC1"]),
        ({"status": "attention"}, ["PD2"]),
        ({"sort": "code"}, ["HC1", "PD2", "PD10"]),
        ({"sort": "slowdown"}, ["PD10", "PD2", "HC1"]),
        ({"sort": "data"}, ["PD2", "HC1", "PD10"]),
        ({"sort": "wear"}, ["PD2", "HC1", "PD10"]),
        ({"sort": "nonsense", "page": "x"}, ["PD2", "HC1", "PD10"]),
    ]:
        assert list(listed(client, **query)) == expected, query
