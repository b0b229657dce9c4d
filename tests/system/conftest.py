"""The installed command in processes of its own, and throwaway servers for it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.system.browsing import LAPTOP
from tests.system.servers import INITDB, Postgres, Redis, running, wait_until

BIN = Path(sys.executable).parent
_NOT_INHERITED = ("DJANGO_SETTINGS_MODULE", "PYTHONDONTWRITEBYTECODE")  # dozens of processes start


class Installation:
    """A data folder, and the commands that work on it."""

    def __init__(self, folder, **variables):
        self.folder, self.data, self.bin = folder, folder / "data", BIN
        folder.mkdir(parents=True, exist_ok=True)
        inherited = {k: v for k, v in os.environ.items() if k not in _NOT_INHERITED}
        self.env = inherited | {"HOMEGAIT_DATA": str(self.data)} | variables

    def start(self, program, *arguments, **options):
        return running(self.bin / program, *arguments, env=self.env, cwd=self.folder, **options)

    def run(self, *arguments, status=0):
        command = [self.bin / "homegait", *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    def export(self, study):
        self.run("export", study, "--out", "export")
        return {file.name: file.read_text() for file in (self.folder / "export").iterdir()}


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    return lambda **variables: Installation(tmp_path_factory.mktemp("homegait"), **variables)


@pytest.fixture(scope="session", name="wait_until")
def _wait_until():
    return wait_until


@pytest.fixture(scope="session")
def postgres():
    if not INITDB:
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as server:
        yield server


@pytest.fixture
def database_url(postgres):
    return postgres.new_database()


@pytest.fixture
def redis():
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    with Redis() as server:
        yield server


@pytest.fixture
def redis_url(redis):
    return redis.url


@pytest.fixture
def browse():
    """Open pages. Any console error, or request to another host, fails the test."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    errors, requests = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        def browse(address, viewport=LAPTOP):
            page = browser.new_page(viewport=viewport)
            page.on("console", lambda said: said.type == "error" and errors.append(said.text))
            page.on("pageerror", lambda error: errors.append(str(error)))
            page.on("request", lambda request: requests.append(request.url))
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto(address)
            return page

        yield browse
    # The tests cut the connection themselves.
    assert [
        one for one in errors if not re.search("ERR_(INTERNET_DISC|CONNECTION_RESET)", one)
    ] == []
    assert len({urlsplit(url).netloc for url in requests}) == 1
