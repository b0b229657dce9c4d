"""Who is simulated, for how long, and with what equipment."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, get_args

from medstate.simulation.faults import BandOnTable, Fault, GatewayFault
from medstate.simulation.floor_plan import FloorPlan
from medstate.simulation.person import Person, Wrist

FileFormat = Literal["parquet", "csv", "csv.gz"]

MIN_HOURS = 0.5  # room for the calibration walk


@dataclass(frozen=True)
class Cohort:
    """A study to simulate. The first person listed in each home does its calibration walk."""

    name: str
    people: tuple[Person, ...]
    days: int = 4
    first_date: date = date(2025, 6, 2)
    hours: tuple[float, float] = (6, 22)  # recorded each day, in local time
    wrists: tuple[Wrist, ...] = ("left",)
    acceleration_rate_hz: float = 10
    file_format: FileFormat = "parquet"
    withheld_share: float = 0.25  # of the recorded doses; each makes an OFF window
    late_share: float = 0.06  # each makes a mixed window
    seed: int = 0
    faults: tuple[Fault, ...] = ()
    filmed_hours: tuple[tuple[float, float], ...] = ()  # everyone is labelled then, each day
    seeded_from: date | None = None  # draw the days that would follow this first date

    def __post_init__(self) -> None:
        first_hour, last_hour = self.hours
        codes = {person.code for person in self.people}
        shares = (self.withheld_share, self.late_share)
        rules = {
            "people, each with a code of their own": 0 < len(codes) == len(self.people),
            "a different name for each plan": len({p.name for p in self.plans}) == len(self.plans),
            "at least one day": self.days >= 1,
            "people who join on one of its days": all(
                0 <= one.joins_on_day < max(self.days, 1) for one in self.people
            ),
            f"hours from 0 to 24, at least {MIN_HOURS} apart": (
                0 <= first_hour <= last_hour - MIN_HOURS and last_hour <= 24
            ),
            "filmed hours that end after they start": all(a < b for a, b in self.filmed_hours),
            "a left wrist, a right wrist or both": (
                sorted(self.wrists) in (["left"], ["right"], ["left", "right"])
            ),
            "an acceleration rate from 1 to 1000 Hz": 1 <= self.acceleration_rate_hz <= 1000,
            f"a file format among {get_args(FileFormat)}": self.file_format in get_args(FileFormat),
            "shares of doses from 0 to 1 in all": min(shares) >= 0 and sum(shares) <= 1,
            "partners who are other people in it": all(
                one.partner in codes - {one.code} for one in self.people if one.partner
            ),
            "faults that name its homes, people, wearables, gateways and rooms": all(
                map(self._can_have, self.faults)
            ),
        }
        if broken := [rule for rule, holds in rules.items() if not holds]:
            raise ValueError(f"a cohort needs {'; '.join(broken)}")

    @property
    def plans(self) -> list[FloorPlan]:
        return list(dict.fromkeys(person.plan for person in self.people))

    @property
    def dates(self) -> list[date]:
        return [self.first_date + timedelta(days=day) for day in range(self.days)]

    def drawn_as(self, day: date) -> date:
        """Return the date that seeds a day's chance."""
        return (self.seeded_from or self.first_date) + (day - self.first_date)

    def calibrates(self, person: Person) -> bool:
        return person == next(one for one in self.people if one.plan == person.plan)

    def recorded_s(self, person: Person, day: date) -> tuple[float, float]:
        """Return the Unix times between which `person` is recorded on `day`."""
        return person.plan.clock_s(day, self.hours[0]), person.plan.clock_s(day, self.hours[1])

    def faults_of(self, person: Person, wrist: Wrist) -> list[Fault]:
        """Return the faults that show in one band's signals."""
        names = ("", person.plan.name, person.code, person.wearable(wrist))
        return [fault for fault in self.faults if fault.where in names]

    def _can_have(self, fault: Fault) -> bool:
        homes = [
            person.plan.home
            for person in self.people
            if any(fault in self.faults_of(person, wrist) for wrist in self.wrists)
        ]
        if isinstance(fault, GatewayFault):
            return bool(homes) and all(fault.gateway in home.gateways for home in homes)
        if isinstance(fault, BandOnTable):
            return bool(homes) and all(fault.room in home.rooms for home in homes)
        return bool(homes)
