"""The study that `homegait demo` shows: one person for each thing that a clinic must notice."""

from datetime import date, timedelta

from medstate.simulation.cohort import Cohort
from medstate.simulation.faults import BandOnTable, DeadGateway
from medstate.simulation.homes import bungalow, flat
from medstate.simulation.person import Demographics, Person

NAME = "demo"
STABLE = "PD1"
DAYS = 18
_LATE_DAY = 10  # on which the two with faults join; each simulated day costs the demo time


def demo_cohort(last_date: date) -> Cohort:
    """The same days, whatever date they end on. Each home takes long to learn, so two share it."""
    first_date = last_date - timedelta(DAYS - 1)
    couple, care_flat, annex = bungalow(), flat("care-flat"), bungalow("care-annex")

    def morning_s(days_before_last: int) -> float:
        return annex.clock_s(last_date - timedelta(days_before_last), 0)

    return Cohort(
        NAME,
        people=(
            Person("HC1", couple, "HC", 0.95, partner="PD3", demographics=Demographics(70, "F")),
            Person(STABLE, care_flat, speed_m_s=0.85, demographics=Demographics(66, "F", 3)),
            Person(
                "PD2",
                care_flat,
                off_slowdown=0.45,
                wears_off_after_h=2.75,
                demographics=Demographics(71, "M", 9),
            ),
            Person(
                "PD3",
                couple,
                decline_per_day=0.005,
                lasting_slowdown=0.25,
                slower_from_day=14,
                tremor_g=0.1,
                partner="HC1",
                demographics=Demographics(74, "M", 12),
            ),
            Person("PD4", annex, joins_on_day=_LATE_DAY, demographics=Demographics(68, "F", 6)),
            Person(
                "PD5",
                annex,
                speed_m_s=0.7,
                joins_on_day=_LATE_DAY,
                demographics=Demographics(79, "M", 7),
            ),
        ),
        days=DAYS,
        first_date=first_date,
        seeded_from=date(2025, 6, 2),
        acceleration_rate_hz=5,
        withheld_share=0.08,
        late_share=0,
        faults=(
            DeadGateway("kitchen-1", where=annex.name, start_s=morning_s(2)),
            BandOnTable(where="PD5", start_s=morning_s(3)),
        ),
    )
