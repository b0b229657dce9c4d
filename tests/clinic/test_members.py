import re

from django.test import Client
from django.utils import timezone

from clinic.models import Invitation, Membership, Study, User

ACCOUNT = {"username": "new", "password1": "plum-anchor-71", "password2": "plum-anchor-71"}


def invite(post, *roles):
    said = post("members", Study.objects.get().pk, email="new@example.org", roles=roles)
    return re.search(r"http://testserver(/join/[\w-]+/)", said)[1]


def test_an_invitation_makes_one_account_with_its_roles(nurse, post, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    link, stranger = invite(post, "reviewer"), Client()
    assert (
        link in mailoutbox[0].body and link.split("/")[2] not in Invitation.objects.get().token_hash
    )
    assert "already exists" in stranger.post(link, ACCOUNT | {"username": "nurse"}).text
    assert "You have joined trial" in stranger.post(link, ACCOUNT, follow=True).text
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
    said = post("members", study.pk, email="new@example.org", roles="data_manager", blinded="on")
    client.post(re.search(r"/join/[\w-]+/", said)[0], ACCOUNT)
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


def test_a_superuser_gets_into_a_study_only_by_joining_it_with_a_reason(nurse, client, post):
    study = Study.objects.get()
    client.force_login(User.objects.create_superuser("keeper"))
    assert client.get(f"/studies/{study.pk}/").status_code == 404
    assert client.post(f"/studies/{study.pk}/take-over/").status_code == 400
    post("take_over", study.pk, why="Its manager has left")
    assert "Its manager has left" in client.get(f"/studies/{study.pk}/audit/").text


def test_a_study_keeps_a_data_manager(nurse, client, post):
    assert "needs a data manager" in post("member", nurse.memberships.get().pk, roles="clinician")
    assert "is there already" in client.post("/studies/new/", {"name": " TRIAL"}).text
    client.post("/studies/new/", {"name": "second"})
    assert nurse.memberships.filter(data_manager=True).count() == 2
