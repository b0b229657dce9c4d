"""What a home's held-out figures mean, and what to do about them."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from localisation.home import Home
lazy from localisation.acceptance import HeldOut

# The figure from which each is good, and that beyond which it is not to be trusted.
ROOM_SHARE = 0.85, 0.6
FOUND_SHARE = 0.85, 0.6
FALSE_SHARE = 0.15, 0.4
ERROR_S = 3.0, 6.0
ENOUGH_CROSSINGS = 10
SILENT_SHARE = 0.01
_LEAST_ROOM_S = 45
_CONFUSED_SHARE, _CONFUSED_S = 0.03, 3
_AGAIN = "Then discard this walk and walk again."


class Grade(IntEnum):
    GOOD = 0
    LIMITED = 1
    POOR = 2

    @property
    def words(self) -> str:
        return ("Good", "Usable, with limits", "Not good enough")[self]


@dataclass(frozen=True)
class Concern:
    grade: Grade
    finding: str
    remedy: str


@dataclass(frozen=True)
class RoomResult:
    name: str
    is_hub: bool
    labelled_s: float
    right_share: float | None
    mistaken_for: list[tuple[str, float]]  # a room, and its share of this one's time


@dataclass(frozen=True)
class Verdict:
    home: Home
    figures: HeldOut

    @property
    def grade(self) -> Grade:
        return max((one.grade for one in self.concerns), default=Grade.GOOD)

    @cached_property
    def concerns(self) -> list[Concern]:
        found = [*self._gateways(), *self._rooms(), *self._crossings()]
        return sorted(found, key=lambda one: -one.grade)

    @cached_property
    def rooms(self) -> list[RoomResult]:
        names, results = [*self.home.rooms, "no room"], []
        for index, row in enumerate(np.array(self.figures.confusion_s)):
            share = row / max(row.sum(), 1e-9)
            others = [
                (names[other], float(share[other]))
                for other in np.argsort(-row)
                if other != index and share[other] >= _CONFUSED_SHARE and row[other] >= _CONFUSED_S
            ]
            right = float(share[index]) if row.any() else None
            name = names[index]
            results.append(RoomResult(name, name in self.home.hubs, row.sum(), right, others))
        return results

    @property
    def right_share(self) -> float:
        seconds = np.array(self.figures.confusion_s)
        return float(seconds.trace() / seconds.sum())

    @property
    def error_s(self) -> float | None:
        """The mean absolute error of the durations of the crossings that were found."""
        return float(np.abs(self.figures.errors_s).mean()) if self.figures.errors_s else None

    @property
    def bias_s(self) -> float | None:
        return float(np.mean(self.figures.errors_s)) if self.figures.errors_s else None

    @property
    def worst_error_s(self) -> float | None:
        return max(map(abs, self.figures.errors_s), default=None)

    def _gateways(self) -> Iterator[Concern]:
        for name, share in self.figures.heard_share.items():
            if share < SILENT_SHARE:
                yield Concern(
                    Grade.POOR,
                    f"The gateway {name} heard next to nothing of the walk.",
                    "If the recording names it otherwise, or it is not in use, correct the "
                    f"set-up. If not, check its power and network. {_AGAIN}",
                )

    def _rooms(self) -> Iterator[Concern]:
        for room in self.rooms:
            name = room.name
            if room.right_share is None:
                yield Concern(
                    Grade.POOR if room.is_hub else Grade.LIMITED,
                    f"No time in {name} was both labelled and heard, so it will pass for another.",
                    f"Add a walk into {name}. If no gateway hears it there, add one.",
                )
            elif room.is_hub:  # its edges are most of it, and the crossings judge those
                continue
            elif room.right_share < ROOM_SHARE[0]:
                taken = " and ".join(f"{one} for {share:.0%}" for one, share in room.mistaken_for)
                yield Concern(
                    Grade.POOR if room.right_share < ROOM_SHARE[1] else Grade.LIMITED,
                    f"{name} was right for {room.right_share:.0%} of its time"
                    + (f", and taken for {taken}." if taken else "."),
                    f"Put a gateway in {name}, away from walls that it shares. {_AGAIN}",
                )
            elif room.labelled_s < _LEAST_ROOM_S or name in self.figures.visited_once:
                yield Concern(
                    Grade.LIMITED,
                    f"{name} was visited too briefly, or only once, so its figure may flatter it.",
                    f"Add a walk that goes into {name} twice, and all round it.",
                )

    def _crossings(self) -> Iterator[Concern]:
        total, found = self.figures.crossings, len(self.figures.errors_s)
        false = self.figures.false_crossings
        if not self.home.hubs:
            yield Concern(
                Grade.LIMITED,
                "The home has no hall or stairs in which to time a walk.",
                "Room use will be reported, but no slowdown or state.",
            )
            return
        if total < ENOUGH_CROSSINGS:
            yield Concern(
                Grade.LIMITED if total >= ENOUGH_CROSSINGS / 2 else Grade.POOR,
                f"A verdict takes {ENOUGH_CROSSINGS} crossings, and the labels have {total}.",
                "Add a walk that goes from room to room through the hall.",
            )
        doors = f"Put a gateway in the hall or near the doors concerned. {_AGAIN}"
        if found < FOUND_SHARE[0] * total:
            grade = Grade.POOR if found < FOUND_SHARE[1] * total else Grade.LIMITED
            yield Concern(grade, f"Only {found} of {total} crossings were found.", doors)
        if false > FALSE_SHARE[0] * max(total, ENOUGH_CROSSINGS):
            grade = Grade.POOR if false > FALSE_SHARE[1] * total else Grade.LIMITED
            yield Concern(grade, f"{false} crossings were claimed that nobody labelled.", doors)
        if self.error_s and self.error_s > ERROR_S[0]:
            yield Concern(
                Grade.POOR if self.error_s > ERROR_S[1] else Grade.LIMITED,
                f"Durations were out by {self.error_s:.1f} s on average, which can hide the "
                "effect of medication.",
                f"Check the labels against the signals for late taps or a wrong clock. If they "
                f"are right, put a gateway in the hall. {_AGAIN}",
            )
