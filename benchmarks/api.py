"""Times the first and the last full page of a million transitions, and a pull of them all.

    python -m benchmarks.api

The rows are made up, in a throwaway SQLite database. Requests go through the whole site, its rate
limit and its audit trail, but no network. The pages take turns, and each figure is a median.
"""

from datetime import timedelta
from functools import partial

import numpy as np
from django.conf import settings
from django.test import Client

from benchmarks.export import make_study, seconds  # which sets Django up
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

    pages, sizes = [f"/api/v1/studies/{study.pk}/transitions/"], []

    def pull() -> None:
        while pages[-1]:
            page = client.get(pages[-1]).json()
            sizes.append(len(page["results"]))
            pages.append(page["next"])

    wall, cpu = seconds(pull)
    print(f"{sum(sizes):,} rows in {len(sizes)} pages: {wall:.0f} s, CPU {cpu:.0f} s")

    assert len(set(sizes)) == 1  # so that the pages compare
    chosen = {"first": pages[0], "middle": pages[len(sizes) // 2], "last": pages[-2]}
    turns = [[seconds(partial(client.get, one)) for one in chosen.values()] for _ in range(TURNS)]
    times = 1000 * np.median(turns, axis=0)
    for name, (wall, cpu), ratios in zip(chosen, times, times / times[0], strict=True):
        print(f"{name}: {wall:.0f} ms ({ratios[0]:.2f}x), CPU {cpu:.0f} ms ({ratios[1]:.2f}x)")


if __name__ == "__main__":
    main()
