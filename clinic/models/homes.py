"""Homes, their dated set-ups, and the localisers that have learnt them."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from django.db import models

import localisation.home
from clinic.models.audited import Audited, Trail
from clinic.models.studies import Study, User
from localisation.verdict import Grade, Verdict
from medstate.history import why_untimed
lazy from localisation.acceptance import HeldOut


class Home(Audited):
    TRAIL = Trail("study", name="name")

    study = models.ForeignKey(Study, models.CASCADE, related_name="homes")
    name = models.CharField(max_length=100)
    timezone = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_home_a_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def rooms(self) -> list[str]:
        """Those of all its set-ups, the oldest first."""
        return list(dict.fromkeys([*setup.rooms for setup in self.setups.all()]))

    @property
    def gateways(self) -> set[str]:
        """Those of all its set-ups."""
        return {*setup.gateways for setup in self.setups.all()}

    def lists_any(self, gateways: Iterable[str]) -> bool:
        listed = self.gateways
        return any(localisation.home.find_name(name, listed) for name in gateways)

    def setup_on(self, day: date) -> Setup:
        return self.setups.filter(applies_from__lte=day).latest("applies_from")

    def setup_at(self, moment: datetime) -> Setup:
        return next(one for one in self.setups.reverse() if one.begins <= moment)


class Setup(Audited):
    """A home's rooms and gateways, from a local date until the next set-up."""

    TRAIL = Trail("home__study", name="home__name")

    home = models.ForeignKey(Home, models.CASCADE, related_name="setups")
    applies_from = models.DateField(default=date.min)
    applies_at = models.TimeField(default=time(), help_text="On that date, by the home's clock.")
    rooms = models.JSONField()
    hubs = models.JSONField()
    gateways = models.JSONField()
    doors = models.JSONField(default=list)
    pairs = models.JSONField(default=list)
    note = models.CharField(max_length=200, blank=True, help_text="What changed.")

    class Meta:
        ordering = ["applies_from"]
        constraints = [
            models.UniqueConstraint(fields=["home", "applies_from"], name="one_setup_a_date")
        ]

    def __str__(self) -> str:
        return self.home.name + (f" from {self.applies_from}" if self.is_a_change else "")

    @property
    def is_a_change(self) -> bool:
        return self.applies_from != date.min

    @property
    def begins(self) -> datetime:
        """Labels from this moment teach it. All of its first day is analysed with it."""
        if not self.is_a_change:
            return datetime(1970, 1, 1, tzinfo=UTC)
        return datetime.combine(self.applies_from, self.applies_at, self.home.zone).astimezone(UTC)

    def describe(self) -> localisation.home.Home:
        return localisation.home.Home.describe(
            self.home.timezone, self.rooms, self.hubs, self.gateways, self.doors, self.pairs
        )

    def why_untimed(self, localiser: Localiser | None) -> str:
        return why_untimed(self.describe(), localiser.labelled_crossings if localiser else None)

    def localiser(self) -> Localiser | None:
        """The one that was accepted last, which all of the set-up's days are computed with."""
        standing = self.localisers.exclude(accepted_at=None).filter(withdrawn="")
        return standing.defer("report").order_by("accepted_at", "pk").last()

    def candidate(self) -> Localiser | None:
        """The one that waits for someone to accept it."""
        return self.localisers.filter(accepted_at=None, withdrawn="").order_by("pk").last()


class Localiser(Audited):
    TRAIL = Trail(
        "setup__home__study", name="setup__home__name", omit=("inputs", "labelled_s", "report")
    )

    setup = models.ForeignKey(Setup, models.CASCADE, related_name="localisers")
    method = models.CharField(max_length=40)
    checksum = models.CharField(max_length=64)
    inputs = models.JSONField(help_text="The labels, signals and version that made it.")
    labelled_s = models.JSONField(help_text="Labelled seconds in each room.")
    labelled_crossings = models.PositiveIntegerField()
    trained_at = models.DateTimeField(auto_now_add=True)
    accepted_at = models.DateTimeField(null=True)
    accepted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    accepted_because = models.CharField(max_length=500, blank=True)
    withdrawn = models.TextField(blank=True, help_text="Why it may no longer be used.")
    report = models.JSONField(null=True, help_text="Its held-out figures, and advice on gateways.")
    grade = models.PositiveSmallIntegerField(
        null=True, choices=[(one.value, one.words) for one in Grade], help_text="Of its report."
    )

    def __str__(self) -> str:
        return self.checksum[:12]

    def verdict(self) -> Verdict | None:
        """Return None if it has not been tested."""
        if not self.report:
            return None
        home = localisation.home.Home.describe(**self.inputs["home"] | {"pairs": ()})
        return Verdict(home, HeldOut(**self.report["figures"]))
