"""What sensor faults and retraining do to a stable simulated person, from the radio up."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.seeds import Figures, Rows
from benchmarks.states.paper import measured_history, taught
from benchmarks.states.scoring import Scored
from benchmarks.states.spells import spell_of
from medstate import simulation
from medstate.alerts.episodes import CLINICAL
from medstate.history import History
from medstate.simulation import Cohort, Person, bungalow

SOUND_DAYS, FAULTY_DAYS = 14, 5


def report(seed: int) -> Rows:
    plan = bungalow(f"home-{seed}")
    patient, gateway = Person("PD1", plan), plan.gateways[seed % 5].name
    people = (Person("HC1", plan, "HC", speed_m_s=0.95), patient)
    cohort = Cohort(
        "faults",
        people,
        SOUND_DAYS + FAULTY_DAYS,
        wrists=("left", "right"),
        withheld_share=0,
        late_share=0,
        seed=seed,
    )
    localiser = taught(cohort, patient)
    sound = measured_history(cohort, patient, localiser)
    yield "no fault", _figures(sound)
    other_walk = taught(replace(cohort, seed=seed + 1000), patient, seed + 1)
    yield "retrained on another walk", _figures(measured_history(cohort, patient, other_walk))

    later = replace(cohort, first_date=cohort.dates[SOUND_DAYS], days=FAULTY_DAYS)
    elsewhere = plan.rooms[(seed + 1) % 5].middle_m
    for name, fault in {
        "dead gateway": simulation.DeadGateway(gateway),
        "stuck gateway": simulation.StuckGateway(gateway),
        "gateway loses 80%": simulation.LossyGateway(gateway),
        "gateway 10 dB weaker": simulation.OffsetGateway(gateway, -10),
        "gateway 6 dB stronger": simulation.OffsetGateway(gateway, 6),
        "gateway 3 dB weaker": simulation.OffsetGateway(gateway, -3),
        "gateway moved": simulation.MovedGateway(gateway, elsewhere),
        "both bands on a table": simulation.BandOnTable(),
        "one band flat": simulation.FlatBand(where=patient.wearable("left")),
    }.items():
        struck = measured_history(replace(later, faults=(fault,)), patient, localiser)
        yield name, _figures(_followed_by(sound, struck))


def _followed_by(sound: History, struck: History) -> History:
    (before,), (after,) = sound.spells, struck.spells
    change = after.windows.start.min().floor("D")
    windows, crossings = (
        pd.concat([early[early.start < change], late])
        for early, late in ((before.windows, after.windows), (before.crossings, after.crossings))
    )
    return replace(sound, spells=[spell_of(windows, crossings)])


def _figures(history: History) -> Figures:
    found = Scored([history]).findings.people[history.participant]
    late = found.windows.tail(4 * FAULTY_DAYS)
    alerts = Counter(one.kind in CLINICAL for one in found.episodes)
    return {
        "windows unusable, %": 100 * (late.fault != "").mean(),
        "slowdown of the others, %": 100 * np.expm1(late.slowdown.mean()),
        "clinical alerts": alerts[True],
        "technical alerts": alerts[False],
    }
