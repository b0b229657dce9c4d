"""A nurse and a reviewer, with nothing but `homegait serve` and a browser."""

import hashlib
import re
import shutil
import subprocess
from datetime import date, timedelta

import pandas as pd
import pytest
from playwright.sync_api import expect

from medstate.simulation import Cohort, Person, bungalow, write_study
from tests.system.browsing import LAPTOP, PHONE, TABLET, fill, follow, press, sees, sign_in

PLAN, PASSWORD, BEHIND = bungalow("cottage"), "plum-anchor-71", timedelta(seconds=95)
DAY = date.today() - timedelta(3)
PEOPLE = Person("nurse", PLAN, "HC"), Person("PD1", PLAN)
COHORT = Cohort(
    "visit",
    PEOPLE,
    days=2,
    first_date=DAY,
    seeded_from=date(2025, 6, 2),  # the same walk, whatever day the test runs on
    hours=(6, 8.5),
    acceleration_rate_hz=5,
)
GATEWAYS = ", ".join(PLAN.home.gateways)


@pytest.fixture(scope="module")
def _with_an_account(install):
    site = install(DJANGO_SUPERUSER_PASSWORD=PASSWORD)
    site.run("createsuperuser", "--noinput", "--username=nurse", "--email=nurse@example.org")
    return site.data


@pytest.fixture
def site(install, _with_an_account):
    site = install()
    shutil.copytree(_with_an_account, site.data)
    with site.start("homegait", "serve", "--port=0", stdout=subprocess.PIPE, text=True) as server:
        site.address = re.search(r"Serving on (\S+)", server.stdout.readline())[1]
        yield site


@pytest.fixture
def page(site, browse):
    """The nurse, who has started a study and described a home."""
    page = browse(site.address)
    sign_in(page, "nurse", PASSWORD)
    follow(page, "Start a study")
    fill(page, {"Name": "visit"})
    page.get_by_label("someone other than").check()
    page.get_by_label("simulated").check()
    sees(page, "Start a study")
    press(page, "Save")
    follow(page, "Describe a home")
    rooms = ", ".join(room for room in PLAN.home.rooms if room != "hall")
    fill(page, {"Name of the home": "cottage", "Time zone": PLAN.home.timezone, "Rooms": rooms})
    fill(page, {"Halls and stairs": "hall", "Gateways": GATEWAYS, "Doors": f"hall: {rooms}"})
    sees(page, "Describe a home")
    press(page, "Save")
    return page


def walk_through(page, labels):
    """Tap each door by a clock that is behind, with no connection for most of the way."""
    page.set_viewport_size(PHONE)
    sees(page, "Tap the room that you are in", "From bathroom to")
    page.evaluate("navigator.serviceWorker.ready.then(() => null)")
    page.wait_for_function(
        "async () => Boolean(await caches.match(location.href, {ignoreVary: true}))"
    )
    for number, stay in enumerate(labels.itertuples()):
        page.clock.set_fixed_time(stay.start - BEHIND)
        if number == 3:
            page.locator("[data-room='']").click()
            press(page, "Undo the last tap")
            page.context.set_offline(True)
        page.locator(f"[data-room='{stay.room}']").click()
        if number == 8:
            page.reload()
            sees(page, "The taps are safe on this phone")
    page.clock.set_fixed_time(labels.end.max() - BEHIND)
    press(page, "Finish")
    sees(page, "Keep this page until")
    page.context.set_offline(False)
    sees(page, f"It has {len(labels)} stays", "No recording of nurse-left")
    page.set_viewport_size(LAPTOP)


def test_from_an_empty_study_to_a_participants_timeline(site, page, browse, tmp_path):
    write_study(tmp_path, COHORT)
    sees(page, "Enrol its participants")
    follow(page, "Enrol its participants")
    fill(page, {"Code": "PD1", "Group": "PD", "First day of data": str(DAY)})
    sees(page, "Enrol someone")
    press(page, "Save")
    follow(page, "Assign their wearables")
    fill(
        page,
        {"Participant": "PD1", "Wearable": "PD1-left", "Wrist": "left", "From": f"{DAY}T05:00"},
    )
    sees(page, "Assign a wearable")
    press(page, "Save")
    home = page.url

    follow(page, "Members")
    fill(page, {"Email address": "reviewer@example.org"})
    page.get_by_role("group", name="Roles:").get_by_label("Reviewer").check()
    press(page, "Invite")
    sees(page, "pass this link on")
    reviewer = browse(page.locator("#invitation").inner_text(), TABLET)
    fill(
        reviewer, {"Username": "reviewer", "Password": PASSWORD, "Password confirmation": PASSWORD}
    )
    sees(reviewer, "Join visit")
    press(reviewer, "Make my account and join")
    sees(reviewer, "You have joined", "None yet")

    page.goto(home)
    fill(page, {"The band that you wear": "nurse-left"})
    press(page, "Start a walk")
    walk_through(page, pd.read_csv(tmp_path / "labels/cottage.csv", parse_dates=["start", "end"]))
    follow(page, "Upload the recording")
    files = [*tmp_path.glob(f"recordings/nurse-left/{DAY}*"), *tmp_path.glob("recordings/PD1*/*")]
    page.get_by_label("Drop files").set_input_files(files)
    expect(page.locator("#live .status")).to_have_text(["Stored"] * 6, timeout=60_000)
    sees(page, "Sent: see its report")
    uploads = page.url
    page.locator("#live").get_by_role("link", name="rssi").first.click()
    sees(page, "No row was set aside", "PD1, from", "kitchen-1")
    page.goto(uploads)
    follow(page, "Walk in cottage")
    sees(page, "s ahead of the phone's", "waiting for review")
    assert re.search(r"to be 9[456] s ahead", page.locator("#live").inner_text())

    follow(reviewer, "Review")
    sees(reviewer, "Waiting for review")
    follow(reviewer, "Taps of the walk")
    reviewer.locator(".barlayer .point").nth(4).click(force=True)
    sees(reviewer, "Change this interval")
    fill(reviewer, {"End, s": str(float(reviewer.get_by_label("End, s").input_value()) + 0.5)})
    press(reviewer, "Save as a new version")
    sees(reviewer, "someone else must approve it")
    page.reload()
    follow(page, "Taps of the walk, version 2")
    press(page, "Approve")
    sees(page, "Version 2: approved")

    follow(page, "Home cottage")
    follow(page, "Accept the localiser")
    sees(page, "crossings were found", "What each gateway adds", seconds=240)
    # Training rounds differently on other processors, and a small room is near the line.
    expect(page.locator("main")).to_contain_text(re.compile("Good|Usable, with limits"))
    press(page, "Accept this localiser")
    sees(page, "has been in use since")
    page.goto(home)
    sees(page, "The home is ready")

    follow(page, "Uploads")
    page.get_by_label("A CSV or xlsx").set_input_files(tmp_path / "doses.csv")
    page.get_by_label("It holds").select_option("Doses")
    press(page, "Preview")
    page.get_by_label("Drug").select_option("None")
    expect(page.locator("#preview tbody").first).not_to_contain_text("levodopa")
    sees(page, "As it would be stored")
    page.get_by_role("button", name="Import").click()
    sees(page, "rows added")
    follow(page, "Jobs")
    sees(page, "Everything is up to date", seconds=60)
    follow(page, "Coverage")
    sees(page, "Hours recorded", "missing")
    page.locator(".coverage td a").first.click()
    sees(page, "staff walked the home")
    follow(page, "Next day")
    sees(page, "Rooms and walks", "Taps of the walk")
    assert page.locator("#timeline .scatterlayer .point").count() > 2

    follow(reviewer, "Annotations")
    follow(reviewer, "Add annotation")
    late = pd.read_csv(tmp_path / "labels/cottage.csv")
    late.replace("kitchen", "Küche").to_csv(tmp_path / "video.csv", index=False)
    reviewer.get_by_label("File").set_input_files(tmp_path / "video.csv")
    sees(reviewer, "Import labels")
    press(reviewer, "Preview")
    reviewer.get_by_label("They label").select_option(index=2)
    reviewer.get_by_label("is the room").select_option("kitchen")
    sees(reviewer, f"{len(late)} intervals")
    reviewer.get_by_role("button", name="Import").click()
    follow(reviewer, "against video.csv")
    sees(reviewer, "Cohen's kappa")
    follow(reviewer, "Settle them")
    sees(reviewer, "Half each", "The model is the localiser")
    press(reviewer, "Half each")
    follow(reviewer, "Disagreements")
    sees(reviewer, "Changes a transition", "Settled")


def test_a_broken_upload_goes_on_from_where_it_was(site, page, tmp_path):
    file, gateway = tmp_path / "long.csv", PLAN.home.gateways[0]
    rows = (f"{1_750_000_000 + step / 5:.1f},{gateway},-70\n" for step in range(1_100_000))
    file.write_text("timestamp,gateway,rssi\n" + "".join(rows))
    offsets, cut = [], {1, *range(3, 1000)}

    def carry(route):
        offsets.append(int(route.request.url.rpartition("=")[2]))
        route.abort("connectionreset") if len(offsets) - 1 in cut else route.continue_()

    page.route("**/chunks/?offset=*", carry)
    follow(page, "Uploads")
    page.get_by_label("Drop files").set_input_files(file)
    expect(page.locator(".sending")).to_contain_text("The connection is lost", timeout=30_000)
    while len(offsets) < 4:
        page.wait_for_timeout(100)
    page.reload()
    sees(page, "Not all here yet")
    chunk = offsets[1]
    assert offsets[:4] == [0, chunk, chunk, 2 * chunk]

    offsets.clear(), cut.clear()
    page.get_by_label("Drop files").set_input_files(file)
    follow(page, "Sent: see its report")
    assert offsets == list(range(2 * chunk, file.stat().st_size, chunk))
    checksum = hashlib.sha256(file.read_bytes()).hexdigest()
    sees(page, "1,100,000 rows kept", checksum[:12], "Nobody's", "never heard", seconds=60)
