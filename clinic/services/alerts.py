"""Each change to an alert: by the nightly work, or by staff."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from clinic import access
from clinic.models import Alert, AlertEvent, Home, Participant, User
from localisation.errors import InputError
from medstate.alerts.clinical import quoting
from medstate.alerts.episodes import HIGH, Episode

MAX_SNOOZE_DAYS = 14
_WORSENED = "reopened, because it became severe"
_CONTROL_ERASED = " A comparison with a control was erased."


def reconcile(person: Participant, episodes: Iterable[Episode], among: QuerySet[Alert]) -> None:
    """Bring some of a person's alerts into line with episodes, and keep what staff have done."""
    unmatched = list(among.select_for_update().order_by("withdrawn", "pk"))
    for episode in episodes:
        if alert := next((one for one in unmatched if _is_same(one, episode)), None):
            unmatched.remove(alert)
            _update(alert, episode)
        else:
            alert = person.alerts.create(**asdict(episode), due_at=timezone.now())
            alert.events.create(action="raised", note=episode.evidence)
    for alert in unmatched:
        if not alert.withdrawn:
            alert.withdrawn = True
            _record(alert, "withdrawn", "The data no longer shows it as an episode of its own.")


@transaction.atomic
def act(
    alert: Alert, user: User, state: str, note: str = "", snooze_days: int | None = None
) -> None:
    """Put an alert in one of its states, or raise InputError."""
    alert = Alert.objects.select_for_update().get(pk=alert.pk)
    if alert.withdrawn:
        raise InputError("This alert has been withdrawn.")
    if alert.state == Alert.State.RESOLVED and state != Alert.State.OPEN:
        raise InputError("This alert is already resolved.")
    if state == Alert.State.RESOLVED and not note:
        raise InputError("Say in the note how it was resolved.")
    alert.state, alert.due_at, action = state, timezone.now(), state
    if state == Alert.State.SNOOZED:
        if not snooze_days or not 1 <= snooze_days <= MAX_SNOOZE_DAYS:
            raise InputError(f"A snooze lasts from 1 to {MAX_SNOOZE_DAYS} days.")
        alert.due_at += timedelta(snooze_days)
        action = f"snoozed for {snooze_days} day{'s' * (snooze_days > 1)}"
    _record(alert, "reopened" if state == Alert.State.OPEN else action, note, user)


@transaction.atomic
def assign(alert: Alert, user: User | None, assignee: User | None, note: str = "") -> None:
    alert = Alert.objects.select_for_update().get(pk=alert.pk)
    if alert.status in ("withdrawn", Alert.State.RESOLVED):
        raise InputError(f"This alert is {alert.status}, so it cannot be assigned.")
    alert.assignee, alert.assigned_at = assignee, timezone.now()
    action = f"assigned to {assignee}" if assignee else "assigned to nobody"
    _record(alert, action, note, user)


def release(user: User) -> None:
    """Free the alerts that someone can no longer act on, which others would leave to them."""
    for alert in Alert.objects.standing().filter(assignee=user):
        if not access.assignees_of(alert).contains(user):
            assign(alert, None, None, f"{user} can no longer act on it.")


def forget_control(home: Home, code: str) -> None:
    """A patient's evidence ends by quoting their control's measures, which an erasure must take."""
    quote = quoting(code)
    theirs = Alert.objects.filter(participant__home=home)
    raisings = AlertEvent.objects.filter(alert__in=theirs, user=None)
    for rows, field in ((theirs, "evidence"), (raisings, "note")):
        for pk, text in list(rows.values_list("pk", field)):
            if quote in text:
                rows.filter(pk=pk).update(**{field: text.partition(quote)[0] + _CONTROL_ERASED})


def _is_same(alert: Alert, episode: Episode) -> bool:
    ends = min(alert.last or alert.raised, episode.last or episode.raised)
    return alert.kind == episode.kind and max(alert.first, episode.first) <= ends


def _update(alert: Alert, episode: Episode) -> None:
    fields = asdict(episode)
    if not alert.withdrawn and all(getattr(alert, name) == fields[name] for name in fields):
        return
    worse = alert.is_clinical and episode.severity == HIGH != alert.severity
    resolved_on = alert.due_at.astimezone(alert.participant.home.zone).date()
    returned = not alert.is_clinical and (episode.last or resolved_on) > max(
        resolved_on, alert.last or alert.raised
    )
    for name, value in fields.items():
        setattr(alert, name, value)
    if alert.withdrawn:
        alert.withdrawn, alert.due_at = False, max(alert.due_at, timezone.now())
        _record(alert, "raised again", episode.evidence)
    # What staff set aside as mild must not stay hidden once it is severe.
    if worse and not alert.events.filter(action=_WORSENED).exists():
        alert.state, alert.due_at = Alert.State.OPEN, timezone.now()
        _record(alert, _WORSENED, episode.evidence)
    if returned and alert.state == Alert.State.RESOLVED:
        alert.state, alert.due_at = Alert.State.OPEN, timezone.now()
        _record(alert, "reopened, because later data has a fault too", episode.evidence)
    alert.save()


def _record(alert: Alert, action: str, note: str, user: User | None = None) -> None:
    alert.save()
    alert.events.create(action=action, note=note, user=user)
