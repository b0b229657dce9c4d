"""A person's days in memory: the truth at once, and the signals when asked for."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from medstate.simulation.acceleration import simulate_acceleration
from medstate.simulation.cohort import Cohort
from medstate.simulation.medication import simulate_medication
from medstate.simulation.person import Person, Wrist
from medstate.simulation.radio import simulate_rssi
from medstate.simulation.routine import calibration_walk, daily_routine
from medstate.simulation.seeds import stream
from medstate.simulation.spoiling import spoil_acceleration, spoil_rssi
from medstate.simulation.trajectory import Trajectory, utc
from medstate.simulation.walker import Walker


@dataclass(frozen=True, eq=False)
class Day:
    """The recorded hours of one person's day. Times are in UTC."""

    cohort: Cohort
    person: Person
    date: date
    trajectory: Trajectory
    states: pd.DataFrame  # start, end, state: ON and OFF periods that fill the hours
    doses: pd.DatetimeIndex  # of the whole day
    labels: pd.DataFrame | None  # start, end, room of the calibration walk, if the day has it

    @property
    def visits(self) -> pd.DataFrame:
        """The true visits as a localiser would give them: start, end, room and confidence."""
        return self.trajectory.visits().assign(confidence=1.0)

    @property
    def filmed(self) -> pd.DataFrame:
        """What cameras would label: start, end and room, in the cohort's filmed hours."""
        visits = self.trajectory.visits()
        parts = [visits[:0]]
        for hours in self.cohort.filmed_hours:
            edges = utc([self.person.plan.clock_s(self.date, hour) for hour in hours])
            cut = visits.assign(start=visits.start.clip(*edges), end=visits.end.clip(*edges))
            parts.append(cut[cut.start < cut.end])
        return pd.concat(parts, ignore_index=True)

    @property
    def off_periods(self) -> pd.DataFrame:
        return self.states.loc[self.states.state == "OFF", ["start", "end"]].reset_index(drop=True)

    def rssi(self, wrist: Wrist | None = None) -> pd.DataFrame:
        """Return what the gateways report of a band, by default the first, faults included."""
        wrist = wrist or self.cohort.wrists[0]
        rng = self._stream(wrist, "rssi")
        rssi = simulate_rssi(self.trajectory, rng, wrist=wrist)
        faults = self.cohort.faults_of(self.person, wrist)
        return spoil_rssi(rssi, faults, self.trajectory, rng, wrist=wrist)

    def acceleration(self, wrist: Wrist | None = None) -> pd.DataFrame:
        """Return what a band feels, by default the first, faults included."""
        wrist = wrist or self.cohort.wrists[0]
        rng = self._stream(wrist, "acceleration")
        samples = simulate_acceleration(
            self.trajectory,
            rng,
            rate_hz=self.cohort.acceleration_rate_hz,
            wrist=wrist,
            tremor_g=self.person.tremor_g if wrist == self.cohort.wrists[0] else 0,
        )
        return spoil_acceleration(samples, self.cohort.faults_of(self.person, wrist), rng)

    def _stream(self, wrist: Wrist, signal: str) -> np.random.Generator:
        day = self.cohort.drawn_as(self.date)
        return stream(self.cohort.seed, self.person.wearable(wrist), day, signal)


def simulate_days(cohort: Cohort, person: Person) -> Iterator[Day]:
    """Yield each of a person's days, as `write_study` writes them."""
    medication = simulate_medication(person, cohort, stream(cohort.seed, person.code, "doses"))
    for number, day in list(enumerate(cohort.dates))[person.joins_on_day :]:
        drawn = cohort.drawn_as(day)
        start_s, end_s = cohort.recorded_s(person, day)
        periods = medication.states(start_s, end_s)
        walker = Walker(
            person,
            start_s,
            stream(cohort.seed, person.code, drawn, "routine"),
            off_periods_s=[(from_s, to_s) for from_s, to_s, state in periods if state == "OFF"],
            pace=person.draw_pace(number, stream(cohort.seed, person.code, drawn, "pace")),
        )
        labels = None
        if number == person.joins_on_day and cohort.calibrates(person):
            calibration_walk(walker)
            labels = walker.trajectory().visits()
        daily_routine(walker, day, end_s)

        starts_s, ends_s, names = zip(*periods, strict=True)
        states = pd.DataFrame({"start": utc(starts_s), "end": utc(ends_s), "state": names})
        midnight_s, next_midnight_s = (person.plan.clock_s(day, hour) for hour in (0, 24))
        doses = utc([at_s for at_s in medication.doses_s if midnight_s <= at_s < next_midnight_s])
        yield Day(cohort, person, day, walker.trajectory(end_s), states, doses, labels)
