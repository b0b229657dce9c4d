"""Simulated homes and people, in memory or as a study folder. See docs/simulation.md."""

from medstate.simulation.acceleration import simulate_acceleration
from medstate.simulation.cohort import Cohort
from medstate.simulation.days import Day, simulate_days
from medstate.simulation.demo import demo_cohort
from medstate.simulation.example import EXAMPLE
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
from medstate.simulation.floor_plan import Door, FloorPlan, Gateway, Room
from medstate.simulation.homes import bungalow, flat
from medstate.simulation.medication import DIARY_OFFS_PER_DAY
from medstate.simulation.paper import filmed_cohort, paper_cohort
from medstate.simulation.person import Demographics, Person, Wrist
from medstate.simulation.radio import simulate_rssi
from medstate.simulation.routine import calibration_walk, daily_routine
from medstate.simulation.spoiling import spoil_acceleration, spoil_rssi
from medstate.simulation.study import Truth, write_study
from medstate.simulation.trajectory import Activity, Trajectory
from medstate.simulation.walker import Walker

__all__ = [
    "DIARY_OFFS_PER_DAY",
    "EXAMPLE",
    "Activity",
    "BandOnTable",
    "Cohort",
    "Day",
    "DeadGateway",
    "Demographics",
    "Door",
    "Fault",
    "FlatBand",
    "FloorPlan",
    "Gateway",
    "LossyGateway",
    "MovedGateway",
    "OffsetGateway",
    "Person",
    "Room",
    "StuckGateway",
    "Trajectory",
    "Truth",
    "Walker",
    "Wrist",
    "bungalow",
    "calibration_walk",
    "daily_routine",
    "demo_cohort",
    "filmed_cohort",
    "flat",
    "paper_cohort",
    "simulate_acceleration",
    "simulate_days",
    "simulate_rssi",
    "spoil_acceleration",
    "spoil_rssi",
    "write_study",
]
