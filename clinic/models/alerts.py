"""Alerts, and what staff did about them. They are withdrawn, never deleted."""

from typing import Self

from django.db import models
from django.utils import timezone

from clinic.models.audited import Audited, AuditedQuerySet, Trail
from clinic.models.participants import Participant
from clinic.models.studies import User
from medstate.alerts.episodes import CLINICAL, SEVERITIES, TITLES


class AlertQuerySet(AuditedQuerySet["Alert"]):
    def standing(self) -> Self:
        return self.filter(withdrawn=False).exclude(state=Alert.State.RESOLVED)

    def open(self) -> Self:
        unseen = [Alert.State.OPEN, Alert.State.SNOOZED]
        return self.filter(withdrawn=False, state__in=unseen, due_at__lte=timezone.now())


class Alert(Audited):
    """One `Episode`. Its dates are the home's."""

    TRAIL = Trail("participant__study", "participant", "kind", derived=True)

    class State(models.TextChoices):
        OPEN = "open"
        ACKNOWLEDGED = "acknowledged"
        SNOOZED = "snoozed"
        RESOLVED = "resolved"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="alerts")
    kind = models.CharField(max_length=30, choices=TITLES)
    first = models.DateField()
    raised = models.DateField()
    last = models.DateField(null=True)
    severity = models.CharField(max_length=10, choices={name: name for name in SEVERITIES})
    evidence = models.TextField()

    state = models.CharField(max_length=12, choices=State, default=State.OPEN)
    due_at = models.DateTimeField(help_text="When it last opened, or when its snooze ends.")
    withdrawn = models.BooleanField(default=False)
    assignee = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    assigned_at = models.DateTimeField(null=True)

    objects = AlertQuerySet.as_manager()  # type: ignore[misc]

    def __str__(self) -> str:
        return f"{self.title}: {self.participant}"

    @property
    def title(self) -> str:
        return TITLES[self.kind]

    @property
    def is_clinical(self) -> bool:
        return self.kind in CLINICAL

    @property
    def status(self) -> str:
        if self.withdrawn:
            return "withdrawn"
        woken = self.state == self.State.SNOOZED and self.due_at <= timezone.now()
        return str(self.State.OPEN if woken else self.state)


class AlertEvent(models.Model):
    alert = models.ForeignKey(Alert, models.CASCADE, related_name="events")
    time = models.DateTimeField(auto_now_add=True)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=200)
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.action
