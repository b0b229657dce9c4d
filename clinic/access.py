"""Who may see what. Every page asks here, and answers 404 for the rest."""

from django.contrib.auth.models import AnonymousUser
from django.db.models import QuerySet

from clinic.models import Participant, Study, User


def studies_of(user: User | AnonymousUser) -> QuerySet[Study]:
    """Members see their studies. A superuser, who could join any, sees them all."""
    if not isinstance(user, User) or not user.is_active:
        return Study.objects.none()
    return Study.objects.all() if user.is_superuser else Study.objects.filter(members__user=user)


def participants_of(user: User | AnonymousUser) -> QuerySet[Participant]:
    return Participant.objects.filter(study__in=studies_of(user))
