"""One-time codes from an authenticator app, and the recovery codes that stand in for it."""

from django.db import transaction
from django.db.models import Q
from django_otp.models import Device
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from clinic.models import AuditEntry, User
from clinic.services import audit

RECOVERY_CODES = 10


def are_asked_of(user: User) -> bool:
    asked = Q(totpdevice__confirmed=True) | Q(memberships__study__needs_codes=True)
    return User.objects.filter(asked, pk=user.pk).exists()


def has_app(user: User) -> bool:
    return TOTPDevice.objects.filter(user=user, confirmed=True).exists()


def recovery_codes_left(user: User) -> int:
    return StaticToken.objects.filter(device__user=user).count()


def offer_app(user: User) -> TOTPDevice:
    """Return a secret for a new app, which does nothing until it is confirmed."""
    return TOTPDevice.objects.create(user=user, name="app", confirmed=False)


@transaction.atomic
def confirm_app(user: User, offered: TOTPDevice, code: str) -> bool:
    """If the code is the offered app's, it takes the place of any other."""
    if not offered.verify_token(_tidied(code)):
        return False
    TOTPDevice.objects.filter(user=user).exclude(pk=offered.pk).delete()
    offered.confirmed = True
    offered.save()
    audit.note_account(user, codes="an authenticator app was set up")
    return True


@transaction.atomic
def renew_recovery_codes(user: User) -> list[str]:
    device = StaticDevice.objects.filter(user=user).first()
    device = device or StaticDevice.objects.create(user=user, name="recovery")
    device.token_set.all().delete()
    audit.note_account(user, codes="recovery codes were made")
    made = (StaticToken.random_token() for _ in range(RECOVERY_CODES))
    return [device.token_set.create(token=code).token for code in made]


@transaction.atomic
def verify(user: User, code: str) -> Device | None:
    """Use up a code. Each wrong one doubles the wait before the next is looked at."""
    code = _tidied(code)
    is_apps = len(code) == 6
    kind = TOTPDevice if is_apps else StaticDevice
    device = kind.objects.select_for_update().filter(user=user, confirmed=True).first()
    what = "a one-time code" if is_apps else "a recovery code"
    if device and device.verify_token(code):
        audit.note(user, None, AuditEntry.Action.SIGNED_IN, subject=f"with {what}")
        return device
    audit.note(user, None, AuditEntry.Action.REFUSED, subject=what)
    return None


@transaction.atomic
def remove(user: User) -> None:
    for kind in (TOTPDevice, StaticDevice):
        kind.objects.filter(user=user).delete()
    audit.note_account(user, codes="one-time codes were turned off")


def _tidied(code: str) -> str:
    return "".join(code.split()).lower()
