from datetime import date

import pytest
from clinic.web.day_page import probability_text
from django.urls import reverse
from django.utils import timezone

from clinic.models import Job, Participant, Setup, Study, User, Visit, Window
from clinic.web.urls import urlpatterns
from medstate.alerts.episodes import SLOWDOWN


def member_of(study, name):
    user = User.objects.create_user(name)
    study.members.create(user=user, clinician=True)
    return user


@pytest.fixture
def person(client, analysed):
    client.force_login(member_of(Study.objects.get(name="trial"), "member"))
    return Participant.objects.get(code="PD1")


def day_url(person, day="2025-06-02"):
    return reverse("day", args=[person.pk, day])


def test_every_page_keeps_out_strangers_and_members_of_other_studies(client, person):
    day = date(2025, 6, 2)
    alert = person.alerts.create(kind=SLOWDOWN, first=day, raised=day, due_at=timezone.now())
    keys = {"study": person.study_id, "alert": alert.pk}
    urls = [
        reverse(page.name, kwargs={name: values[name] for name in page.pattern.converters})
        for page in urlpatterns
        if getattr(page, "name", "login") not in ("login", "logout")
        for values in [{"pk": keys.get(page.name, person.pk), "iso_date": day.isoformat()}]
    ]
    assert all("Simulated" in client.get(url, follow=True).text for url in urls)
    client.logout()
    for url in [*urls, "/admin/"]:
        assert "login" in client.get(url).url
    client.force_login(member_of(Study.objects.create(name="other"), "outsider"))
    assert [url for url in urls if client.get(url).status_code != 404] == ["/", "/alerts/"]
    assert all("PD1" not in client.get(url).text for url in ("/", "/alerts/", "/alerts/?all"))
    assert "login" in client.get("/admin/").url


def test_participant_opens_on_the_latest_day_and_other_days_say_what_they_are(client, person):
    assert client.get(reverse("participant", args=[person.pk])).url == day_url(person, "2025-06-03")
    page = client.get(day_url(person))
    for words in ("Simulated", "Not recorded for 100%", "A baseline needs 3 usable days"):
        assert words in page.text
    assert "no-store" in page["Cache-Control"]
    assert "Nothing was recorded" in client.get(day_url(person, "2025-07-01")).text
    for impossible in ("2025-02-30", "0001-01-01"):
        assert client.get(day_url(person, impossible)).status_code == 404
    person.jobs.filter(date=date(2025, 6, 2)).update(state=Job.State.FAILED)
    assert "an earlier result" in client.get(day_url(person)).text


def test_names_stay_text_on_the_page_and_in_the_chart(client, person):
    name = "</script><b>bed</b>"
    Participant.objects.filter(pk=person.pk).update(code=name)
    Visit.objects.filter(room="bedroom").update(room=name)
    Setup.objects.update(rooms=[name, "hall"], doors=[])
    Window.objects.update(room_s={name: 1}, worn_s={name: 1})
    page, measures = client.get(day_url(person)), client.get(reverse("measures", args=[person.pk]))
    assert "<b>" not in page.text + client.get("/").text + measures.text + str(
        page.context["figure"]
    )
    assert "&lt;b&gt;bed" in page.context["figure"]["layout"]["yaxis"]["ticktext"][0]


def test_probability_is_never_shown_as_certain():
    shown = [probability_text(p) for p in (None, 0, 0.337, 0.999)]
    assert shown == ["", "under 5%", "35%", "over 95%"]
