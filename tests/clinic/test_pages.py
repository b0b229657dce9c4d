"""What the pages say, on a study of two mornings."""

import html
import re
from datetime import date, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from clinic.models import Job, Participant, Setup, Transition, Visit, Window
from clinic.templatetags.figures import probability
from clinic.web.charts import timeline
from clinic.web.charts.style import room_colours
from medstate.rules import day_bounds
from medstate.simulation import Cohort, Person, bungalow, write_study


def words(response):
    assert response.status_code == 200
    text = re.sub(r"<script.*?</script>|<[^>]+>", " ", response.text, flags=re.S)
    return " ".join(html.unescape(text).split())


def day_url(person, day="2025-06-02"):
    return reverse("day", args=[person.pk, day])


def test_participant_opens_on_the_latest_data_however_old_and_takes_any_dates(client, person):
    overview = reverse("participant", args=[person.pk])
    for query, expected in {
        "": "Windows, 2 Jun 2025 to 3 Jun 2025",
        "first=1990-01-01&last=2025-06-02&until=2100-01-01": "Windows, 2 Jun 2025 to 2 Jun 2025",
        "first=2026-01-01": "No data is due in those dates",
        "first=2025-06-03&last=2025-06-02": "The first date is after the last",
        "first=03/06/2025": "Enter a valid date",
        "last=0001-01-01": "greater than or equal to 1970-01-01",
        "pair=nowhere": "2 of the 8 windows in these dates could be used",
    }.items():
        assert expected in words(client.get(f"{overview}?{query}")), query

    page = words(client.get(day_url(person)))
    for expected in ("Not recorded for 100%", "A baseline needs 3 usable days", "02-rssi.parquet"):
        assert expected in page
    assert str(person.days.first().localiser) in page
    assert "Nothing was recorded" in words(client.get(day_url(person, "2025-07-01")))
    for impossible in ("2025-02-30", "0001-01-01"):
        assert client.get(day_url(person, impossible)).status_code == 404
    person.jobs.filter(date=date(2025, 6, 2)).update(state=Job.State.FAILED)
    assert "an earlier result" in words(client.get(day_url(person)))
    assert "could not be analysed" in words(client.get(overview))

    control = Participant.objects.get(code="HC1")
    theirs = words(client.get(reverse("participant", args=[control.pk])))
    assert "PD1" in theirs
    assert not re.search(r"\b(ON|OFF|levodopa)\b", theirs)
    assert client.get(reverse("records", args=[control.pk, "states"])).status_code == 404


def test_one_patient_with_no_states_is_useful_and_each_count_leads_to_its_walks(
    client, run, member, tmp_path
):
    people = (Person("PD1", bungalow(), keeps_diary=False),)
    cohort = Cohort("trial", people, days=8, hours=(6, 10), acceleration_rate_hz=5)
    write_study(tmp_path / "one", cohort)
    (tmp_path / "one/doses.csv").unlink()
    run("import_study", tmp_path / "one")
    person = Participant.objects.get()
    member("clinician")
    overview = reverse("participant", args=[person.pk])
    assert "Recorded, but not analysed yet" in words(client.get(overview))
    run("nightly")

    response = client.get(overview)
    for expected in (
        "against 3 baseline days",
        "Whether a window was ON or OFF: there is no estimate",
        "Whether doses wear off",
        "no control is measured there",
        "the baseline has 8 of its 14 days",
    ):
        assert expected in words(response)
    assert len(re.findall(r'<td class="(?:usual|slower)">', response.text)) == 8
    study = words(client.get(reverse("study", args=[person.study_id])))
    assert "cannot tell whether walks are slower OFF than ON" in study
    assert "cannot compare the groups" in study
    assert "Usable 25% 8 No data 75% 24" in study

    page = response.context["page"]
    living_s, all_s = (
        sum(
            seconds
            for w in Window.objects.all()
            for room, seconds in w.room_s.items()
            if room in rooms
        )
        for rooms in (["living"], bungalow().home.rooms)
    )
    shares = {room["name"]: room["share"] for room in page.rooms}
    assert shares["living"] == pytest.approx(living_s / all_s)
    paired = client.get(overview, {"pair": "kitchen-living"}).context["page"]
    day = client.get(day_url(person, "2025-06-04")).context["page"]
    rows = [*page.trend.series[0][1], *paired.trend.series[0][1], day.windows[0]]
    for row in rows:
        walks = client.get(row["url"])
        assert walks.context["rows"].paginator.count == row["walks"]
        assert "-rssi.parquet" in walks.text
    row = paired.trend.series[0][1][0]
    assert client.get(row["url"]).context["mean_s"] == pytest.approx(row["value"], abs=0.01)

    def queries(address):
        with CaptureQueriesContext(connection) as made:
            client.get(address)
        return len(made)

    assert queries(f"{overview}?first=2025-06-09") == queries(overview)


@pytest.mark.parametrize("lack", ["labels", "crossings"])
def test_a_home_that_cannot_be_timed_says_so_on_its_pages(client, run, folder, edit, member, lack):
    if lack == "labels":
        edit("recordings.csv", lambda rows: rows.assign(labels=""))
    else:
        edit("labels/house.csv", lambda rows: rows.drop(rows.index[rows.room == "hall"][2:]))
    run("import_study", folder)
    person = Participant.objects.get(code="PD1")
    Participant.objects.update(ended=None)
    change = person.changes.create(date=date(2025, 6, 2), note="Raised", renews_baseline=True)
    run("nightly")
    member("clinician")
    own = reverse("participant", args=[person.pk])
    why = "no localiser yet" if lack == "labels" else "labelled crossings"
    for address in (own, f"{own}report/", day_url(person)):
        assert why in (text := words(client.get(address))), text
    assert "0 walks" in words(client.get(f"{own}walks/"))
    assert "no comparison" in words(client.get(f"{own}changes/{change.pk}/"))
    for address in (f"{own}days/", reverse("people", args=[person.study_id])):
        assert "not measured" in words(client.get(address))
    assert "cannot compare" in words(client.get(reverse("study", args=[person.study_id])))


def test_names_stay_text_on_the_pages_and_in_the_charts(client, person, run):
    name = "</script><b>bed</b>"
    Participant.objects.filter(pk=person.pk).update(code=name)
    Visit.objects.filter(room="bedroom").update(room=name)
    Transition.objects.update(origin=name)
    Setup.objects.update(rooms=[name, "hall"], doors=[])
    Window.objects.update(room_s={name: 1}, worn_s={name: 1})
    client.post(
        reverse("records", args=[person.pk, "changes"]), {"date": "2025-06-03", "note": name}
    )
    run("nightly")
    own = reverse("participant", args=[person.pk])
    tails = ("", "report/", "walks/", "records/changes/", f"changes/{person.changes.get().pk}/")
    for address in ("/", day_url(person), *(own + tail for tail in tails)):
        text = client.get(address).text
        assert html.escape(name) in text
        assert "<b>bed" not in text
        assert r"\u003Cb\u003Ebed" not in text  # which Plotly would read as a tag


def test_probability_is_never_shown_as_certain():
    assert [*map(probability, (None, 0, 0.337, 0.999))] == ["", "under 5%", "35%", "over 95%"]


def test_a_room_has_one_colour_in_every_home_and_shares_it_with_no_other():
    one, other = room_colours(["porch", "Kitchen", "living"]), room_colours(["kitchen"])
    assert one["Kitchen"] == other["kitchen"]
    assert len(set(one.values())) == 3


def test_the_hour_that_the_clocks_repeat_is_drawn_twice():
    zone = ZoneInfo("Europe/London")
    start, end = day_bounds(date(2025, 10, 26), zone)
    ticks = timeline._ticks(SimpleNamespace(start=start, end=end, zone=zone))
    assert ticks["ticktext"][:4] == ["00:00", "01:00", "01:00", "02:00"]
    assert len(set(ticks["tickvals"])) == (end - start) // timedelta(hours=1) + 1 == 26
