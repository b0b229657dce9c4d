"""The daily email. Mail is not private, so it holds links and nothing about anyone's health."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone

from clinic import access
from clinic.models import Alert, Membership
from clinic.services import mail

RECENT_DAYS = 14  # older findings, as from a late upload of weeks, wait in the inbox
_MOST_LINKS = 10


def send_digests(study_id: int) -> list[str]:
    """Tell members of newly open or assigned alerts, at most once a day. Return any failures."""
    if not settings.SENDS_EMAIL:
        return []
    failures = []
    members = Membership.objects.filter(study=study_id, user__is_active=True)
    for member in members.exclude(user__email="").select_related("user").order_by("pk"):
        try:
            _send(member)
        except OSError as error:
            failures.append(f"the email to {member.user} was not sent: {error}")
    return failures


def _send(member: Membership) -> None:
    now, before = timezone.now(), member.emailed_at
    if before and before.date() == now.date():
        return
    since = now.date() - timedelta(RECENT_DAYS)
    recent = Q(raised__gte=since) | Q(last__gte=since) | Q(state=Alert.State.SNOOZED)
    opened = access.alerts_for(member).open().filter(recent)
    assigned = access.alerts_for(member).standing().filter(assignee=member.user)
    if before:
        opened, assigned = opened.filter(due_at__gt=before), assigned.filter(assigned_at__gt=before)
    new = list((opened | assigned).order_by("pk"))
    row = Membership.objects.filter(pk=member.pk)
    # Claimed before it is sent, so that two workers cannot both send it.
    if not new or not row.filter(emailed_at=before).update(emailed_at=now):
        return
    context = {"site": settings.SITE_URL, "alerts": new[:_MOST_LINKS], "count": len(new)}
    try:
        body = render_to_string("clinic/digest.txt", context)
        mail.send("homegait: alerts to review", body, [member.user.email])
    except OSError:
        row.update(emailed_at=before)
        raise
