"""A cohort like that of Jovan et al. 2023. docs/simulation.md derives its figures."""

from dataclasses import replace

import numpy as np

from medstate.simulation.cohort import Cohort
from medstate.simulation.faults import (
    BandOnTable,
    DeadGateway,
    Fault,
    FlatBand,
    LossyGateway,
    MovedGateway,
    OffsetGateway,
    StuckGateway,
)
from medstate.simulation.homes import bungalow
from medstate.simulation.medication import DIARY_OFFS_PER_DAY, DOSE_HOURS
from medstate.simulation.person import DOSE_INTERVALS, Demographics, Person
from medstate.simulation.seeds import stream

PAIRS = 12
WOMEN_WITH_PD = 5
WALK_SPREAD = 0.7  # with the two below, Table 3's
DAY_SPREAD = 0.1
PERSON_SPREAD = 0.15
MEDIAN_SPEED_M_S = {"PD": 0.8, "HC": 0.95}
MEAN_SLOWDOWN = 0.26  # Table 4's
SLOWDOWN_SHAPE = 4  # of a gamma distribution: people differ by half of the mean
TREMOR_CHANCE = 2 / 3
TREMOR_G = (0.05, 0.3)
DECLINE_PER_DAY = 0.003
FAULT_HOURS = 8
FILMED_HOURS = tuple((hour, hour + 2 / 3) for hour in (8, 12, 16, 20))  # the paper has 2 to 3 a day


def paper_cohort(
    seed: int = 0,
    *,
    tremor: bool = False,
    faults: bool = False,
    decline: bool = False,
    short_offs: bool = False,
    days: int = 5,
    gateways: int = 5,
    walk_spread: float = WALK_SPREAD,
) -> Cohort:
    """Return twelve pairs, each in its own home. Each patient withholds one dose.

    With `short_offs` nobody does, and patients wear off as in real diaries instead. The same seed
    gives the same people whatever the options.
    """
    people: list[Person] = []
    for number in range(1, PAIRS + 1):
        rng = stream(seed, "pair", number)
        control, patient = _pair(number, gateways, walk_spread, rng)
        if tremor and rng.random() < TREMOR_CHANCE:
            patient = replace(patient, tremor_g=rng.uniform(*TREMOR_G))
        if decline:
            patient = replace(patient, decline_per_day=DECLINE_PER_DAY)
        if short_offs:
            patient = replace(patient, short_offs_per_day=DIARY_OFFS_PER_DAY)
        people += [control, patient]
    cohort = Cohort("paper", tuple(people), days, withheld_share=0, late_share=0, seed=seed)
    return replace(
        cohort,
        withheld_share=0 if short_offs else 1 / (DOSE_INTERVALS * days),
        faults=_faults(cohort, stream(seed, "faults")) if faults else (),
    )


def filmed_cohort(seed: int = 0, pairs: int = PAIRS, days: int = 5, gateways: int = 10) -> Cohort:
    """Return the paper's cohort in one house, where cameras label everyone, as `evaluate` needs."""
    cohort, house = paper_cohort(seed, tremor=True, days=days), bungalow(gateways=gateways)
    people = tuple(replace(person, plan=house) for person in cohort.people[: 2 * pairs])
    return replace(cohort, name="filmed", people=people, filmed_hours=FILMED_HOURS)


def _pair(
    number: int, gateways: int, walk_spread: float, rng: np.random.Generator
) -> tuple[Person, Person]:
    """Return a control, who calibrates their home, and a patient."""
    sexes = ("F", "M") if number <= WOMEN_WITH_PD else ("M", "F")
    age, years = round(rng.normal(61.25, 8)), round(rng.triangular(0.5, 14.4, 19), 1)
    slowdown = rng.gamma(SLOWDOWN_SHAPE, MEAN_SLOWDOWN / SLOWDOWN_SHAPE)
    updrs3_on = round((12 + years) * rng.lognormal(0, 0.3))
    updrs3_off = updrs3_on + round(rng.uniform(5, 15) + 30 * slowdown)
    patient = Person(
        f"PD{number:02d}",
        bungalow(f"home-{number:02d}", gateways=gateways),
        speed_m_s=MEDIAN_SPEED_M_S["PD"] * rng.lognormal(0, PERSON_SPREAD),
        off_slowdown=slowdown,
        walk_spread=walk_spread,
        day_spread=DAY_SPREAD,
        night_visits=1.5,
        partner=f"HC{number:02d}",
        demographics=Demographics(age, sexes[0], years, updrs3_on, updrs3_off),
    )
    control = replace(
        patient,
        code=patient.partner,
        group="HC",
        speed_m_s=MEDIAN_SPEED_M_S["HC"] * rng.lognormal(0, PERSON_SPREAD),
        off_slowdown=0,
        night_visits=1,
        partner=patient.code,
        demographics=Demographics(round(rng.normal(age - 2, 4)), sexes[1]),
    )
    return control, patient


def _faults(cohort: Cohort, rng: np.random.Generator) -> tuple[Fault, ...]:
    """Return one fault of each kind, each in another home, and none in a calibration walk."""
    plan = cohort.plans[0]
    gateway = plan.gateways[0].name
    kinds = (
        DeadGateway(gateway),
        StuckGateway(gateway),
        OffsetGateway(gateway),
        LossyGateway(gateway),
        MovedGateway(gateway, plan.room("dining").middle_m),
        BandOnTable(),
        FlatBand(),
    )
    patients = [person for person in cohort.people if person.group == "PD"]
    starts_s = [plan.clock_s(day, hour) for day in cohort.dates for hour in DOSE_HOURS[:3]][1:]
    faults = []
    for kind, index in zip(kinds, rng.permutation(PAIRS), strict=False):
        patient, start_s = patients[index], float(rng.choice(starts_s))
        where = patient.code if isinstance(kind, BandOnTable | FlatBand) else patient.plan.name
        end_s = start_s + FAULT_HOURS * 3600
        faults.append(replace(kind, start_s=start_s, end_s=end_s, where=where))
    return tuple(faults)
