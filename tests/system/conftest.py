"""The installed command in processes of its own, and throwaway servers for it."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
from playwright.sync_api import sync_playwright

from tests.system.browsing import LAPTOP

BIN = Path(sys.executable).parent
_NOT_INHERITED = ("DJANGO_SETTINGS_MODULE", "PYTHONDONTWRITEBYTECODE")  # dozens of processes start


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(*command, **options):
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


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
def _postgres():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
    initdb = shutil.which("initdb", path=os.pathsep.join([*map(str, debian), os.environ["PATH"]]))
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    programs, port = Path(initdb).parent, free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "check": True, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        subprocess.run(
            [initdb, "-D", "db", "-U", "test", "-A", "trust", "-E", "UTF8", "-N"], **options
        )
        settings = f"-p {port} -h 127.0.0.1 -k '' -c fsync=off"
        subprocess.run(
            [programs / "pg_ctl", "start", "-D", "db", "-l", "log", "-o", settings], **options
        )
        try:
            yield f"postgres://test@127.0.0.1:{port}"
        finally:
            subprocess.run([programs / "pg_ctl", "stop", "-D", "db", "-m", "immediate"], **options)


@pytest.fixture
def database_url(_postgres):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{_postgres}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{_postgres}/{name}"


@pytest.fixture
def redis_url(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    port = free_port()

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with running("redis-server", "--port", port, "--bind", "127.0.0.1", "--save", "", cwd=tmp_path):
        wait_until(listening)
        yield f"redis://127.0.0.1:{port}/0"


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
