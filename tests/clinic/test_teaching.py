"""A home's set-ups, its walk, and the acceptance of its localiser."""

import json
import re
from datetime import date
from itertools import combinations

import pandas as pd
import pytest
from django.utils import timezone

from clinic import queries, storage
from clinic.exports.dataset import Dataset
from clinic.exports.manifest import describe_study
from clinic.exports.tables import TABLE
from clinic.models import (
    Day,
    DayRevision,
    Home,
    Labels,
    Localiser,
    Participant,
    Segment,
    Setup,
    Study,
    Transition,
    Walk,
)
from clinic.pipeline.training import Training
from clinic.services import localisers, revisions, uploads
from clinic.web.charts.plan import plan_of
from localisation import home as layouts
from localisation.steps import unix_ms
from medstate.alerts.episodes import SLOWDOWN

BAND = "recordings/HC1-left/2025-06-02-rssi.parquet"


@pytest.fixture
def walked(client, folder, post):
    """Tap the simulated walk on a phone whose clock is behind, and finish it."""

    def walked(behind_s=0, band="hc1-left", stays=None):
        post("start_walk", Home.objects.get().pk, wearables=band)
        labels = pd.read_csv(folder / "labels/house.csv", parse_dates=["start", "end"])[:stays]
        times = [*unix_ms(labels.start), unix_ms(labels.end)[-1]]
        taps = [
            [int(ms) - 1000 * behind_s, room]
            for ms, room in zip(times, [*labels.room, ""], strict=True)
        ]
        walk = Walk.objects.latest("pk")
        for revision, sent in ((2, taps[:2]), (1, taps[:1]), (3, taps), (4, [])):
            said = {"revision": revision, "taps": json.dumps(sent), "finished": revision > 2}
            assert client.post(f"/walks/{walk.pk}/taps/", said).json()["revision"] in (2, 3)
        return walk, int(times[0])

    return walked


def test_a_walk_on_a_residents_band_teaches_the_home_and_is_not_theirs(
    nurse, folder, walked, send, run, read, post
):
    walk, began_ms = walked(behind_s=400)
    run("nightly")
    assert "No recording of hc1-left covers this walk" in read("walk", walk.pk)
    send(folder / BAND, "HC1")
    send(folder / BAND.replace("HC1", "PD1"), "PD1")
    assert abs(Labels.objects.in_force().get().intervals[0][0] - began_ms) <= 1000
    assert "someone must accept its localiser" in run("nightly")
    setup, candidate = Setup.objects.get(), Localiser.objects.get()
    assert not Day.objects.exclude(localiser=None)
    assert re.search(r"\d+ of \d+ crossings were found", read("acceptance", setup.pk))

    assert "report has changed" in post("acceptance", setup.pk, accept=candidate.pk + 1)
    post("acceptance", setup.pk, accept=candidate.pk, reason="A trial")
    run("nightly", "--only=results")
    walk.refresh_from_db()
    assert {day.localiser for day in Day.objects.all()} == {candidate}
    assert not Transition.objects.filter(start__range=walk.period).exists()
    for day in Day.objects.all():
        assert day.transitions.exists()
        assert "staff walked the home" in day.windows.first().unusable_reason

    post("walk", walk.pk, wearables="HC1-left", typed_offset_s=460)
    run("nightly")
    assert Labels.objects.in_force().get().intervals[0][0] == began_ms + 60_000
    worse = setup.candidate()
    assert setup.localiser() == candidate != worse
    assert "give the reason" in post("acceptance", setup.pk, accept=worse.pk)
    post("walk", walk.pk, discard="")
    assert "have changed" in post("acceptance", setup.pk, accept=worse.pk, reason="Anyway")
    assert setup.localiser() == candidate
    run("nightly", "--only=training")
    assert not setup.candidate() and storage.read(candidate.checksum)
    with pytest.raises(FileNotFoundError):
        storage.read(worse.checksum)

    day = Day.objects.first()
    assert "may be wrong" not in read("participant", day.participant_id)
    assert candidate.grade == candidate.verdict().grade
    candidate.report["figures"]["heard_share"]["kitchen-1"] = 0
    seen = revisions.latest(setup.home.study)
    localisers.grade(Localiser.objects.get(pk=candidate.pk), candidate.report)
    assert DayRevision.objects.filter(walks_revision__gt=seen).count() == Day.objects.count()
    assert "The walks may be wrong" in read("participants")
    (home,) = describe_study(setup.home.study, None)["homes"]
    assert home["localiser"]["verdict"] == "Not good enough"
    alert = day.participant.alerts.create(
        kind=SLOWDOWN, first=day.date, raised=day.date, severity="low", due_at=timezone.now()
    )
    assert "not good enough in its test" in read("alert", alert.pk)
    for route in ("participant", "report", "walks"):
        assert "not good enough in its test" in read(route, day.participant_id)
    assert "not good enough in its test" in read("days", day.participant_id, date=day.date)
    assert "In use, but not good enough" in read("homes", setup.home.study_id)
    for route in ("study", "people", "endpoints", "reliability"):
        assert "Some of these results may be wrong" in read(route, setup.home.study_id)
    home_page = read("home", setup.home_id)
    assert "The home is ready" not in home_page
    assert "kitchen-1, loudest in kitchen" in home_page
    for table in ("windows", "days"):
        parts = Dataset.of(setup.home.study, pseudonymous=False).parts(TABLE[table])
        assert pd.concat(parts).poor_localiser.all()

    storage.remove(candidate.checksum)
    queries.load_localiser.cache_clear()
    assert "loudest in" not in read("home", setup.home_id)


def test_a_spare_band_stays_nobodys_and_a_second_person_may_have_to_approve(
    nurse, folder, walked, send, run, read, post, member
):
    Study.objects.update(needs_second_person=True)
    upload, (walk, _) = send(folder / BAND), walked(band="spare")
    run("nightly")
    assert "there are recordings of: HC1-left" in read("walk", walk.pk)
    post("walk", walk.pk, wearables="HC1-left")
    run("nightly")
    labels = Labels.objects.get()
    assert "For a walk only" in read("upload", upload.pk)
    assert not Localiser.objects.exists() and not Day.objects.exists()
    decide = {"seen": f"{labels.pk} submitted", "action": "approve"}
    assert "someone other than" in post(
        "admin:clinic_labelset_change", labels.label_set_id, **decide
    )
    member("reviewer")
    post("admin:clinic_labelset_change", labels.label_set_id, **decide)
    assert Labels.objects.in_force().get().reviewer.username == "reviewer"


def test_two_residents_bands_of_one_name_are_never_mixed(
    nurse, folder, walked, send, run, read, post, tmp_path
):
    def taught_from():
        run("nightly", "--only=uploads")
        pieces = Training.pieces_in(Training(Setup.objects.get()).inputs)
        return {one.participant.code for one in Segment.objects.filter(checksum__in=pieces)}

    walk, _ = walked(band="left")
    for code in ("HC1", "PD1"):
        rows = pd.read_parquet(folder / BAND.replace("HC1", code))
        rows.assign(wearable="left").to_parquet(file := tmp_path / f"{code}.parquet")
        send(file, code)
    assert taught_from() == set()
    assert "More than one band is named" in read("walk", walk.pk)
    post("walk", walk.pk, wearables="left", whose=Participant.objects.get(code="HC1").pk)
    assert taught_from() == {"HC1"}
    post("walk", walk.pk, wearables="left", whose="spare")
    assert taught_from() == set()


def test_two_spare_bands_of_one_name_are_not_mixed_but_two_files_of_one_band_are_joined(
    nurse, folder, walked, send, run, read, post, tmp_path
):
    def sent(code, rows):
        file = tmp_path / f"{code}-{rows.stop}.parquet"
        recorded = pd.read_parquet(folder / BAND.replace("HC1", code))
        recorded[rows].assign(wearable="left").to_parquet(file)
        return send(file)

    walk, _ = walked(band="left")
    own = {sent("HC1", slice(None)), sent("HC1", slice(5000))}
    assert {one.upload for one in Walk.objects.get().segments()} == own
    other = sent("PD1", slice(None))
    post("walk", walk.pk, wearables="left", whose="spare")
    assert not Walk.objects.get().segments()
    assert "hold different bands named left" in read("walk", walk.pk)
    uploads.retract(other, nurse, "Another nurse's")
    assert {one.upload for one in Walk.objects.get().segments()} == own


@pytest.mark.parametrize(
    "taps", ["{}x", "[[1, 2]]", '[[1, "hall"]]', '[[1750000009000, "a"], [1750000000000, "b"]]']
)
def test_taps_that_make_no_sense_are_refused(nurse, client, post, taps):
    post("start_walk", Home.objects.get().pk, wearables="band")
    address = f"/walks/{Walk.objects.get().pk}/taps/"
    assert client.post(address, {"revision": 1, "taps": taps}).status_code == 400


def test_a_home_is_described_in_words_and_mistakes_are_named(nurse, post):
    study = Study.objects.get().pk
    home = {
        "name": "<i>",
        "timezone": "Asia/Tokyo",
        "rooms": "a, B\nc",
        "hubs": "hall",
        "gateways": "g",
    }
    for change, words in [
        ({"name": "HOUSE"}, "house is there already"),
        ({"doors": "hall: a, b"}, "doors gives no way from hall to c"),
        ({"doors": "hall a"}, "like “hall: kitchen, living”"),
        ({"doors": "hall: a, d"}, "names 'd', which is not in rooms"),
        ({"rooms": "a, A"}, "names 'a' twice"),
    ]:
        assert words in post("new_home", study, **home | change)
    assert "Enrol its participants" in post("new_home", study, doors="Hall: a, b\nb - c", **home)
    made = Setup.objects.get(home__name="<i>")
    assert made.doors == [["B", "c"], ["B", "hall"], ["a", "hall"]]
    assert "PD1 is there already" in post("enrol", made.home_id, code="pd1", group="PD")


@pytest.mark.parametrize("placed", [0, 10])
def test_no_gateway_hides_another_in_the_diagram(placed):
    names = [f"g{number}" for number in range(20)]
    home = layouts.Home.describe("UTC", ["a", "b", "hall"], ["hall"], names)
    plan = plan_of(home, dict.fromkeys(names[:placed], "a"))
    assert all(0 < one.x < plan.width and one.y < plan.height for one in plan.gateways)
    for one, other in combinations(plan.gateways, 2):
        assert max(abs(one.x - other.x), abs(one.y - other.y)) >= 20


@pytest.mark.usefixtures("analysed")
def test_a_moved_gateway_leaves_earlier_results_and_shows_as_a_break(
    run, member, post, read, export
):
    member("researcher")
    home, before, first = Home.objects.get(), export(), Setup.objects.get()
    earlier = set(Day.objects.filter(date=date(2025, 6, 2)))
    post("setup", first.pk, name="house", rooms="x, y", gateways="other")
    assert Setup.objects.get().describe() == first.describe()
    layout = {name: ", ".join(getattr(first, name)) for name in ("rooms", "hubs", "gateways")}
    post(
        "change_home",
        home.pk,
        applies_from="2025-06-03",
        applies_at="00:00",
        note="Moved to the shelf",
        **layout,
    )
    run("nightly")
    assert set(Day.objects.exclude(localiser=None)) == earlier
    assert "set-up changed" in read("participant", Participant.objects.get(code="PD1").pk)
    post("setup", Setup.objects.last().pk, remove="")
    run("nightly")
    assert export()["windows.csv"] == before["windows.csv"]


def test_a_short_walk_takes_the_visits_clock_or_waits(
    nurse, folder, walked, send, run, post, member
):
    def offsets():
        run("nightly", "--only=uploads")
        sets = short.label_sets.all()
        rows = [one.intervals[0][0] for one in Labels.objects.in_force().filter(label_set__in=sets)]
        return [round((began_ms - start_ms) / 1000) for start_ms in rows]

    short, began_ms = walked(behind_s=200, stays=6)
    send(folder / BAND)
    assert offsets() == []
    assert Labels.objects.get().status == "submitted"
    whole, _ = walked(behind_s=200)
    post("walk", whole.pk, discard="")
    assert offsets() == [0]
    whole.refresh_from_db()
    assert whole.offset_s == pytest.approx(200, abs=1)

    member("researcher")
    post("walk", short.pk, wearables="HC1-left", typed_offset_s=190)
    assert offsets() == [10]
    assert Labels.objects.in_force().get().author.username == "researcher"
    post("walk", short.pk, wearables="HC1-left")
    assert offsets() == [0]


def test_only_the_loss_of_its_signals_withdraws_a_localiser(nurse, folder, walked, send, run, post):
    person, home = Participant.objects.get(code="HC1"), Home.objects.get()
    worn = {
        "participant": person.pk,
        "wearable": "HC1-left",
        "wrist": "left",
        "start": "2025-06-01T00:00",
    }
    post("assign", home.pk, **worn)
    walk, _ = walked()
    send(folder / BAND)
    run("nightly", "--only=training")
    first = Setup.objects.get()
    post("acceptance", first.pk, accept=first.candidate().pk, reason="A trial")

    layout = {name: ", ".join(getattr(first, name)) for name in ("rooms", "hubs", "gateways")}
    post(
        "change_home",
        home.pk,
        applies_from="2025-06-02",
        applies_at="07:00",
        note="Moved",
        **layout,
    )
    run("nightly")
    assert not Setup.objects.last().candidate() and not first.candidate()

    post("walk", walk.pk, discard="")
    post("assignment", person.assignments.get().pk, end="2025-09-01T00:00", **worn)
    run("nightly")
    assert first.localiser()


def test_a_band_that_is_assigned_in_another_home_gives_nobody_the_walk(
    nurse, folder, walked, send, run, post, read
):
    walk, _ = walked()
    study = Study.objects.get()
    layout = {"timezone": "Europe/London", "rooms": "a, b", "gateways": "kitchen-1"}
    post("new_home", study.pk, name="other", **layout)
    other = Home.objects.get(name="other")
    lender = other.participants.create(study=study, code="X", group="HC")
    post(
        "assign",
        other.pk,
        participant=lender.pk,
        wearable="HC1-left",
        wrist="left",
        start="2025-06-01T00:00",
    )
    assert "End that first" in post("start_walk", walk.home_id, wearables="HC1-left")
    send(folder / BAND)
    run("nightly")
    assert "who lives elsewhere" in read("walk", walk.pk)
    assert "staff walked" in lender.days.get().windows.first().unusable_reason
    assert "cannot be removed" in post("details", lender.pk, remove="")
    assert "PD1 was removed" in post("details", Participant.objects.get(code="PD1").pk, remove="")
