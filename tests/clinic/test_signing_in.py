import re
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.sessions.models import Session
from django.db.models import F
from django.test import Client
from django.utils import timezone
from django_otp.oath import totp
from django_otp.plugins.otp_static.models import StaticDevice
from django_otp.plugins.otp_totp.models import TOTPDevice

from clinic.models import AuditEntry, Study, User

PASSWORD, NEW = "plum-anchor-71", "quiet-lantern-28"
CHOSEN = {"new_password1": NEW, "new_password2": NEW}


@pytest.fixture
def user(nurse):
    nurse.email = "nurse@example.org"
    nurse.set_password(PASSWORD)
    nurse.save()
    return nurse


@pytest.fixture
def keeper():
    client = Client()
    client.force_login(User.objects.create_superuser("keeper"))
    return client


def sign_in(password=PASSWORD):
    client = Client()
    client.post("/accounts/login/", {"username": "nurse", "password": password})
    return client


def is_in(client):
    return client.get("/alerts/").status_code == 200


def set_up_codes(client):
    client.get("/accounts/code/")
    key = TOTPDevice.objects.latest("pk").bin_key
    page = client.post("/accounts/code/", {"code": f"{totp(key):06}"}).text
    return key, re.findall(r"<code>(\w{8})</code>", page)


def test_five_wrong_passwords_lock_an_account_until_it_cools_or_is_unlocked(user, keeper):
    def lock():
        assert not any(is_in(sign_in(password)) for password in [*["wrong"] * 5, PASSWORD])

    lock()
    page = Client().post("/accounts/login/", {"username": "nurse", "password": PASSWORD})
    assert page.status_code == 429 and "Locked out" in page.text
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=16))
    assert is_in(sign_in())
    lock()
    keeper.post("/admin/clinic/user/", {"action": "unlock", "_selected_action": user.pk})
    assert is_in(sign_in())

    Client().post("/accounts/login/", {"username": PASSWORD, "password": "x"})
    trail = keeper.get("/accounts/audit/?csv").getvalue().decode()
    assert trail.count("nurse,refused") == 13 and "is locked out" in trail
    assert trail.count("nurse,signed in") == 2
    assert PASSWORD not in trail and user.password not in trail


def test_the_admin_has_no_sign_in_of_its_own(user):
    client = Client()
    response = client.post("/admin/login/", {"username": "nurse", "password": PASSWORD})
    assert response.url.startswith("/accounts/login/") and not is_in(client)


def test_a_session_ends_when_it_is_idle_and_polling_does_not_keep_it(user):
    client = sign_in()

    def left():
        return Session.objects.get(pk=client.session.session_key).expire_date - timezone.now()

    assert timedelta(minutes=29) < left() <= timedelta(minutes=30)
    Session.objects.update(expire_date=timezone.now() + timedelta(minutes=1))
    client.get("/alerts/", headers={"HX-Request": "true"})
    assert left() < timedelta(minutes=2)
    assert is_in(client) and left() > timedelta(minutes=29)
    Session.objects.update(expire_date=timezone.now())
    assert not is_in(client)


def test_a_password_is_changed_or_reset_and_other_browsers_are_signed_out(
    user, settings, mailoutbox
):
    here, there, stranger = sign_in(), sign_in(), Client()
    here.post("/accounts/password/", {"old_password": PASSWORD} | CHOSEN)
    assert is_in(here) and not is_in(there) and is_in(sign_in(NEW))

    assert "sends no email" in stranger.get("/accounts/forgotten/").text
    settings.SENDS_EMAIL = True
    for address in ("nobody@example.org", user.email):
        said = stranger.post("/accounts/forgotten/", {"email": address}, follow=True).text
        assert "If an account has that address" in said
    (mail,) = mailoutbox
    link = re.search(rf"{settings.SITE_URL}(\S+)", mail.body)[1]
    stranger.post(stranger.get(link).url, dict.fromkeys(CHOSEN, PASSWORD))
    assert not is_in(stranger) and not is_in(here) and is_in(sign_in())
    assert "was used" in Client().get(link).text
    assert AuditEntry.objects.filter(through="reset", subject="nurse", new__has_key="password")


def test_a_study_can_require_codes_and_each_works_once(user, keeper):
    client = sign_in()
    Study.objects.update(needs_codes=True)
    for address in ("/alerts/", "/admin/", "/accounts/mine/", "/accounts/password/"):
        assert client.get(address).url.startswith("/accounts/code/?next=")
    key, recovery = set_up_codes(client)
    assert is_in(client) and len(set(recovery)) == 10
    client.post("/accounts/mine/", {"password": PASSWORD, "off": ""})
    assert TOTPDevice.objects.filter(confirmed=True).count() == 1

    def gets_in_with(code):
        for kind in (TOTPDevice, StaticDevice):
            kind.objects.update(throttling_failure_count=0)
        client = sign_in()
        assert "key" not in client.get("/accounts/code/").text
        response = client.post("/accounts/code/?next=//example.org/", {"code": code})
        assert response.get("Location", "/") == "/"
        return is_in(client)

    following = f"{totp(key, drift=1):06}"
    tried = ["nonsense", following, following, recovery[0].upper(), recovery[0]]
    assert list(map(gets_in_with, tried)) == [False, True, False, True, False]

    keeper.post("/admin/clinic/user/", {"action": "remove_codes", "_selected_action": user.pk})
    assert not is_in(client) and "Set up one-time codes" in client.get("/accounts/code/").text


def test_codes_can_be_chosen_and_changing_them_takes_the_password(user):
    client = sign_in()
    assert "not your password" in client.post("/accounts/mine/", {"password": "x", "app": ""}).text
    assert client.get("/accounts/code/").status_code == 302
    client.post("/accounts/mine/", {"password": PASSWORD, "app": ""})
    assert is_in(sign_in())
    key, _ = set_up_codes(client)
    other = sign_in()
    assert not is_in(other)
    TOTPDevice.objects.update(
        throttling_failure_count=8, throttling_failure_timestamp=timezone.now()
    )
    assert "too soon" in other.post("/accounts/code/", {"code": f"{totp(key, drift=1):06}"}).text
    client.post("/accounts/mine/", {"password": PASSWORD, "off": ""})
    assert is_in(sign_in())
