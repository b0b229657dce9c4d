"""Every address, found from the URL configuration, as people who must not get in."""

import re
from datetime import date

import pytest
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from clinic.models import Analysis, Study, User
from medstate.alerts.episodes import SLOWDOWN

PUBLIC = {"/accounts/login/", "/accounts/logout/", "/admin/login/"}
LISTS = {"/", "/alerts/", "/studies/"}


def routes(patterns, prefix="/"):
    for one in patterns:
        route = prefix + str(one.pattern)
        yield from routes(one.url_patterns, route) if isinstance(one, URLResolver) else [route]


@pytest.fixture
def addresses(person):
    """A route with a parameter that this does not know fails, so none can be left out."""
    day = date(2025, 6, 2)
    alert = person.alerts.create(
        kind=SLOWDOWN, first=day, raised=day, severity="low", due_at=timezone.now()
    )
    change = person.changes.create(date=day, note="Raised")
    test = dict.fromkeys(["p", "p_two_sided", "p_holm", "effect", "note"]) | {"pair": "all"}
    Analysis.objects.update(wilcoxon=[test])
    subjects = {"participants": person.pk, "studies": person.study_id, "alerts": alert.pk}
    values = {"iso_date": day, "kind": "changes", "record_pk": change.pk}

    def filled(route):
        if route.startswith("/admin/"):
            return re.sub(r"\^|\$|\(\?P<.*?\)|<.*?>", "1", route.replace("^", "").replace("$", ""))
        known = values | {"pk": subjects.get(route.split("/")[1])}
        return re.sub(r"<\w+:(\w+)>", lambda name: str(known[name[1]]), route)

    return sorted(set(map(filled, routes(get_resolver().url_patterns))) - PUBLIC)


def test_members_get_in_and_strangers_and_members_of_other_studies_do_not(
    client, person, addresses
):
    admin = [one for one in addresses if one.startswith("/admin/")]
    pages = [one for one in addresses if one not in admin]
    assert len(pages) >= 16
    for address in pages:
        response = client.get(address, follow=True)
        assert response.status_code == 200, address
        assert "Simulated" in response.text or address.endswith("progress/"), address
        assert "no-store" in response["Cache-Control"]
        assert "default-src 'self'" in response["Content-Security-Policy"]

    client.logout()
    for address in addresses:
        for method in (client.get, client.post):
            assert "/login/" in method(address).url, address

    outsider = User.objects.create_user("outsider")
    other = Study.objects.create(name="other")
    other.members.create(user=outsider, clinician=True, researcher=True)
    client.force_login(outsider)
    for address in set(pages) - LISTS:
        assert client.get(address).status_code == 404, address
        assert client.post(address, {"remove": "", "state": "acknowledged"}).status_code in (
            404,
            405,
        )
    for address in [*LISTS, "/alerts/?show=all", f"/?study={person.study_id}"]:
        assert not re.search("PD1|trial", client.get(address, follow=True).text), address
    for address in admin:
        assert "/login/" in client.get(address, follow=True).redirect_chain[-1][0], address

    # Nor through someone of their own, by the id of a record or of whose doses to sort by.
    home = other.homes.create(name="home", timezone="UTC")
    own = other.participants.create(code="mine", group="PD", home=home)
    for address in pages:
        if re.search(r"changes/\d", address):
            assert client.get(re.sub(r"\d+", str(own.pk), address, count=1)).status_code == 404
    assert client.get(f"/participants/{own.pk}/walks/?doses_of={person.pk}").status_code == 404
    assert person.changes.exists()
