"""The demo, from a built wheel, outside the checkout, and in a browser."""

import io
import re
import subprocess
import sys
import sysconfig
import venv
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.system.browsing import TABLET, follow, sees, sign_in

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def site(install):
    """An environment with the wheel, which borrows its dependencies from this one."""
    site = install()
    environment = site.folder / "venv"
    venv.create(environment, symlinks=True)
    site.bin = environment / "bin"
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", site.folder],
        cwd=CHECKOUT,
        check=True,
    )
    pip = [sys.executable, "-m", "pip", "--python", site.bin / "python", "install", "--no-deps"]
    subprocess.run([*pip, *site.folder.glob("*.whl")], check=True)
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in site.run("shell", "-c", "import clinic; print(clinic.__file__)")
    return site


@pytest.fixture(scope="module")
def printed(site):
    with site.start("homegait", "demo", "--port=0", stdout=subprocess.PIPE, text=True) as demo:
        text = ""
        for line in demo.stdout:
            text += line
            if line.startswith("Serving on"):
                break
        yield text


@pytest.fixture
def page(printed, browse):
    passwords = dict(re.findall(r"(demo-\S+) +password (\S+)", printed))
    assert len(set(passwords.values())) == 4
    page = browse(re.search(r"Serving on (\S+)", printed)[1])
    sign_in(page, "demo-clinician", passwords["demo-clinician"])
    return page


@pytest.mark.usefixtures("printed")
def test_demo_tells_on_from_off(site):
    windows = pd.read_csv(io.StringIO(site.export("demo")["windows.csv"]))
    unusable = windows.unusable_reason.value_counts()
    assert unusable.pop("Gateway kitchen-1 heard nothing while in range") == 12
    assert unusable.pop("Not worn for 100% of the window") == 16
    assert unusable.sum() <= 0.02 * len(windows)  # drift is now and then false
    windows = windows[windows.unusable_reason.isna()]
    assert windows.off_probability.notna().equals(windows.participant.str.startswith("PD"))
    typical = windows.groupby("recorded_state").off_probability.median()
    assert typical["OFF"] > 4 * typical["ON"]


def test_nurse_goes_through_the_morning_list_on_a_tablet(page):
    page.set_viewport_size(TABLET)
    rows = page.locator("#people tbody tr")
    expect(rows).to_contain_text(
        [
            re.compile(pattern, re.S)
            for pattern in (
                "PD3.*Needs attention.*Sustained slowdown",
                "PD4.*No usable data.*Gateway kitchen-1",
                "PD5.*No usable data.*Not worn",
                "PD2.*Worth a look.*late after a dose",
                "HC1.*No alert",
                "PD1.*No alert",
            )
        ]
    )
    sees(page, "6 of 6 shown")
    page.get_by_label("Search").press_sequentially("annex")
    expect(rows).to_have_count(2)
    expect(page.get_by_label("Search")).to_be_focused()
    page.get_by_label("Sort by").select_option("Least worn")
    expect(rows.first).to_contain_text("PD5")
    follow(page, "PD5")
    sees(page, "Nothing usable after", "not worn")

    follow(page, "Alerts")
    sees(page, "Sustained slowdown")
    page.get_by_role("button", name="Acknowledge").press("Enter")
    expect(page.locator(":focus")).to_have_text("acknowledged")
    follow(page, "Sustained slowdown")
    page.get_by_label("Assign to").select_option("demo-clinician")
    page.get_by_role("button", name="Assign").click()
    sees(page, "assigned to demo-clinician", "acknowledged")
    follow(page, "Participants")
    expect(rows.filter(has_text="PD3")).to_contain_text("In hand")

    page.context.clear_cookies()
    page.get_by_label("Search").fill("PD")
    expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")


def test_neurologist_prepares_a_visit_and_changes_the_treatment(page):
    follow(page, "PD2")
    sees(page, "as happens in wearing-off", "(95% intervals)", "This rests on")
    page.get_by_label("Between").select_option("kitchen-living")
    expect(page.locator("#trend .chart")).to_contain_text("mean, s")
    page.get_by_text("Numbers by hours since a dose").click()
    follow(page, "3\N{EN DASH}4 h")
    sees(page, "3 to 4 hours after a dose", "Rooms come from the home's localiser")

    follow(page, "Days")
    sees(page, "Longest daytime stay")
    page.locator("tbody a").first.click()
    sees(page, "No later day", "OFF estimate", "not recorded")
    page.keyboard.press("ArrowLeft")
    expect(page.get_by_role("link", name="Next day")).to_be_visible()
    ticks = page.locator("#timeline .xtick")
    expect(ticks.first).to_have_text("00:00")
    assert page.locator("#timeline .scatterlayer .point").count() > 20
    page.get_by_role("button", name="Zoom in").press("Enter")
    expect(ticks.first).to_have_text("06:00")

    follow(page, "Treatment and diary")
    sees(page, "None is recorded")
    page.get_by_label("Date").fill(str(date.today() - timedelta(7)))
    page.get_by_label("What changed").fill("Entacapone added")
    page.get_by_label("Renew the baseline").check()
    page.get_by_role("button", name="Save").click()
    sees(page, "Entacapone added", "Long run", "no clear change")
    page.get_by_role("link", name="Show them").click(timeout=90_000)

    follow(page, "Visit report")
    sees(page, "Entacapone added", "The baseline was renewed", "wearing-off")
    for pk in range(1, 7):
        page.goto(re.sub(r"participants/.*", f"participants/{pk}/report/", page.url))
        expect(page.locator(".chart .main-svg").first).to_be_visible()
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 1, (pk, paper)

    follow(page, "Studies")
    sees(page, "5 of 5 people were slower when OFF", "AUROC", "Band not worn", "Median walk")
    follow(page, "kitchen-living")
    sees(page, "Mean durations")
    follow(page, "Each person")
    sees(page, "20 of 32")
    follow(page, "HC1")
    sees(page, "PD3 lives in the same home")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Password")).to_be_visible()
