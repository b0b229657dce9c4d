"""Whether someone needs attention, and why.

It is judged as the page is drawn, so that if the nightly work stops, nobody goes on looking well.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple

from django.db import models

from clinic.models import Alert, Day, Job, Participant, ParticipantFinding, Study
from clinic.models.alerts import AlertQuerySet
from clinic.web.dates import Dates, count_days, due_dates, today_of
from medstate.alerts.episodes import CLINICAL, SEVERITIES, TITLES, day_text
from medstate.overview import FORTNIGHT, Glance
from medstate.sentences import NOTABLE, UNKNOWN


class Status(models.TextChoices):
    """The most pressing first."""

    ATTENTION = "attention", "Needs attention"
    NO_DATA = "no-data", "No usable data"
    EQUIPMENT = "equipment", "Check equipment"
    LOOK = "look", "Worth a look"
    IN_HAND = "in-hand", "In hand"
    UNKNOWN = "unknown", "Cannot tell yet"
    QUIET = "quiet", "No alert"
    ENDED = "ended", "Ended"


_WORN_S = 3600  # any less is a band that was picked up
_RANKS = {status: rank for rank, status in enumerate(Status)}


class Unresolved(NamedTuple):
    """What a list needs of an alert. Thousands of whole ones would take too long to make."""

    pk: int
    title: str
    is_clinical: bool
    severity: str
    raised: date
    status: str


@dataclass(frozen=True)
class Standing:
    person: Participant
    glance: Glance | None
    alerts: list[Unresolved]
    is_behind: bool  # some recorded days are not analysed
    silent_after_days: int
    poorly_located: date | None  # the last day from a localiser that failed its test

    @property
    def is_doubtful(self) -> bool:
        last, glance = self.poorly_located, self.glance
        return bool(last and glance and (glance.last - last).days < FORTNIGHT)

    @cached_property
    def due(self) -> Dates | None:
        recorded = (self.glance.first, self.glance.last) if self.glance else None
        return due_dates(self.person, recorded)

    @cached_property
    def silence(self) -> str:
        """Say how usable data has stopped coming, if it has."""
        if not self.glance or not self.due:
            return "Recorded, but not analysed yet" if self.is_behind else "No recordings yet"
        usable, cause = self.glance.last_usable, self.glance.cause
        if usable and (self.due[1] - usable).days < self.silent_after_days:
            return ""
        text = f"Nothing usable after {day_text(usable)}" if usable else "Nothing usable yet"
        return f"{text}. {cause}" if cause else text

    @cached_property
    def status(self) -> Status:
        waiting = [alert for alert in self.alerts if alert.status == "open"]
        if any(alert.is_clinical for alert in waiting):
            return Status.ATTENTION
        ended = self.person.last_day
        if ended and ended < today_of(self.person) - timedelta(2) and not waiting:
            return Status.ENDED
        if self.silence or not self.glance:
            return Status.NO_DATA
        if waiting or self.is_doubtful:
            return Status.EQUIPMENT
        known = any(alert.is_clinical for alert in self.alerts)
        if self.glance.verdict == NOTABLE and self.person.has_parkinsons and not known:
            return Status.LOOK
        if self.alerts:
            return Status.IN_HAND
        return Status.UNKNOWN if self.glance.verdict == UNKNOWN else Status.QUIET

    @property
    def urgency(self) -> tuple[int, int]:
        """Lower is more urgent."""
        worst = max((SEVERITIES.index(alert.severity) for alert in self.alerts), default=-1)
        return _RANKS[self.status], -worst

    @property
    def reason(self) -> str:
        """With no data, old findings are left out unless an alert rests on them."""
        said = [self.silence]
        if self.glance and not (self.silence and self.status != Status.ATTENTION):
            said.append(self.glance.headline)
        if self.is_doubtful:
            said.append("The walks may be wrong: the home's localiser was not good enough")
        return ". ".join(filter(None, said))

    @cached_property
    def fortnight(self) -> Dates | None:
        """The latest days that are due, whether they came or not."""
        if not self.due:
            return None
        return max(self.due[0], self.due[1] - timedelta(FORTNIGHT - 1)), self.due[1]

    @property
    def slowdowns(self) -> list[float | None]:
        return self._in_fortnight(self.glance.slowdown_percent if self.glance else [])

    @cached_property
    def worn_s(self) -> list[float]:
        """Of each day of the fortnight on which a band was worn."""
        days = self._in_fortnight(self.glance.worn_s if self.glance else [])
        return [seconds for seconds in days if seconds and seconds >= _WORN_S]

    @property
    def mean_worn_s(self) -> float | None:
        return sum(self.worn_s) / len(self.worn_s) if self.worn_s else None

    @property
    def has_recordings(self) -> bool:
        """Within the fortnight."""
        return bool(self.glance and self.fortnight and self.glance.last >= self.fortnight[0])

    @property
    def fortnight_days(self) -> int:
        return count_days(self.fortnight)

    def _in_fortnight(self, values: list[float | None]) -> list[float | None]:
        late = (self.due[1] - self.glance.last).days if self.due and self.glance else FORTNIGHT
        since: list[float | None] = [None] * min(late, FORTNIGHT)
        return (values + since)[-self.fortnight_days :] if self.fortnight else []


def standings(people: models.QuerySet[Participant], studies: Sequence[Study]) -> list[Standing]:
    """Take the same number of queries for any number of `people`, who are in those `studies`."""
    theirs = {"participant__in": people.values("pk")}
    glances = dict(ParticipantFinding.objects.filter(**theirs).values_list("participant", "glance"))
    alerts = _unresolved(Alert.objects.filter(**theirs))
    jobs = Job.objects.out_of_date().filter(study__in=studies)
    behind = {pk for _, pk in jobs.values_list("state", "participant").distinct()}
    poor = Day.objects.poorly_located()  # of all studies: asking by person reads their every day
    poorly_located = dict(poor.values_list("participant").annotate(models.Max("date")))
    by_pk = {study.pk: (study, study.thresholds.no_data_days) for study in studies}
    found = []
    for person in people.select_related("home"):
        person.study, silent_after_days = by_pk[person.study_id]
        glance = Glance.from_json(fields) if (fields := glances.get(person.pk)) else None
        pk = person.pk
        found.append(
            Standing(
                person, glance, alerts[pk], pk in behind, silent_after_days, poorly_located.get(pk)
            )
        )
    return found


def _unresolved(alerts: AlertQuerySet) -> dict[int, list[Unresolved]]:
    found, waiting = defaultdict(list), set(alerts.open().values_list("pk", flat=True))
    rows = alerts.standing().order_by("-raised")
    for person, pk, kind, severity, raised, state in rows.values_list(
        "participant", "pk", "kind", "severity", "raised", "state"
    ):
        status = "open" if pk in waiting else state
        found[person].append(
            Unresolved(pk, TITLES[kind], kind in CLINICAL, severity, raised, status)
        )
    for theirs in found.values():  # a short list must not leave out what matters most
        theirs.sort(key=lambda one: (one.status != "open", not one.is_clinical))
    return found


def standing_of(person: Participant) -> Standing:
    return standings(Participant.objects.filter(pk=person.pk), [person.study])[0]
