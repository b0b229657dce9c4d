"""Every address, found from the URL configuration, as people who must not get in."""

import re
from datetime import date

import pytest
from django.apps import apps
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from clinic import models
from clinic.models import ROLES, Analysis, Study, User
from clinic.services import labels, members, sheets
from localisation import intervals
from medstate.alerts.episodes import SLOWDOWN

PUBLIC = ("/accounts/", "/admin/login/", "/admin/logout/", "/join/")
NOBODYS = {"/", "/alerts/", "/studies/", "/studies/new/", "/walks/worker.js", "/admin/"}
NOBODYS |= {
    f"/admin/clinic/{end}"
    for end in ("", "labelset/", "labelset/add/", "comparison/", "disagreement/")
}
ONLY_POSTED = r"/(members/\d+|invitations/\d+|taps|sheets|homes/\d+/walks)/$"


def routes(patterns, prefix="/"):
    for one in patterns:
        route = prefix + str(one.pattern)
        yield from routes(one.url_patterns, route) if isinstance(one, URLResolver) else [route]


@pytest.fixture
def addresses(person):
    """A route with a parameter that this does not know fails, so none can be left out."""
    day, study, user = date(2025, 6, 2), person.study, User.objects.get()
    study.members.update(**dict.fromkeys(ROLES, True))
    study.uploads.update(uploaded_by=user)
    alert = person.alerts.create(
        kind=SLOWDOWN, first=day, raised=day, severity="low", due_at=timezone.now()
    )
    change = person.changes.create(date=day, note="Raised")
    test = dict.fromkeys(["p", "p_two_sided", "p_holm", "effect", "note"]) | {"pair": "all"}
    Analysis.objects.update(wilcoxon=[test])
    members.invite(study, "new@example.org", ["reviewer"], user)
    first = models.Labels.objects.get()
    rival = labels.new_set(first.label_set.subject, "second", first.label_set.zero_ms)
    labels.add_version(rival, intervals.shifted(first.intervals, 1000), user, "Imported")
    subjects = {
        "participants": person,
        "studies": study,
        "alerts": alert,
        "members": study.members.get(),
        "invitations": study.invitations.get(),
        "homes": person.home,
        "setups": person.home.setups.get(),
        "assignments": person.assignments.create(wearable="a", wrist="left", start=timezone.now()),
        "walks": person.home.walks.create(author=user, wearables=["a"]),
        "uploads": study.uploads.first(),
        "sheets": sheets.add(study, user, "doses", "doses.csv", b"time\n"),
        "labelset": first.label_set,
        "add": sheets.add(study, user, "labels", "labels.csv", b"start,end,room\n"),
        "comparison": models.Comparison.objects.get(),
        "disagreement": models.Disagreement.objects.first(),
    }
    values = {"iso_date": day, "kind": "changes", "record_pk": change.pk, "token": "x"}

    def filled(route):
        if subject := re.search(r"(\w+)/<int:pk>", route):
            route = route.replace("<int:pk>", str(subjects[subject[1]].pk))
        elif route.startswith("/admin/"):
            route = (
                route.replace("^", "").replace("$", "").replace("(?P<app_label>clinic)", "clinic")
            )
            return re.sub(r"\(\?P<.*?\)|<.*?>", "1", route)
        return re.sub(r"<\w+:(\w+)>", lambda name: str(values[name[1]]), route)

    found = set(map(filled, routes(get_resolver().url_patterns)))
    return sorted(one for one in found if not one.startswith(PUBLIC))


def is_djangos(address):
    own = address in NOBODYS or re.match("/admin/clinic/(?!user)", address)
    return address.startswith("/admin/") and not own


def everything():
    tables = set(apps.get_app_config("clinic").get_models()) - {User}
    return {model: list(model.objects.order_by("pk").values()) for model in tables}


def test_members_get_in_and_strangers_and_members_of_other_studies_do_not(
    client, person, addresses
):
    pages = [one for one in addresses if not is_djangos(one)]
    assert len(pages) >= 50
    for address in pages:
        response = client.get(address, follow=True)
        assert response.status_code == (405 if re.search(ONLY_POSTED, address) else 200), address
        assert "default-src 'self'" in response["Content-Security-Policy"]
        if response.status_code == 200 and not address.endswith(".js"):
            assert "no-store" in response["Cache-Control"], address
            unmarked = address.endswith(("progress/", "chunks/")) or address in NOBODYS
            assert unmarked or b"simulated" in response.getvalue().lower(), address

    client.logout()
    for address in addresses:
        for method in (client.get, client.post):
            assert "/login/" in method(address).url, address

    outsider = User.objects.create_user("outsider")
    other = Study.objects.create(name="other")
    other.members.create(user=outsider, **dict.fromkeys(ROLES, True))
    client.force_login(outsider)
    before = everything()
    for address in set(pages) - NOBODYS:
        for method in (client.get, client.post, client.put):
            assert method(address).status_code in (404, 405), address
    for address in [*NOBODYS, "/alerts/?show=all", f"/?study={person.study_id}"]:
        assert not re.search("PD1|HC1|trial", client.get(address, follow=True).text), address
    for address in filter(is_djangos, addresses):
        if "/user/" in address:
            theirs = address.replace("/1/", f"/{User.objects.earliest('pk').pk}/")
            assert client.get(theirs, follow=True).status_code in (403, 404), address
    assert everything() == before

    # Nor through someone of their own, by the id of a record or of whose doses to sort by.
    home = other.homes.create(name="home", timezone="UTC")
    own = other.participants.create(code="mine", group="PD", home=home)
    for address in pages:
        if re.search(r"changes/\d", address):
            assert client.get(re.sub(r"\d+", str(own.pk), address, count=1)).status_code == 404
    assert client.get(f"/participants/{own.pk}/walks/?doses_of={person.pk}").status_code == 404

    # A member with no role may read, and can change nothing.
    other.members.all().delete()
    person.study.members.create(user=outsider)
    before = everything()
    for address in pages:
        assert client.post(address, {"remove": "", "discard": ""}, follow=True).status_code in (
            404,
            405,
        ), address
    assert client.get("/admin/clinic/labelset/", follow=True).status_code == 404
    assert everything() == before
