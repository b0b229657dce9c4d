"""Sends a 2 GB recording to `homegait serve`, and watches the web process and another page.

    python benchmarks/uploads.py

The data is simulated. It needs Linux, about 8 GB in the temporary folder, and an idle machine.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from http.cookiejar import CookieJar
from pathlib import Path
from threading import Event
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener

import numpy as np

from medstate.simulation import Cohort, Person, bungalow, write_study

SIZE, CHUNK, PASSWORD = 2 * 10**9, 8 * 2**20, "only-a-benchmark"
COHORT = Cohort("large", (Person("PD1", bungalow(gateways=10)),), days=1, file_format="csv")
HOMEGAIT = Path(sys.executable).with_name("homegait")


class Browser:
    def __init__(self, address: str) -> None:
        self.address, self.cookies = address.rstrip("/"), CookieJar()
        self.opener = build_opener(HTTPCookieProcessor(self.cookies))
        self.ask("/accounts/login/")
        self.ask(
            "/accounts/login/", urlencode({"username": "admin", "password": PASSWORD}).encode()
        )

    def ask(self, path: str, body: bytes | None = None, method: str | None = None) -> str:
        token = next((one.value for one in self.cookies if one.name == "csrftoken"), "")
        request = Request(self.address + path, body, {"X-CSRFToken": token}, method=method)
        with self.opener.open(request) as response:
            return response.read().decode()

    def page_ms(self, stop: Event) -> tuple[float, float]:
        """Return the median and 95th percentile of a participant's page, until told to stop."""
        times = []
        while len(times) < 20 or not stop.is_set():
            began = time.perf_counter()
            self.ask("/participants/1/")
            times.append(1000 * (time.perf_counter() - began))
            time.sleep(0.1)
        return np.median(times), np.percentile(times, 95)


def write_large(study: Path, file: Path) -> None:
    """Repeat one day of signal strength on other dates."""
    header, rows = next(study.glob("recordings/*/*rssi.csv")).read_bytes().split(b"\n", 1)
    with file.open("wb") as large:
        large.write(header + b"\n")
        for day in range(1, SIZE // len(rows) + 2):
            large.write(rows.replace(b"2025-06-02", b"2025-07-%02d" % day))


def send(browser: Browser, file: Path) -> str:
    said = {"whose": 1, "name": file.name, "size": file.stat().st_size, "stamp": 1}
    state = json.loads(browser.ask("/studies/1/uploads/", urlencode(said).encode()))
    with file.open("rb") as large:
        while not state["done"]:
            address = f"{state['chunks']}?offset={large.tell()}"
            state = json.loads(browser.ask(address, large.read(CHUNK), "PUT"))
    return state["page"]


def wait_for_report(browser: Browser, page: str) -> None:
    while "Being checked" in (report := browser.ask(page)):
        time.sleep(1)
    assert "No row was set aside" in report


def peak_mb(server: int) -> float:
    (worker,) = Path(f"/proc/{server}/task/{server}/children").read_text().split()
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{worker}/status").read_text())[1]) / 1000


def measure(address: str, server: int, file: Path) -> None:
    sender, reader, pages = Browser(address), Browser(address), []
    reader.ask("/participants/1/")
    phases = {
        "idle": lambda: time.sleep(5),
        "receiving": lambda: pages.append(send(sender, file)),
        "checking": lambda: wait_for_report(sender, pages[0]),
    }
    print("| while | took, s | web process's peak, MB | a page, median and 95th percentile, ms |")
    print("| --- | --- | --- | --- |")
    for name, phase in phases.items():
        stop, began = Event(), time.perf_counter()
        with ThreadPoolExecutor(1) as pool:
            timing = pool.submit(reader.page_ms, stop)
            try:
                phase()
            finally:
                took_s = time.perf_counter() - began
                stop.set()
        median, worst = timing.result()
        print(f"| {name} | {took_s:.0f} | {peak_mb(server):.0f} | {median:.0f}, {worst:.0f} |")


def main(folder: Path) -> None:
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(HOMEGAIT_DATA=str(folder / "data"), DJANGO_SUPERUSER_PASSWORD=PASSWORD)
    write_study(folder / "study", COHORT)
    write_large(folder / "study", file := folder / "large.csv")
    for command in (
        ["createsuperuser", "--noinput", "--username=admin", "--email=admin@example.org"],
        ["import_study", folder / "study", "--owner=admin"],
        ["nightly"],
    ):
        subprocess.run([HOMEGAIT, *command], check=True, capture_output=True)
    print(f"The file has {file.stat().st_size / 1e9:.2f} GB.")
    with subprocess.Popen(
        [HOMEGAIT, "serve", "--port=0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            measure(re.search(r"http\S+", server.stdout.readline())[0], server.pid, file)
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
