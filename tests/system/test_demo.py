"""The demo, from a built wheel, outside the checkout, and in a browser."""

import io
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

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


@pytest.mark.usefixtures("printed")
def test_demo_tells_on_from_off(site):
    windows = pd.read_csv(io.StringIO(site.export("demo")["windows.csv"]))
    unusable = windows.unusable_reason.value_counts()
    assert unusable.pop("Gateway kitchen-1 heard nothing while in range") == 4
    assert unusable.sum() <= 1  # drift is now and then false
    windows = windows[windows.unusable_reason.isna()]
    assert windows.off_probability.notna().equals(windows.participant.str.startswith("PD"))
    typical = windows.groupby("recorded_state").off_probability.median()
    assert typical["ON"] < 0.2 < 0.5 < typical["OFF"]


def test_clinician_signs_in_and_reads_a_day(printed):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    address = re.search(r"Serving on (\S+)", printed)[1]
    passwords = dict(re.findall(r"(demo-\S+) +password (\S+)", printed))
    assert len(set(passwords.values())) == 4
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        errors, requests = [], []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        page.get_by_label("Username").fill("demo-clinician")
        page.get_by_label("Password").fill(passwords["demo-clinician"])
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("link", name="PD1").click()
        page.get_by_role("link", name="Previous day").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("PD1, Wed 4 Jun 2025")
        for label in ("kitchen", "OFF estimate", "not recorded"):
            expect(page.locator("#timeline")).to_contain_text(label)
        assert page.locator("#timeline .scatterlayer .point").count() > 20
        page.get_by_role("link", name="Measures").click()
        expect(page.get_by_role("main")).to_contain_text("Wilcoxon rank-sum test")
        page.get_by_role("link", name="Alerts").click()
        page.get_by_role("link", name="All, with resolved").click()
        page.get_by_role("link", name="Gateway fault").first.click()
        expect(page.get_by_role("main")).to_contain_text("kitchen-1 heard nothing")
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Password")).to_be_visible()
    assert errors == []
    assert all(url.startswith(address) for url in requests)
