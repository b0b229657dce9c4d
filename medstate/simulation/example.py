"""A small cohort to start from."""

from datetime import date

from medstate.simulation.cohort import Cohort
from medstate.simulation.faults import DeadGateway
from medstate.simulation.homes import bungalow, flat
from medstate.simulation.person import Person

_FAULT_S = flat().clock_s(date(2025, 6, 5), 6.25)  # so that there is an alert to look at

EXAMPLE = Cohort(
    "example",
    people=(
        Person("HC1", bungalow(), group="HC", speed_m_s=0.95, partner="PD1"),
        Person("PD1", bungalow(), speed_m_s=0.8, partner="HC1"),
        Person("PD2", bungalow(), speed_m_s=0.7, tremor_g=0.1),
        Person("PD3", flat(), speed_m_s=0.85),
        Person("PD4", flat(), speed_m_s=0.75, keeps_diary=False),
    ),
    faults=(DeadGateway("kitchen-1", where="flat", start_s=_FAULT_S, end_s=_FAULT_S + 7.5 * 3600),),
)
