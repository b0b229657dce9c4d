import re
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from clinic.models import AuditEntry, Study, Token, User


def refusal(response):
    return response.status_code, response.json()["code"]


def test_a_token_is_shown_once_stored_as_a_hash_and_stops_when_revoked(client, nurse, post, read):
    study = Study.objects.get()
    page = post("tokens", study.pk, name="<b>laptop</b>", scope="read", days=30)
    secret = re.search(r"hg_[\w-]{43}", page)[0]
    assert secret not in read("tokens", study.pk)
    assert "<b>" not in client.get(f"/studies/{study.pk}/tokens/").text
    assert secret[3:] not in str([*Token.objects.values(), *AuditEntry.objects.values()])

    def ask():
        return client.get("/api/v1/studies/", headers={"Authorization": f"Bearer {secret}"})

    assert [one["name"] for one in ask().json()["results"]] == ["trial"]
    assert refusal(client.get("/api/v1/studies/")) == (401, "no_token")  # a session is not enough
    assert "no longer works" in post("token", Token.objects.get().pk)
    assert refusal(ask()) == (401, "revoked_token")
    assert "less than or equal to 365" in post("tokens", study.pk, name="a", scope="read", days=366)


def test_only_its_maker_or_a_data_manager_sees_and_revokes_a_token(client, nurse, script, post):
    theirs, other = script(clinician=True), script(researcher=True)
    token, study = theirs.member.tokens.get(), theirs.member.study
    client.force_login(other.member.user)
    assert str(theirs.member.user) not in client.get(f"/studies/{study.pk}/tokens/").text
    assert client.post(f"/tokens/{token.pk}/").status_code == 404

    client.force_login(theirs.member.user)
    assert "valid choice" in post("tokens", study.pk, name="a", scope="upload", days=1)
    client.force_login(nurse)
    post("token", token.pk)
    assert theirs.get("").status_code == 401


def test_a_token_lasts_only_while_it_and_its_member_do(nurse, script):
    expired, left, closed = script(), script(), script()
    expired.member.tokens.update(expires_at=timezone.now())
    left.member.delete()
    User.objects.filter(pk=closed.member.user_id).update(is_active=False)
    assert refusal(expired.get("")) == (401, "expired_token")
    assert refusal(left.get("")) == refusal(closed.get("")) == (401, "unknown_token")


def test_a_token_has_one_study_and_follows_its_members_roles(nurse, script):
    reader, gateway = script(), script("upload")
    other = Study.objects.create(name="other")
    other.members.create(user=reader.member.user, data_manager=True)
    assert reader.get(f"/api/v1/studies/{other.pk}/participants/").status_code == 404
    assert len(reader.pull("/api/v1/studies/")) == 1
    assert refusal(reader.post("recordings/", {"name": "a", "size": 1})) == (403, "scope")

    assert reader.get("audit/").status_code == 200
    reader.member.study.members.update(data_manager=False, researcher=False)
    for address in ("audit/", "export/", "snapshots/"):
        assert refusal(reader.get(address)) == (403, "role")
    assert refusal(gateway.post("recordings/", {"name": "a", "size": 1})) == (403, "role")


@pytest.fixture
def clock(monkeypatch):
    now = [datetime(2025, 6, 2, 9, 0, 15, tzinfo=UTC)]
    monkeypatch.setattr(timezone, "now", lambda: now[0])
    return now


def test_each_token_has_its_own_requests_for_each_minute(nurse, script, settings, clock):
    settings.API_REQUESTS_A_MINUTE = 3
    busy, other = script(), script()
    assert [busy.get("").status_code for _ in range(4)] == [200, 200, 200, 429]
    assert busy.get("")["Retry-After"] == "45"
    assert other.get("export/", {"format": "none"}).status_code == 400
    assert other.get("").status_code == 429  # an export costs more
    clock[0] += timedelta(seconds=45)
    assert [busy.get("").status_code for _ in range(4)] == [200, 200, 200, 429]
