"""Who may see what. Every page asks here, and answers 404 for the rest."""

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from clinic.models import Alert, Membership, Participant, Study, User
from clinic.models.alerts import AlertQuerySet
from medstate.alerts.episodes import CLINICAL


def studies_of(user: User | AnonymousUser) -> QuerySet[Study]:
    """Members see their studies. A superuser, who could join any, sees them all."""
    if not isinstance(user, User) or not user.is_active:
        return Study.objects.none()
    return Study.objects.all() if user.is_superuser else Study.objects.filter(members__user=user)


def participants_of(user: User | AnonymousUser) -> QuerySet[Participant]:
    return Participant.objects.filter(study__in=studies_of(user))


def alerts_of(user: User | AnonymousUser) -> AlertQuerySet:
    """Return the alerts that a user may read."""
    return Alert.objects.filter(participant__study__in=studies_of(user))


def alerts_handled_by(user: User | AnonymousUser) -> AlertQuerySet:
    """Return the alerts that a user may act on."""
    if user.is_superuser:
        return alerts_of(user)
    return alerts_of(user).filter(_addressed_to(Membership.objects.filter(user=user.pk)))


def alerts_for(member: Membership) -> AlertQuerySet:
    return Alert.objects.filter(_addressed_to(Membership.objects.filter(pk=member.pk)))


def _addressed_to(members: QuerySet[Membership]) -> Q:
    """Clinical alerts go to clinicians, and technical ones to researchers."""
    clinician, researcher = (
        Q(participant__study__in=members.filter(**{role: True}).values("study"))
        for role in ("clinician", "researcher")
    )
    return (Q(kind__in=CLINICAL) & clinician) | (~Q(kind__in=CLINICAL) & researcher)
