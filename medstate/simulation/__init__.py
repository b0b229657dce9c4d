"""Simulated homes and people, written as an ordinary study folder. See docs/simulation.md."""

from medstate.simulation.acceleration import simulate_acceleration
from medstate.simulation.cohort import Cohort, Person
from medstate.simulation.demo import DEMO
from medstate.simulation.floor_plan import Door, FloorPlan, Gateway, Room
from medstate.simulation.homes import bungalow, flat
from medstate.simulation.radio import simulate_rssi
from medstate.simulation.routine import calibration_walk, daily_routine
from medstate.simulation.study import Truth, write_study
from medstate.simulation.trajectory import Activity, Trajectory
from medstate.simulation.walker import Walker

__all__ = [
    "DEMO",
    "Activity",
    "Cohort",
    "Door",
    "FloorPlan",
    "Gateway",
    "Person",
    "Room",
    "Trajectory",
    "Truth",
    "Walker",
    "bungalow",
    "calibration_walk",
    "daily_routine",
    "flat",
    "simulate_acceleration",
    "simulate_rssi",
    "write_study",
]
