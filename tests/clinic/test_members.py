import re

from django.test import Client
from django.utils import timezone

from clinic.models import Alert, AuditEntry, Invitation, Membership, Study, User
from medstate.alerts.episodes import NOT_WORN, SLOWDOWN

ACCOUNT = {"username": "new", "password1": "plum-anchor-71", "password2": "plum-anchor-71"}


def invite(post, *roles, **more):
    said = post("members", Study.objects.get().pk, email="new@example.org", roles=roles, **more)
    return re.search(r"http://testserver(/join/[\w-]+/)", said)[1]


def test_an_invitation_makes_one_account_with_its_roles(nurse, post, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    link, stranger = invite(post, "reviewer"), Client()
    assert (
        link in mailoutbox[0].body and link.split("/")[2] not in Invitation.objects.get().token_hash
    )
    assert "already exists" in stranger.post(link, ACCOUNT | {"username": "nurse"}).text
    assert "You have joined trial" in stranger.post(link, ACCOUNT, follow=True).text
    assert AuditEntry.objects.get(action="signed in").username == "new"
    member = Membership.objects.get(user__username="new")
    assert (member.reviewer, member.researcher, member.user.email) == (
        True,
        False,
        "new@example.org",
    )
    assert Client().post(link, ACCOUNT | {"username": "other"}).status_code == 404

    stranger.post(invite(post, "clinician"))
    assert Membership.objects.filter(pk=member.pk, reviewer=True, clinician=True).exists()
    assert stranger.get("/studies/new/").status_code == 404


def test_an_invitation_lapses_or_is_cancelled(nurse, post):
    late = invite(post, "reviewer")
    Invitation.objects.update(expires_at=timezone.now())
    cancelled = invite(post, "reviewer")
    post("invitation", Invitation.objects.latest("pk").pk)
    assert [Client().post(link, ACCOUNT).status_code for link in (late, cancelled)] == [404, 404]
    assert User.objects.count() == 1


def test_blinding_is_lifted_only_by_a_data_manager_who_is_not_blinded(nurse, post):
    study, client = Study.objects.get(), Client()
    client.post(invite(post, "data_manager", blinded="on"), ACCOUNT)
    User.objects.filter(username="new").update(is_superuser=True)
    blinded = study.members.get(blinded=True)
    client.post(invite(post, "clinician"))
    for address in (f"/members/{blinded.pk}/", f"/studies/{study.pk}/take-over/"):
        assert client.post(address, {"roles": "clinician", "why": "Curious"}).status_code == 404
    own = nurse.memberships.get().pk
    assert "who is not blinded" in post("member", own, roles="data_manager", blinded="on")
    assert study.members.get(blinded=True) == blinded
    post("member", blinded.pk, roles="clinician")
    assert not study.members.filter(blinded=True)
    client.post(invite(post, "reviewer", blinded="on"))
    assert study.members.get(blinded=True, clinician=True, reviewer=True) == blinded


def test_an_alert_is_not_left_with_someone_who_can_no_longer_see_it(nurse, post):
    study, today = Study.objects.get(), timezone.localdate()
    member = study.members.create(user=User.objects.create_user("doctor"), clinician=True)
    given = {"first": today, "raised": today, "due_at": timezone.now(), "assignee": member.user}
    for kind in (SLOWDOWN, NOT_WORN):
        study.participants.first().alerts.create(kind=kind, **given)
    assert "Nobody is told" not in post("member", member.pk, roles="clinician", blinded="on")
    assert Alert.objects.get(assignee=member.user).kind == NOT_WORN
    post("member", member.pk, remove="")
    assert not Alert.objects.exclude(assignee=None).exists()
    assert "Nobody is told" in post("member", nurse.memberships.get().pk, roles="data_manager")


def test_a_superuser_gets_into_a_study_only_by_joining_it_with_a_reason(nurse, client, post):
    study = Study.objects.get()
    client.force_login(User.objects.create_superuser("keeper"))
    assert client.get(f"/studies/{study.pk}/").status_code == 404
    assert re.search("you are not in .*trial.*Join a study", client.get("/").text)
    assert client.post(f"/studies/{study.pk}/take-over/").status_code == 400
    post("take_over", study.pk, why="Its manager has left")
    assert "Its manager has left" in client.get(f"/studies/{study.pk}/audit/").text


def test_a_study_keeps_a_data_manager(nurse, client, post):
    assert "needs a data manager" in post("member", nurse.memberships.get().pk, roles="clinician")
    assert "is there already" in client.post("/studies/new/", {"name": " TRIAL"}).text
    client.post("/studies/new/", {"name": "second"})
    assert nurse.memberships.filter(data_manager=True).count() == 2
