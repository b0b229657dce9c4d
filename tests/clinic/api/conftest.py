from datetime import UTC, date, datetime, timedelta

import pytest
from django.test import Client

from clinic.models import ROLES, Study, User
from clinic.services import revisions, tokens


class Script(Client):
    """Holds a token, and takes addresses that are relative to its study's."""

    def __init__(self, member, scope):
        self.member, self.root = member, f"/api/v1/studies/{member.study_id}/"
        self.secret = tokens.make(member, "a script", scope, timedelta(1))
        super().__init__(headers={"Authorization": f"Bearer {self.secret}"})

    def generic(self, method, path, *args, **options):
        path = path if path.startswith(("/", "http")) else self.root + path
        return super().generic(method, path, *args, **options)

    def pull(self, path, **query):
        response, rows = self.get(path, query), []
        while True:
            assert response.status_code == 200, response.text
            rows += response.json()["results"]
            if not response.json()["next"]:
                return rows
            response = self.get(response.json()["next"])


@pytest.fixture
def script():
    """Give a token to a new member, who has every role unless some are named."""

    def script(scope="read", **roles):
        user = User.objects.create_user(f"user{User.objects.count()}")
        members = Study.objects.get(name="trial").members
        return Script(members.create(user=user, **roles or dict.fromkeys(ROLES, True)), scope)

    return script


@pytest.fixture
def add_day(nurse):
    """Store a day of June 2025 by hand, which is far quicker than a night."""

    def add_day(code, number, walks=3):
        person = Study.objects.get(name="trial").participants.get(code=code)
        person.days.filter(date=date(2025, 6, number)).delete()
        day = person.days.create(
            date=date(2025, 6, number), setup=person.home.setups.get(), inputs={"signals": []}
        )
        nine = datetime(2025, 6, number, 9, tzinfo=UTC)
        for start in (nine + timedelta(minutes=n) for n in range(walks)):
            shared = {"start": start, "confidence": 0.9}
            day.transitions.create(origin="kitchen", destination="living", duration_s=4, **shared)
            day.visits.create(end=start + timedelta(seconds=4), room="hall", **shared)
        quality = {"observed_s": 9000, "unfamiliar_s": 0, "worn_s": {}, "gateways": {}}
        day.windows.create(start=nine, end=nine + timedelta(hours=4), room_s={}, **quality)
        revisions.note_day(person, day.date)
        return day

    return add_day
