"""A home as a diagram: hubs along the middle, their rooms above and below, and the gateways."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import batched

import numpy as np

from clinic.web.charts.style import room_colours
from localisation.home import Home

_COLUMN_PX, _ROW_PX, _LETTERS = 132, 84, 15
_GATEWAY_PX, _BOX_PX = 24, (120, 40)


@dataclass(frozen=True)
class Box:
    name: str
    label: str
    is_hub: bool
    colour: str
    x: int
    y: int


@dataclass(frozen=True)
class Gateway:
    name: str
    room: str | None
    x: int
    y: int


@dataclass(frozen=True)
class Plan:
    boxes: list[Box]
    doors: list[str]  # SVG paths
    gateways: list[Gateway]
    width: int
    height: int


def plan_of(home: Home, gateway_rooms: Mapping[str, str]) -> Plan:
    """A gateway whose room is not known stands below the rooms."""
    places: dict[str, tuple[float, int]] = {}
    column = 0
    for hub, rooms in _by_hub(home).items():
        pairs = list(batched(rooms, 2, strict=False))
        for offset, pair in enumerate(pairs):
            places |= {room: (column + offset, 2 * side) for side, room in enumerate(pair)}
        width = max(1, len(pairs))
        if hub:
            places[hub] = (column + (width - 1) / 2, 1)
        column += width
    colours = room_colours(home.rooms)
    boxes = {
        room: Box(
            room,
            room if len(room) <= _LETTERS else room[: _LETTERS - 1] + "…",
            room in home.hubs,
            colours[room],
            round((x + 0.5) * _COLUMN_PX),
            round((y + 0.5) * _ROW_PX),
        )
        for room, (x, y) in places.items()
    }
    doors = [_door(boxes[one], boxes[other]) for one, other in home.doors]
    width = column * _COLUMN_PX
    gateways = [_gateway(name, home, gateway_rooms, boxes, width) for name in home.gateways]
    height = max(3 * _ROW_PX, *(one.y + _GATEWAY_PX for one in gateways))
    return Plan(list(boxes.values()), doors, gateways, width, height)


def _gateway(
    name: str, home: Home, rooms: Mapping[str, str], boxes: Mapping[str, Box], width: int
) -> Gateway:
    room = rooms.get(name)
    together = [one for one in home.gateways if rooms.get(one) == room]
    span, x, y = width, width // 2, 3 * _ROW_PX
    if room:
        span, x, y = _BOX_PX[0], boxes[room].x, boxes[room].y + _BOX_PX[1] // 2 + 2
    rows = list(batched(together, span // _GATEWAY_PX, strict=False))
    row, place = divmod(together.index(name), len(rows[0]))
    x += round(_GATEWAY_PX * (place - (len(rows[row]) - 1) / 2))
    return Gateway(name, room, x, y + _GATEWAY_PX * row)


def _by_hub(home: Home) -> dict[str, list[str]]:
    """Give each room to the hub that is fewest doors away."""
    groups: dict[str, list[str]] = {hub: [] for hub in home.hubs or [""]}
    doors = home.adjacency()
    for room in (room for room in home.rooms if room not in home.hubs):
        reached, near = np.array(home.rooms) == room, list[str]()
        while home.hubs and not near:
            reached = doors[reached].any(axis=0)
            near = [hub for hub in home.hubs if reached[home.rooms.index(hub)]]
        groups[near[0] if near else ""].append(room)
    return groups


def _door(one: Box, other: Box) -> str:
    """A door between far boxes of one row, or across the hubs, bows clear of those between."""
    x, y = (one.x + other.x) // 2, (one.y + other.y) // 2
    if one.y == other.y and abs(one.x - other.x) > _COLUMN_PX and not one.is_hub:
        y += -_ROW_PX + 12 if y < _ROW_PX else _ROW_PX - 12
    elif abs(one.y - other.y) > _ROW_PX:
        x += _COLUMN_PX
    return f"M{one.x} {one.y}Q{x} {y} {other.x} {other.y}"
