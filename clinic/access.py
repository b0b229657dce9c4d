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
    Token,
    TreatmentChange,
    User,
)
from clinic.models.alerts import AlertQuerySet
from medstate.alerts.episodes import CLINICAL

# The roles that may do each thing. Any member may read the set-up and the quality of the data.
ABILITIES = {
    "see_results": ROLES,  # measures, states, doses and clinical alerts
    "manage": ("data_manager",),  # members, settings and erasure, and starting another study
    "export": ("data_manager",),
    "audit": ("data_manager",),
    "set_up": ("researcher", "data_manager"),  # homes, participants, wearables and jobs
    "upload": ("researcher",),  # recordings and walks
    "keep_diaries": ("clinician", "researcher"),
    "treat": ("clinician",),
    "annotate": ("researcher", "reviewer"),  # import and edit labels, and accept a localiser
    "review": ("reviewer",),
}
# All that is left to a blinded member. Whoever manages members could lift their own blinding.
WHILE_BLINDED = {"set_up", "upload", "annotate", "review"}


def studies_of(user: User | AnonymousUser) -> QuerySet[Study]:
    """Members see their studies. A superuser keeps the accounts, and is otherwise like anyone."""
    if not isinstance(user, User) or not user.is_active:
        return Study.objects.none()
    return Study.objects.filter(members__user=user)


def studies_where(user: User | AnonymousUser, ability: str) -> QuerySet[Study]:
    """Return the studies in which a user has one of the ABILITIES."""
    if not isinstance(user, User) or not user.is_active:
        return Study.objects.none()
    able = Q.create([(role, True) for role in ABILITIES[ability]], Q.OR)
    if ability not in WHILE_BLINDED:
        able &= Q(blinded=False)
    return Study.objects.filter(pk__in=user.memberships.filter(able).values("study"))


def abilities(user: User | AnonymousUser, study: Study | None = None) -> set[str]:
    """Return what a user may do in a study, or else in any of theirs."""
    members = (study.members if study else Membership.objects).filter(user=user.pk)
    return {
        ability
        for member in members.values("blinded", *ROLES)
        for ability, roles in ABILITIES.items()
        if any(member[role] for role in roles)
        and (ability in WHILE_BLINDED or not member["blinded"])
    }


def may_start_a_study(user: User | AnonymousUser) -> bool:
    return user.is_superuser or "manage" in abilities(user)


def studies_to_take_over(user: User | AnonymousUser) -> QuerySet[Study]:
    """A superuser sees the names of other studies, and can join one in plain sight of its trail."""
    others = Study.objects.exclude(members__user=user.pk)
    return others if user.is_superuser else others.none()


def participants_of(user: User | AnonymousUser) -> QuerySet[Participant]:
    return Participant.objects.filter(study__in=studies_of(user))


def alerts_of(user: User | AnonymousUser) -> AlertQuerySet:
    """Return the alerts that a user may read."""
    unblinded = Q(participant__study__in=studies_where(user, "see_results"))
    theirs = Alert.objects.filter(participant__study__in=studies_of(user))
    return theirs.filter(unblinded | ~Q(kind__in=CLINICAL))


def alerts_handled_by(user: User | AnonymousUser) -> AlertQuerySet:
    """Return the alerts that a user may act on."""
    return alerts_of(user).filter(_addressed_to(Membership.objects.filter(user=user.pk)))


def alerts_for(member: Membership) -> AlertQuerySet:
    return alerts_of(member.user).filter(_addressed_to(Membership.objects.filter(pk=member.pk)))


def assignees_of(alert: Alert) -> QuerySet[User]:
    """A clinician may be given any alert, and a researcher a technical one."""
    members = Membership.objects.filter(study=alert.participant.study_id)
    if alert.is_clinical:
        members = members.filter(clinician=True, blinded=False)
    else:
        members = members.filter(Q(clinician=True) | Q(researcher=True))
    return User.objects.filter(is_active=True, pk__in=members.values("user")).order_by("username")


def may_edit(user: User | AnonymousUser, study: Study, record: type[Record]) -> bool:
    """Clinicians record treatment. Researchers too may keep doses, states and excluded periods."""
    return ("treat" if record is TreatmentChange else "keep_diaries") in abilities(user, study)


def token_scopes(member: Membership) -> list[str]:
    """Return the kinds of API token that a member may hold."""
    uploads = "upload" in abilities(member.user, member.study)
    return [Token.Scope.READ, *[Token.Scope.UPLOAD] * uploads]


def token_may(token: Token, ability: str | None) -> bool:
    """A token is judged by its member's present roles, not by those they had when it was made."""
    member = token.member
    able = not ability or ability in abilities(member.user, member.study)
    return able and token.scope in token_scopes(member)


def tokens_of(user: User | AnonymousUser) -> QuerySet[Token]:
    """Return the tokens that a user may see and revoke: their own, and all where they manage."""
    own = Q(member__user=user.pk, member__study__in=studies_of(user))
    return Token.objects.filter(own | Q(member__study__in=studies_where(user, "manage")))


def _addressed_to(members: QuerySet[Membership]) -> Q:
    """Clinical alerts go to clinicians, and technical ones to researchers or their assignee."""
    clinician, researcher = (
        Q(participant__study__in=members.filter(**{role: True}).values("study"))
        for role in ("clinician", "researcher")
    )
    clinical, assigned = Q(kind__in=CLINICAL), Q(assignee__in=members.values("user"))
    return ((clinical | assigned) & clinician) | (~clinical & researcher)
