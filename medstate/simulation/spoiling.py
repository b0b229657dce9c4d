"""Does sensor faults to one band's signals."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from localisation.steps import unix_ms
from medstate.simulation.acceleration import resting_g
from medstate.simulation.faults import (
    BandOnTable,
    DeadGateway,
    Fault,
    FlatBand,
    GatewayFault,
    LossyGateway,
    MovedGateway,
    OffsetGateway,
    StuckGateway,
)
from medstate.simulation.person import Wrist
from medstate.simulation.radio import resting_rssi, simulate_rssi
from medstate.simulation.trajectory import Trajectory


def spoil_rssi(
    rssi: pd.DataFrame,
    faults: Iterable[Fault],
    trajectory: Trajectory,
    rng: np.random.Generator,
    *,
    wrist: Wrist = "left",
) -> pd.DataFrame:
    """Return what `simulate_rssi` gave for `trajectory`, as it is with these faults."""
    for fault in sorted(faults, key=_place_in_chain):
        if isinstance(fault, GatewayFault) and fault.gateway not in trajectory.plan.home.gateways:
            raise ValueError(f"{trajectory.plan.name} has no gateway {fault.gateway!r}")
        if fault.end_s <= trajectory.time_s[0] or fault.start_s >= trajectory.time_s[-1]:
            continue
        struck = _struck(rssi, fault)
        match fault:
            case DeadGateway() | FlatBand():
                rssi = rssi[~struck]
            case LossyGateway():
                rssi = rssi[~struck | (rng.random(len(rssi)) >= fault.lost_share)]
            case StuckGateway():
                rssi = rssi.assign(rssi=rssi.rssi.mask(struck, fault.dbm))
            case OffsetGateway():
                rssi = rssi.assign(rssi=rssi.rssi.mask(struck, rssi.rssi + fault.db))
            case MovedGateway():
                plan = trajectory.plan.with_gateway_at(fault.gateway, fault.position_m)
                moved = simulate_rssi(replace(trajectory, plan=plan), rng, wrist=wrist)
                rssi = _in_order(rssi[~struck], moved[_struck(moved, fault)])
            case BandOnTable():
                resting = resting_rssi(trajectory, fault.room, rng)
                rssi = _in_order(rssi[~struck], resting[_struck(resting, fault)])
    return rssi.reset_index(drop=True)


def spoil_acceleration(
    samples: pd.DataFrame, faults: Iterable[Fault], rng: np.random.Generator
) -> pd.DataFrame:
    """Return what `simulate_acceleration` gave, as it is with the band's own faults."""
    for fault in faults:
        match fault:
            case FlatBand():
                samples = samples[~_struck(samples, fault)]
            case BandOnTable():
                samples, struck = samples.copy(), _struck(samples, fault)
                samples.loc[struck, ["x", "y", "z"]] = resting_g(struck.sum(), rng)
    return samples.reset_index(drop=True)


def _place_in_chain(fault: Fault) -> int:
    """Faults that make new packets come first, or they would undo the others."""
    return {MovedGateway: 0, BandOnTable: 1}.get(type(fault), 2)


def _struck(table: pd.DataFrame, fault: Fault) -> np.ndarray:
    time_s = unix_ms(table.timestamp) / 1000
    during = (fault.start_s <= time_s) & (time_s < fault.end_s)
    if isinstance(fault, GatewayFault):
        return during & (table.gateway == fault.gateway).to_numpy()
    return during


def _in_order(*tables: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(tables).sort_values("timestamp", kind="stable", ignore_index=True)
