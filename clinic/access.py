"""Who may see what. Every page asks here, and answers 404 for the rest."""

from django.contrib.auth.models import AnonymousUser
from django.db.models import Q, QuerySet

from clinic.models import (
    ROLES,
    Alert,
    Membership,
    Participant,
    Record,
    Study,
    TreatmentChange,
    User,
)
from clinic.models.alerts import AlertQuerySet
from medstate.alerts.episodes import CLINICAL

# The roles that may do each thing. Any member may read.
ABILITIES = {
    "manage": ("data_manager",),  # members and settings, and starting another study
    "set_up": ("researcher", "data_manager"),  # homes, participants, wearables and jobs
    "upload": ("researcher",),  # recordings and walks
    "keep_diaries": ("clinician", "researcher"),
    "treat": ("clinician",),
    "annotate": ("researcher", "reviewer"),  # import and edit labels, and accept a localiser
    "review": ("reviewer",),
}


def studies_of(user: User | AnonymousUser) -> QuerySet[Study]:
    """Members see their studies. A superuser, who could join any, sees them all."""
    if not isinstance(user, User) or not user.is_active:
        return Study.objects.none()
    return Study.objects.all() if user.is_superuser else Study.objects.filter(members__user=user)


def studies_where(user: User | AnonymousUser, ability: str) -> QuerySet[Study]:
    """Return the studies in which a user has one of the ABILITIES."""
    if user.is_superuser:
        return studies_of(user)
    able = Q.create([(role, True) for role in ABILITIES[ability]], Q.OR)
    members = Membership.objects.filter(able, user=user.pk)
    return studies_of(user).filter(pk__in=members.values("study"))


def abilities(user: User | AnonymousUser, study: Study | None = None) -> set[str]:
    """Return what a user may do in a study, or else in any of theirs."""
    if user.is_superuser:
        return set(ABILITIES)
    members = (study.members if study else Membership.objects).filter(user=user.pk)
    held = {role for row in members.values(*ROLES) for role in ROLES if row[role]}
    return {ability for ability, roles in ABILITIES.items() if held.intersection(roles)}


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


def assignees_of(alert: Alert) -> QuerySet[User]:
    """A clinician may be given any alert, and a researcher a technical one."""
    members = Membership.objects.filter(study=alert.participant.study_id)
    able = Q(clinician=True) | Q(researcher=True)
    members = members.filter(clinician=True) if alert.is_clinical else members.filter(able)
    return User.objects.filter(is_active=True, pk__in=members.values("user")).order_by("username")


def may_edit(user: User | AnonymousUser, study: Study, record: type[Record]) -> bool:
    """Clinicians record treatment. Researchers too may keep doses, states and excluded periods."""
    return ("treat" if record is TreatmentChange else "keep_diaries") in abilities(user, study)


def _addressed_to(members: QuerySet[Membership]) -> Q:
    """Clinical alerts go to clinicians, and technical ones to researchers or their assignee."""
    clinician, researcher = (
        Q(participant__study__in=members.filter(**{role: True}).values("study"))
        for role in ("clinician", "researcher")
    )
    clinical, assigned = Q(kind__in=CLINICAL), Q(assignee__in=members.values("user"))
    return ((clinical | assigned) & clinician) | (~clinical & researcher)
