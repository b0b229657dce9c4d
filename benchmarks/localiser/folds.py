"""What the localiser learns from and is scored on: public recordings, and simulated ones."""

import os
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd

from localisation.grid import build_grid
from localisation.home import Home
from localisation.localiser import Lesson
from localisation.readers.labels import read_labels
from localisation.readers.recordings import open_recording
from localisation.recording import Recording, Samples, Strengths
from localisation.track import labelled_track
from medstate import simulation
from medstate.simulation.cohort import Wrist

START_S = 1_750_000_000
SLIVER = pd.Timedelta(seconds=0.6)  # SPHERE's labels leave this much between rooms


@dataclass(frozen=True)
class Fold:
    """One person teaches a home, and other people in it are scored."""

    home: Home
    teacher: Lesson
    scored: Sequence[Lesson]


def sphere() -> list[Fold]:
    """Each sound recording teaches in turn. Recording 6 has a dead gateway, and is left out."""
    folds = []
    for name, numbers in (("house-a", (1, 2, 3)), ("house-b", (7, 8))):
        home = _home("sphere", name)
        lessons = [_sphere_lesson(home, number) for number in numbers]
        folds += [Fold(home, one, [o for o in lessons if o is not one]) for one in lessons]
    return folds


def shib() -> list[Fold]:
    """Each person's first walk teaches, a minute a room. Walk 10-3 has conflicting labels."""
    home = _home("shib", "house")
    walks = {}
    for person, walk in [(1, 1), (2, 1), (3, 1), (4, 1), (10, 1), (2, 2), (4, 2), (10, 2)]:
        file = _datasets() / "shib" / f"{person}-{walk}.csv"
        with open_recording(file, home.zone, home.gateways) as opened:
            walks[person, walk] = list(opened.recordings("")), opened.labels("")
    folds = []
    for (person, walk), (recordings, labels) in walks.items():
        if walk == 1:
            first = labels.drop_duplicates("room")
            minutes = first.assign(end=first.start + pd.Timedelta(minutes=1))
            others = [as_lesson(home, *walks[key]) for key in walks if key[0] != person]
            folds.append(Fold(home, as_lesson(home, recordings, minutes), others))
    return folds


def simulated(gateways: int = 5) -> list[Fold]:
    """In each plan, a control's calibration walk teaches, and a slower person's day is scored."""
    folds = []
    for seed, draw in enumerate([simulation.bungalow, simulation.flat]):
        plan = draw(gateways=gateways)
        day = simulate_day(simulation.Person("PD1", plan, speed_m_s=0.7), hours=16, seed=seed)
        teacher = simulate_walk(simulation.Person("HC1", plan, speed_m_s=1.0), seed=10 + seed)
        folds.append(Fold(plan.home, teacher, [day]))
    return folds


def simulate_walk(
    person: simulation.Person, minutes: float = 22, seed: int = 0, wrists: int = 2
) -> Lesson:
    walker = simulation.Walker(person, START_S, np.random.default_rng(seed))
    simulation.calibration_walk(walker, 60 * minutes)
    return observe(walker, wrists)


def simulate_day(person: simulation.Person, hours: float, seed: int = 0) -> Lesson:
    day = simulation.EXAMPLE.first_date
    walker = simulation.Walker(person, person.plan.clock_s(day, 6), np.random.default_rng(seed))
    simulation.daily_routine(walker, day, walker.now_s + hours * 3600)
    return observe(walker)


def observe(walker: simulation.Walker, wrists: int = 2) -> Lesson:
    """Return what the bands make of a walker's way so far, labelled with the truth."""
    trajectory, recordings = walker.trajectory(), []
    sides: tuple[Wrist, ...] = ("left", "right")
    for wrist in sides[:wrists]:
        rssi = simulation.simulate_rssi(trajectory, walker.rng, wrist=wrist)
        felt = simulation.simulate_acceleration(
            trajectory, walker.rng, rate_hz=20, wrist=wrist, tremor_g=walker.person.tremor_g
        )
        recordings.append(as_recording(wrist, rssi, felt))
    return as_lesson(trajectory.plan.home, recordings, trajectory.visits())


def as_recording(wearable: str, rssi: pd.DataFrame, felt: pd.DataFrame) -> Recording:
    """Return the simulator's tables as the readers would."""
    gateway = rssi.gateway.cat
    strengths = Strengths.from_readings(
        list(gateway.categories), _ms(rssi), gateway.codes.to_numpy(), rssi.rssi.to_numpy()
    )
    samples = Samples(_ms(felt), felt[list("xyz")].to_numpy(np.float32), np.full(len(felt), -1))
    return Recording(wearable, strengths, samples)


def _datasets() -> Path:
    return Path(os.environ["HOMEGAIT_DATASETS"])


def _home(dataset: str, name: str) -> Home:
    study = tomllib.loads((_datasets() / dataset / "study.toml").read_text())
    return Home.describe(**study["homes"][name])


def _sphere_lesson(home: Home, number: int) -> Lesson:
    folder, start = (
        _datasets() / "sphere" / f"{number:05d}",
        datetime(2016, 6, number, 9, tzinfo=UTC),
    )
    with open_recording(folder / "acceleration.csv", home.zone, home.gateways, start) as opened:
        recordings = list(opened.recordings(""))
    labels, _ = read_labels(folder / "location_0.csv", home.zone, start)
    following = labels.start.shift(-1)
    ends = following.where(following - labels.end <= SLIVER, labels.end)
    return as_lesson(home, recordings, labels.assign(end=ends))


def as_lesson(home: Home, recordings: Sequence[Recording], labels: pd.DataFrame) -> Lesson:
    starts, stops = zip(*(recording.span for recording in recordings), strict=True)
    grid = build_grid(recordings, home.gateways, min(starts), max(stops))
    return Lesson(grid, labelled_track(labels, home, grid.start, grid.stop))


def _ms(samples: pd.DataFrame) -> np.ndarray:
    return samples.timestamp.dt.as_unit("ms").astype("int64").to_numpy()
