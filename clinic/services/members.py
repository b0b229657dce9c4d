"""Starting a study, and who works in it."""

import secrets
from collections.abc import Collection

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from clinic.models import ROLES, Invitation, Membership, Study, User
from clinic.services import alerts
from clinic.storage import checksum_of
from localisation.errors import InputError


@transaction.atomic
def start(study: Study, founder: User) -> None:
    study.save()
    study.members.create(user=founder, **dict.fromkeys(ROLES, True))


def invite(
    study: Study, email: str, roles: Collection[str], by: User, *, blinded: bool = False
) -> str:
    """Return the token of a new invitation. It cannot be shown again."""
    token = secrets.token_urlsafe(32)
    study.invitations.create(
        email=email,
        roles=list(roles),
        blinded=blinded,
        token_hash=checksum_of(token.encode()),
        invited_by=by,
        expires_at=timezone.now() + Invitation.LASTS,
    )
    return token


def send_invitation(email: str, link: str) -> bool:
    if not settings.SENDS_EMAIL:
        return False
    body = f"You are invited to work in a study on homegait. This link works once:\n\n{link}\n"
    try:
        send_mail("homegait: an invitation", body, None, [email])
    except OSError:
        return False
    return True


def invitations_with(token: str) -> QuerySet[Invitation]:
    hashed = checksum_of(token.encode())
    return Invitation.objects.filter(token_hash=hashed, expires_at__gt=timezone.now())


@transaction.atomic
def join(invitation: Invitation, user: User) -> None:
    """Use up an invitation. A new account gets its address. A member keeps roles and blinding."""
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise InputError("This invitation has been used.")
    if not user.pk:
        user.email = invitation.email
        user.save()
    invited = dict.fromkeys(invitation.roles, True) | {"blinded": invitation.blinded}
    member, is_new = invitation.study.members.get_or_create(user=user, defaults=invited)
    if not is_new:
        roles = [role for role in ROLES if role in invited or getattr(member, role)]
        set_roles(member, roles, blinded=member.blinded or invitation.blinded)


def take_over(study: Study, superuser: User) -> None:
    """For a study with nobody to invite them. A member cannot, as it would lift their blinding."""
    study.members.get_or_create(user=superuser, defaults={"data_manager": True})


@transaction.atomic
def set_roles(member: Membership, roles: Collection[str], *, blinded: bool = False) -> None:
    """With no roles, they leave the study. Their invitations lapse if they can no longer invite."""
    members = Study.objects.select_for_update().get(pk=member.study_id).members
    managers = members.filter(data_manager=True, blinded=False)
    if managers.filter(pk=member.pk).exists() and (blinded or "data_manager" not in roles):
        if not managers.filter(user__is_active=True).exclude(pk=member.pk).exists():
            raise InputError(
                "A study needs a data manager who is not blinded. Make someone else one first."
            )
        member.study.invitations.filter(invited_by=member.user).delete()
    if roles:
        members.filter(pk=member.pk).update(blinded=blinded, **{one: one in roles for one in ROLES})
    else:
        member.delete()
    alerts.release(member.user)
