"""Times every page on the demo, and on a study of 500 people with a year of results each.

    python -m benchmarks.pages FOLDER

The first run builds both in FOLDER, which takes about 12 minutes and 10 GB. The data is simulated.
"""

import os
import random
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np

PEOPLE, DAYS, REQUESTS = 500, 365, 40


def homegait(*arguments: str) -> None:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "clinic", *arguments], check=True, capture_output=True)
    print(f"homegait {arguments[0]} took {time.perf_counter() - began:.0f} s", flush=True)


def addresses(study, rng: random.Random) -> dict[str, str]:
    """Return each page's address, for a patient, a day and an alert that are drawn at random."""
    person = rng.choice(study.participants.filter(group="PD").order_by("pk"))
    changed = rng.choice(study.participants.filter(group="PD").exclude(changes=None).order_by("pk"))
    alerted = rng.choice(study.participants.exclude(alerts=None).order_by("pk"))
    day = rng.choice(person.days.order_by("date").values_list("date", flat=True))
    own, whole = f"/participants/{person.pk}/", f"/studies/{study.pk}/"
    return {
        "triage": "/",
        "triage, searched and sorted": "/?q=pd&sort=wear",
        "participant": own,
        "participant, all dates": f"{own}?first=2000-01-01",
        "days": f"{own}days/",
        "day": f"{own}days/{day}/",
        "walks": f"{own}walks/?by=dose&from_h=3&to_h=4",
        "doses": f"{own}records/doses/",
        "one dose": f"{own}records/doses/{person.doses.first().pk}/",
        "change of treatment": f"/participants/{changed.pk}/changes/{changed.changes.get().pk}/",
        "visit report": f"/participants/{changed.pk}/report/",
        "visit report, all dates": f"/participants/{changed.pk}/report/?first=2000-01-01",
        "study": whole,
        "study, one pair": f"{whole}pair/",
        "study, each person": f"{whole}people/",
        "endpoints": f"{whole}endpoints/",
        "reliability": f"{whole}endpoints/reliability/",
        "exports": f"{whole}exports/",
        "audit trail": f"{whole}audit/",
        "data quality": f"{own}quality/",
        "homes": f"{whole}homes/",
        "one home": f"/homes/{person.home_id}/",
        "uploads": f"{whole}uploads/",
        "one upload": f"/uploads/{person.segments.first().upload_id}/",
        "coverage": f"{whole}coverage/",
        "jobs": f"{whole}jobs/",
        "alerts": "/alerts/",
        "one alert": f"/alerts/{alerted.alerts.first().pk}/",
    }


def measure(study) -> dict[str, tuple[float, int]]:
    """Return each page's 95th percentile in milliseconds, and its greatest number of queries."""
    from django.db import connection
    from django.test import Client

    from clinic.models import ROLES, User

    user, _ = User.objects.get_or_create(username=f"clinician-of-{study}")
    study.members.update_or_create(user=user, defaults=dict.fromkeys(ROLES, True))
    client, rng, samples = Client(SERVER_NAME="localhost"), random.Random(0), {}
    client.force_login(user)
    queries = []

    def counted(execute, sql, *rest):
        queries.append(sql)
        return execute(sql, *rest)

    for _ in range(1 + REQUESTS):
        for page, address in addresses(study, rng).items():
            queries.clear()
            began = time.perf_counter()
            with connection.execute_wrapper(counted):
                assert client.get(address).status_code == 200, address
            samples.setdefault(page, []).append(
                (1000 * (time.perf_counter() - began), len(queries))
            )
    warm = {page: np.array(rows[1:]) for page, rows in samples.items()}  # the first loads templates
    return {page: (np.percentile(r[:, 0], 95), int(r[:, 1].max())) for page, r in warm.items()}


def main(folder: Path) -> None:
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(HOMEGAIT_DATA=str(folder), DJANGO_SETTINGS_MODULE="clinic.settings")
    homegait("demo", "--no-serve")
    import_module("clinic.wsgi")
    from benchmarks.pages.growing import grow
    from clinic.models import Study

    demo = Study.objects.get(name="demo")
    large = Study.named("large") or grow(demo, PEOPLE, DAYS)
    homegait("nightly")
    small, big = measure(demo), measure(large)
    print("| page | demo, ms | large, ms | ratio | queries, demo and large |")
    print("| --- | --- | --- | --- | --- |")
    for page, (small_ms, small_queries) in small.items():
        big_ms, big_queries = big[page]
        times = f"{small_ms:.0f} | {big_ms:.0f} | {big_ms / small_ms:.1f}"
        print(f"| {page} | {times} | {small_queries}, {big_queries} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
