"""Writers and readers at once on PostgreSQL, each on a connection of its own."""

SCRIPT = """
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from django.conf import settings
from django.db import transaction
from django.test import Client
from django.utils import timezone
from clinic.services import revisions, tokens

study = Study.objects.create(name="trial")
home = study.homes.create(name="house", timezone="UTC")
people = [study.participants.create(code=n, home=home) for n in "abcd"]
member = study.members.create(user=User.objects.create_user("reader"), data_manager=True)
now = timezone.now()
timezone.now = lambda: now  # so that all requests fall in one minute

def script():
    headers = {"Authorization": "Bearer " + tokens.make(member, "a", "read", timedelta(1))}
    return lambda path: Client(SERVER_NAME="localhost", headers=headers).get(
        f"/api/v1/studies/{study.pk}/{path}"
    )

def write(person):
    for day in range(1, 6):
        with transaction.atomic():
            revisions.note_day(person, date(2025, 6, day))
            time.sleep(0.1 * (person.code == "a"))  # the others would overtake it

get, seen, since = script(), set(), 0
get("changes/")
with ThreadPoolExecutor(4) as pool:
    writers, finished = [pool.submit(write, person) for person in people], False
    while not finished:
        finished = all(one.done() for one in writers)
        page = get(f"changes/?since={since}").json()
        seen |= {(one["participant"], one["date"]) for one in page["results"]}
        since = page["revision"]
    settings.API_REQUESTS_A_MINUTE = 10
    answers = [one.status_code for one in pool.map(script(), [""] * 30)]
print(len(seen), "days at revision", since, "and", answers.count(200), "answered")
"""


def test_no_change_is_missed_and_no_request_slips_past_the_limit(install, database_url):
    printed = install(DATABASE_URL=database_url).run("shell", "-c", SCRIPT)
    assert "20 days at revision 20 and 10 answered" in printed
