"""Times the first and the last full page of a million transitions, and a pull of them all.

    python -m benchmarks.api

The rows are made up, in a throwaway SQLite database. Requests go through the whole site, its rate
limit and its audit trail, but no network. The pages take turns, and each figure is a median.
"""

import time
from datetime import timedelta

import numpy as np
from django.conf import settings
from django.test import Client

from benchmarks.export import make_study  # which sets Django up
from clinic.database import migrate
from clinic.models import User
from clinic.services import tokens

TURNS = 50


def main() -> None:
    migrate()
    settings.API_REQUESTS_A_MINUTE = 10**6
    study = make_study(25, 400)
    member = study.members.create(user=User.objects.create_user("reader"), data_manager=True)
    secret = tokens.make(member, "benchmark", "read", timedelta(1))
    client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {secret}"})

    pages, rows, began = [f"/api/v1/studies/{study.pk}/transitions/"], 0, time.perf_counter()
    while True:
        page = client.get(pages[-1]).json()
        rows += len(page["results"])
        if not page["next"]:
            break
        pages.append(page["next"])
    print(f"{rows:,} rows in {len(pages)} pages: {time.perf_counter() - began:.0f} s")

    def milliseconds(address: str) -> float:
        began = time.perf_counter()
        assert len(client.get(address).json()["results"]) == rows / len(pages)
        return 1000 * (time.perf_counter() - began)

    chosen = {"first": pages[0], "middle": pages[len(pages) // 2], "last": pages[-1]}
    times = np.median([list(map(milliseconds, chosen.values())) for _ in range(TURNS)], axis=0)
    for name, ms in zip(chosen, times, strict=True):
        print(f"{name} page: {ms:.0f} ms ({ms / times[0]:.2f}x the first)")


if __name__ == "__main__":
    main()
