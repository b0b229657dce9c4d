"""Times the first, a middle and the last page of a million transitions.

    python -m benchmarks.api

The rows are made up, in a throwaway SQLite database. Requests go through the whole site, its rate
limit and its audit trail, but no network. The pages take turns, and each figure is a median.
"""

from datetime import timedelta
from functools import partial

import numpy as np
from django.conf import settings
from django.test import Client
from rest_framework.utils.urls import remove_query_param

from benchmarks.export import EACH_DAY, FIRST_DAY, make_study, seconds  # which sets Django up
from clinic.api.parameters import PAGE_SIZE
from clinic.database import migrate
from clinic.models import User
from clinic.services import tokens

DAYS, TURNS = 400, 50


def main() -> None:
    migrate()
    settings.API_REQUESTS_A_MINUTE = 10**6
    study = make_study(25, DAYS)
    member = study.members.create(user=User.objects.create_user("reader"), data_manager=True)
    secret = tokens.make(member, "benchmark", "read", timedelta(1))
    client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {secret}"})

    first = f"/api/v1/studies/{study.pk}/transitions/"

    def last_page_of(code: str) -> str:
        """Take a filter's short cut to the cursor, and then leave the filter out."""
        since = FIRST_DAY + timedelta(DAYS - 2 * PAGE_SIZE // EACH_DAY)
        following = client.get(first, {"participant": code, "date_from": since}).json()["next"]
        return remove_query_param(remove_query_param(following, "participant"), "date_from")

    chosen = {"first": first, "middle": last_page_of("P12"), "last": last_page_of("P24")}
    pages = [client.get(address).json() for address in chosen.values()]
    assert {len(page["results"]) for page in pages} == {PAGE_SIZE} and not pages[-1]["next"]
    turns = [[seconds(partial(client.get, one)) for one in chosen.values()] for _ in range(TURNS)]
    times = 1000 * np.median(turns, axis=0)
    for name, (wall, cpu), ratios in zip(chosen, times, times / times[0], strict=True):
        print(f"{name}: {wall:.0f} ms ({ratios[0]:.2f}x), CPU {cpu:.0f} ms ({ratios[1]:.2f}x)")


if __name__ == "__main__":
    main()
