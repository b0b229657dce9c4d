"""Every address, found from the URL configuration, as everyone who might try it."""

import html
import re
from datetime import UTC, date, datetime, timedelta

import pytest
from django.apps import apps
from django.db import transaction
from django.db.models import F
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from clinic import models
from clinic.exports.tables import TABLE
from clinic.models import ROLES, Analysis, Study, User
from clinic.services import labels, members, sheets, snapshots, tokens
from clinic.services.digests import send_digests
from localisation import intervals
from medstate.alerts.episodes import NOT_WORN, SLOWDOWN

# Who may read each page, and who may post to it: c is a clinician, r a researcher, v a reviewer,
# m a data manager, and b has all four roles but is blinded. An address that is not here fails.
RULES = {
    ("crvmb", ""): """participant days day quality study progress homes home coverage phone
        api:study api:participants api:alerts api:windows api:recordings api:recording""",
    ("crvm", ""): """report change walks day_as_eaf pair people endpoints api:visits api:transitions
        api:states api:changes api:wilcoxon api:validation api:endpoints api:reliability
        reliability""",
    ("crvmb", "crvmb"): "tokens",
    ("crvmb", "rb"): "uploads upload walk",
    ("crvmb", "rmb"): "jobs",
    ("crvmb", "rvb"): "acceptance",
    ("crvm", "c"): "records alert",
    ("crvm", "cr"): "sheet",
    ("c", "c"): "record",
    ("rmb", "rmb"): "details new_home change_home enrol assign setup assignment",
    ("rvb", "rvb"): "labelset_change labelset_preview labelset_elan",
    ("rvb", "vb"): "comparison_change disagreement_change",
    ("m", "m"): "members consent exports new_period period",
    ("m", ""): """audit download pseudonym_key snapshot_file
        api:audit api:export api:snapshots api:snapshot""",
    ("", "m"): "member invitation token",
    ("", "cr"): "sheets",
    ("", "rb"): "start_walk",
    ("", ""): "chunks taps take_over accounts_audit",  # only their author's, or a superuser's
}
WHO = dict(zip("crvm", ROLES, strict=True))
PUBLIC = {"login", "forgotten", "reset", "join", "api:schema", "admin:login", "health", "metrics"}
# Pages of no one study, which must show only the user's own.
NOBODYS = {"participants", "alerts", "studies", "new_study", "worker", "api:docs", "api:studies"}
NOBODYS |= {"account", "password", "code", "admin:index", "admin:app_list", "labelset_add"}
NOBODYS |= {f"{model}_changelist" for model in ("labelset", "comparison", "disagreement")}
DAY = date(2025, 6, 2)
NINE = datetime(2025, 6, 2, 6, 30, tzinfo=UTC)


def routes(patterns, prefix="/", space=""):
    for one in patterns:
        route = prefix + str(one.pattern)
        if isinstance(one, URLResolver):
            yield from routes(
                one.url_patterns, route, f"{one.namespace}:" if one.namespace else space
            )
        else:
            yield f"{space}{one.name}".removeprefix("admin:clinic_"), route


@pytest.fixture
def addresses(person):
    """By name. A route with a parameter that this does not know fails."""
    study, user = person.study, User.objects.get()
    study.members.update(**dict.fromkeys(ROLES, True))
    study.uploads.update(uploaded_by=user)
    snapshot = snapshots.lock(study, "locked", user, formats=["csv"])
    alert = person.alerts.create(
        kind=SLOWDOWN, first=DAY, raised=DAY, severity="low", due_at=timezone.now()
    )
    change = person.changes.create(date=DAY, note="Raised")
    test = dict.fromkeys(one.name for one in TABLE["wilcoxon"].columns) | {"pair": "all"}
    Analysis.objects.update(wilcoxon=[test])
    members.invite(study, "new@example.org", ["reviewer"], user)
    tokens.make(study.members.get(), "theirs", "read", timedelta(1))
    first = models.Labels.objects.get()
    rival = labels.new_set(person, "second", first.label_set.zero_ms)
    for label_set, by_ms in ((rival, 0), (labels.new_set(person, "third", rival.zero_ms), 1000)):
        made = labels.add_version(
            label_set, intervals.shifted(first.intervals[:6], by_ms), user, ""
        )
    labels.review(made, user, approved=True, reason="")
    subjects = {
        "participants": person,
        "studies": study,
        "alerts": alert,
        "members": study.members.get(),
        "invitations": study.invitations.get(),
        "tokens": models.Token.objects.get(),
        "homes": person.home,
        "setups": person.home.setups.get(),
        "assignments": person.assignments.create(wearable="a", wrist="left", start=timezone.now()),
        "walks": person.home.walks.create(author=user, wearables=["a"]),
        "uploads": study.uploads.first(),
        "sheets": sheets.add(study, user, "doses", "doses.csv", b"time\n"),
        "periods": study.periods.create(name="Week 1", first_day=0, last_day=6),
        "files": snapshot.files.get(),
        "labelset": made.label_set,
        "add": sheets.add(study, user, "labels", "labels.csv", b"start,end,room\n"),
        "comparison": models.Comparison.objects.last(),
        "disagreement": models.Disagreement.objects.last(),
    }
    values = {
        "iso_date": DAY,
        "kind": "changes",
        "record_pk": change.pk,
        "snapshot_pk": snapshot.pk,
    }
    values |= {"recording_pk": subjects["uploads"].pk, "token": "x", "uidb64": "x"}

    def filled(route):
        if subject := re.search(r"(\w+)/<int:pk>", route):
            route = route.replace("<int:pk>", str(subjects[subject[1]].pk))
        elif route.startswith("/admin/"):
            route = (
                route.replace("^", "").replace("$", "").replace("(?P<app_label>clinic)", "clinic")
            )
            return re.sub(r"\(\?P<.*?\)|<.*?>", str(user.pk), route)
        return re.sub(r"<\w+:(\w+)>", lambda name: str(values[name[1]]), route)

    found = [(name, filled(route)) for name, route in routes(get_resolver().url_patterns)]
    return [one for one in found if one[0] not in ("logout", "admin:logout")]


def visitor(name, study, **roles):
    """Someone who is signed in, and has a token for the API too."""
    member = study.members.create(user=User.objects.create_user(name), **roles)
    secret = tokens.make(member, "own", "read", timedelta(1))
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    client.force_login(member.user)
    return client


def is_djangos(name):
    return name.startswith(("admin:", "user_")) and name not in NOBODYS | PUBLIC


def everything():
    bookkeeping = {User, models.AuditEntry, models.Token}
    tables = set(apps.get_app_config("clinic").get_models()) - bookkeeping
    return {model: list(model.objects.order_by("pk").values()) for model in tables}


def lets_in(response):
    """The admin turns away by way of its sign-in page, and the API says 403 to a member."""
    assert response.status_code < 500 and response.status_code not in (401, 429)
    turned_away = "/login/" in response.get("Location", "")
    refusals = (404, 405, 403) if "/api/" in response.request["PATH_INFO"] else (404, 405)
    return response.status_code not in refusals and not turned_away


def test_every_address_lets_in_only_those_whom_it_is_for(person, addresses):
    study, rules = person.study, {n: rule for rule, names in RULES.items() for n in names.split()}
    named = {name for name, _ in addresses if not is_djangos(name)}
    assert named == set(rules) | PUBLIC | NOBODYS
    theirs = [(name, address) for name, address in addresses if name in rules]
    staff = {letter: visitor(role + "2", study, **{role: True}) for letter, role in WHO.items()}
    staff["b"] = visitor("blinded", study, blinded=True, **dict.fromkeys(ROLES, True))

    for name, address in theirs:
        readers, writers = rules[name]
        for letter, client in staff.items():
            response = client.get(address)
            assert lets_in(response) == (letter in readers), (name, letter, response.status_code)
            if response.status_code == 200:
                assert "default-src 'self'" in response["Content-Security-Policy"]
                assert "no-store" in response["Cache-Control"], name
                if "html" in response["Content-Type"] and name != "progress":
                    assert "simulated" in response.text.lower(), name
            with transaction.atomic():
                response = client.post(address, {"why": "A test"})
                assert lets_in(response) == (letter in writers), (name, letter, "POST")
                transaction.set_rollback(True)

    for name, address in addresses:
        if address.startswith("/admin/") and name in NOBODYS:
            let_in = [letter for letter, client in staff.items() if lets_in(client.get(address))]
            assert let_in == list("rvb"), name

    other = Study.objects.create(name="other")
    outsider = visitor("outsider", other, **dict.fromkeys(ROLES, True))
    superuser = visitor("superuser", other, reviewer=True)
    User.objects.filter(username="superuser").update(is_superuser=True)
    secret = tokens.make(study.members.earliest("pk"), "old", "read", timedelta(-1))
    stranger, expired = Client(), Client(headers={"Authorization": f"Bearer {secret}"})
    before = everything()
    for name, address in addresses:
        for client in (stranger, expired) if name not in PUBLIC else ():
            for response in (client.get(address), client.post(address)):
                if name.startswith("api:") and name != "api:docs":
                    assert response.status_code in (401, 405), name
                else:
                    assert "/login/" in response.url, name
        for client in (outsider, superuser):
            if name in NOBODYS:
                assert not re.search(r"PD1|HC1", client.get(address, follow=True).text), name
            elif name in rules and (
                client is outsider or name not in ("take_over", "accounts_audit")
            ):
                for method in (client.get, client.post, client.put):
                    assert method(address).status_code in (404, 405), name
        if name.startswith("user_") or "user" in name:
            assert outsider.get(address, follow=True).status_code in (403, 404), name
    for address in ("/studies/", "/alerts/?show=all", f"/?study={study.pk}", "/api/v1/studies/"):
        assert not re.search("PD1|HC1|trial", outsider.get(address).text), address
    assert everything() == before

    # Nor through someone of their own, by the id of a record or of whose doses to sort by.
    home = other.homes.create(name="home", timezone="UTC")
    own = other.participants.create(code="mine", group="PD", home=home)
    for _, address in theirs:
        if re.search(r"changes/\d", address):
            assert outsider.get(re.sub(r"\d+", str(own.pk), address, count=1)).status_code == 404
    assert outsider.get(f"/participants/{own.pk}/walks/?doses_of={person.pk}").status_code == 404


def test_nothing_that_a_blinded_member_can_fetch_holds_a_measure_state_or_dose(
    client, person, addresses, settings, mailoutbox
):
    """Whatever rested on one would differ once they have all been changed."""
    study, today = person.study, timezone.localdate()
    blinded = visitor("blinded", study, blinded=True, **dict.fromkeys(ROLES, True))
    fault = person.alerts.create(
        kind=NOT_WORN, first=today, raised=today, severity="low", due_at=timezone.now()
    )
    note = fault.events.create(action="acknowledged", user=User.objects.earliest("pk"), note="ON")
    excluded = models.Window.objects.filter(day__participant=person, day__date=DAY)
    excluded.update(fault="excluded", unusable_reason="Excluded: away")
    study.jobs.filter(participant=person, date=DAY).update(state="failed", message="ValueError")
    named = dict(addresses)
    pages = [address for name, address in addresses if not is_djangos(name) and name not in PUBLIC]
    pages += ["/alerts/?show=all", f"/alerts/{fault.pk}/", "/?sort=slowdown&status=attention"]
    pages += [
        f"/participants/{person.pk}/records/{kind}/" for kind in ("doses", "states", "excluded")
    ]

    def fetched(visitor, address):
        response = visitor.get(address, follow=True)
        unsteady = (
            rb'(csrfmiddlewaretoken" value=|DATE=|name="start" value=)"[^"]*"'  # a form's minute
        )
        return response.status_code, re.sub(unsteady, b"", response.getvalue())

    pages.remove(named["tokens"])  # which says when the token was last used
    before = {address: fetched(blinded, address) for address in pages}
    unblinded = {name: fetched(client, named[name]) for name in ("participants", "day", "details")}
    assert sum(status == 200 for status, _ in before.values()) > 40
    assert not any(b'name="username"' in page for _, page in before.values())  # still signed in

    for model in (models.Transition, models.Visit):
        model.objects.filter(day__participant=person).earliest("pk").delete()
    for model in (models.Transition, models.LongCrossing):
        model.objects.update(duration_s=F("duration_s") + 7)
    models.Visit.objects.update(room="cellar")
    models.Window.objects.update(room_s={"cellar": 99})
    models.Day.objects.update(longest_stay_s=12345, night_toilet_visits=9)
    for model in (models.WindowFinding, models.DayFinding):
        model.objects.update(walks=77, over_cap=7, slowdown_percent=77)
    models.WindowFinding.objects.update(off_probability=0.77)
    models.ParticipantFinding.objects.update(glance=None, patterns=[], rank_sum=None)
    models.StoredCourse.objects.all().delete()
    Analysis.objects.update(wilcoxon=[], groups=[], state_means={"all": [["PD1", 7, 77]]})
    person.states.all().delete()
    person.states.create(start=NINE, end=NINE + timedelta(hours=1), state="OFF")
    person.doses.create(time=NINE, drug="Madopar", dose_mg=77)
    person.changes.update(note="Halved")
    study.participants.update(usual_doses="07:07", updrs3_on=7, updrs3_off=77)
    study.sheets.filter(kind="doses").update(name="off-since-may.csv")
    excluded.update(unusable_reason="Excluded: in hospital, OFF all day")
    study.jobs.failed().update(message="ValueError: 7.7 s")
    fault.events.filter(pk=note.pk).update(note="Was OFF")
    person.alerts.filter(kind=SLOWDOWN).update(evidence="77% slower", state="resolved")
    slow = person.alerts.create(
        kind=SLOWDOWN, first=today, raised=today, severity="high", due_at=timezone.now()
    )

    for address, seen in before.items():
        assert fetched(blinded, address) == seen, address
    assert all(fetched(client, named[name]) != seen for name, seen in unblinded.items())

    # The model's track of a participant, which the review draws, would time their walks.
    for name in ("labelset_change", "comparison_change", "disagreement_change"):
        tracks = [
            '"model"' in html.unescape(one.get(named[name]).text) for one in (client, blinded)
        ]
        assert tracks == [True, False], name
    predicted = [
        one.get(named["labelset_elan"], {"track": "predicted"}) for one in (client, blinded)
    ]
    assert [one.status_code for one in predicted] == [200, 404]

    settings.SENDS_EMAIL = True
    User.objects.filter(username="blinded").update(email="blinded@example.org")
    send_digests(study.pk)
    assert re.findall(r"/alerts/(\d+)/", mailoutbox[0].body) == [str(fault.pk)] != [str(slow.pk)]

    details = {"code": "PD1", "group": "PD", "enrolled": DAY, "usual_doses": "", "why": "A slip"}
    assert blinded.post(named["details"], details).status_code == 302
    assert study.participants.get(code="PD1").usual_doses == "07:07"
