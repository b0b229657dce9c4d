"""A home, as far as the science needs to know it."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np

from localisation.errors import InputError

MAX_NAMES = 100
MAX_NAME_LENGTH = 100

RoomPair = tuple[str, str]


def fold(name: str) -> str:
    """Return the form in which names are compared, whatever their case and spacing."""
    return " ".join(unicodedata.normalize("NFC", name).split()).casefold()


def find_name(name: str, known: Iterable[str]) -> str | None:
    """Return the spelling that `known` has for `name`, if it has one."""
    return next((one for one in known if fold(one) == fold(name)), None)


def room_pair(one: str, other: str) -> RoomPair:
    """Return two rooms in alphabetical order."""
    return (one, other) if fold(one) <= fold(other) else (other, one)


@dataclass(frozen=True)
class Home:
    """The rooms and gateways of one home. `Home.describe` builds one from names as typed."""

    timezone: str
    rooms: tuple[str, ...]
    hubs: tuple[str, ...]  # the halls and stairs that join rooms; each is also in `rooms`
    gateways: tuple[str, ...]
    doors: tuple[RoomPair, ...] = ()  # none given: any room may follow any other
    pairs: tuple[RoomPair, ...] = ()  # the pairs to report; none given: all that occur

    @classmethod
    def describe(
        cls,
        timezone: str,
        rooms: Sequence[str],
        hubs: Sequence[str],
        gateways: Sequence[str],
        doors: Sequence[Sequence[str]] = (),
        pairs: Sequence[Sequence[str]] = (),
    ) -> Self:
        """Check a description, and spell each room everywhere as `rooms` spells it."""
        try:
            ZoneInfo(timezone)
        except ZoneInfoNotFoundError, ValueError, TypeError, OSError:
            raise InputError(f"timezone {timezone!r} is not a zone like Europe/London") from None
        rooms = _names("rooms", rooms, at_least=2)
        home = cls(
            timezone,
            rooms,
            tuple(_room("hubs", hub, rooms) for hub in _names("hubs", hubs, at_least=0)),
            _names("gateways", gateways, at_least=1),
            _room_pairs("doors", doors, rooms),
            _room_pairs("pairs", pairs, rooms),
        )
        if hub := next((room for pair in home.pairs for room in pair if room in home.hubs), None):
            raise InputError(f"pairs names {hub!r}, a hub; a pair is two rooms that hubs join")
        if cut_off := home.unreachable(rooms):
            raise InputError(f"doors gives no way from {rooms[0]} to {', '.join(cut_off)}")
        return home

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def adjacency(self) -> np.ndarray:
        """Return, for each room and each room, whether one can step from the first to the other."""
        if not self.doors:
            return np.ones((len(self.rooms), len(self.rooms)), dtype=bool)
        touching = np.eye(len(self.rooms), dtype=bool)
        for one, other in self.doors:
            touching[self.rooms.index(one), self.rooms.index(other)] = True
        return touching | touching.T

    def unreachable(self, rooms: Sequence[str]) -> list[str]:
        """Return those of `rooms` that cannot be reached from the first through `rooms` alone."""
        indices = [self.rooms.index(room) for room in rooms]
        reached = np.linalg.matrix_power(self.adjacency()[np.ix_(indices, indices)], len(rooms))[0]
        return [room for room, found in zip(rooms, reached, strict=True) if not found]


def _names(field: str, names: object, *, at_least: int) -> tuple[str, ...]:
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise InputError(f'{field} must be a list of names in quotes, such as ["one", "two"]')
    if not at_least <= len(names) <= MAX_NAMES:
        raise InputError(f"{field} must have {at_least} to {MAX_NAMES} names, not {len(names)}")
    folded = [fold(name) for name in names]
    for name in names:
        if not 0 < len(name.strip()) <= MAX_NAME_LENGTH or not name.strip().isprintable():
            raise InputError(f"{field}: a name needs 1 to {MAX_NAME_LENGTH} printable characters")
        if folded.count(fold(name)) > 1:
            raise InputError(f"{field} names {name!r} twice")
    return tuple(name.strip() for name in names)


def _room(field: str, name: str, rooms: Sequence[str]) -> str:
    room = find_name(name, rooms)
    if room is None:
        raise InputError(f"{field} names {name!r}, which is not in rooms")
    return room


def _room_pairs(field: str, pairs: object, rooms: Sequence[str]) -> tuple[RoomPair, ...]:
    if not isinstance(pairs, list | tuple) or not all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs
    ):
        raise InputError(f'{field} must be a list of pairs, such as [["kitchen", "living"]]')
    named = ([_room(field, n, rooms) for n in _names(field, pair, at_least=2)] for pair in pairs)
    return tuple(sorted({room_pair(*pair) for pair in named}))
