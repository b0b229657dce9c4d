"""Times a trial's pages of endpoints, for 300 people who each have a demo person's 18 days.

    python -m benchmarks.trial FOLDER

The first run builds the demo in FOLDER. The data is simulated, and times are of the CPU.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from importlib import import_module
from pathlib import Path

from benchmarks.pages.__main__ import homegait

PEOPLE = 300


@contextmanager
def timed(what: str) -> Iterator[None]:
    began = time.process_time()
    yield
    print(f"{what}: {time.process_time() - began:.2f} s", flush=True)


def main(folder: Path) -> None:
    os.environ.pop("DATABASE_URL", None)
    os.environ.update(HOMEGAIT_DATA=str(folder), DJANGO_SETTINGS_MODULE="clinic.settings")
    if not folder.exists():
        homegait("demo", "--no-serve")
    import_module("clinic.wsgi")
    from django.test import Client

    from benchmarks.pages.growing import twin
    from clinic.models import StoredCourse, Study, User

    demo = Study.objects.get(name="demo")
    if not (study := Study.named("trial")):
        study = Study.objects.create(name="trial", simulated=True)
        for period in demo.periods.all():
            twin(period, study=study)
        course = StoredCourse.objects.get(participant__study=demo, participant__code="PD1")
        source = course.participant
        home = twin(source.home, study=study)
        for number in range(PEOPLE):
            ended = source.ended + timedelta(number)  # or one's endpoints would serve for all
            person = twin(source, study=study, home=home, code=f"P{number}", ended=ended)
            twin(course, participant=person)
    user, _ = User.objects.get_or_create(username="manager-of-trial")
    study.members.update_or_create(user=user, defaults={"data_manager": True})
    client = Client(SERVER_NAME="localhost")
    client.force_login(user)
    client.get(f"/studies/{study.pk}/exports/")  # which loads the templates
    for page in ("endpoints/", "endpoints/reliability/"):
        for turn in ("first", "again"):
            with timed(f"{page}, {turn}"):
                assert client.get(f"/studies/{study.pk}/{page}").status_code == 200


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
