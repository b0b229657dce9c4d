"""What can go wrong with the sensors, as data. `spoiling` does it to the signals."""

from dataclasses import dataclass
from math import inf


@dataclass(frozen=True, kw_only=True)
class Fault:
    start_s: float = -inf  # Unix time
    end_s: float = inf
    where: str = ""  # in a cohort, the home, person or wearable that it strikes; "" is all

    def __post_init__(self) -> None:
        if not self.start_s < self.end_s:
            raise ValueError("a fault must start before it ends")


@dataclass(frozen=True)
class GatewayFault(Fault):
    gateway: str


@dataclass(frozen=True)
class DeadGateway(GatewayFault):
    """Reports nothing."""


@dataclass(frozen=True)
class StuckGateway(GatewayFault):
    """Reports one strength for every packet that it hears."""

    dbm: int = -70


@dataclass(frozen=True)
class OffsetGateway(GatewayFault):
    """Adds to every strength."""

    db: int = -10


@dataclass(frozen=True)
class LossyGateway(GatewayFault):
    """Loses packets at random."""

    lost_share: float = 0.8

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.lost_share <= 1:
            raise ValueError("lost_share must be from 0 to 1")


@dataclass(frozen=True)
class MovedGateway(GatewayFault):
    """Works, but from another place in the plan."""

    position_m: tuple[float, float]


@dataclass(frozen=True)
class BandOnTable(Fault):
    """Lies in the middle of a room, and goes on sending."""

    room: str = "bedroom"


@dataclass(frozen=True)
class FlatBand(Fault):
    """Sends nothing."""
