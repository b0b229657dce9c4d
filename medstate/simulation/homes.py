"""Two ready floor plans."""

import numpy as np

from medstate.simulation.floor_plan import Door, FloorPlan, Gateway, Room

GATEWAY_MARGIN_M = 0.3


def bungalow(name: str = "bungalow", *, gateways: int = 5) -> FloorPlan:
    """Return five rooms along one straight hall."""
    rooms = (
        Room("living", (0, 5.4), (5, 9.6)),
        Room("kitchen", (9, 3), (12.5, 7)),
        Room("bedroom", (0, 0), (4.5, 4)),
        Room("dining", (5, 5.4), (9, 9)),
        Room("bathroom", (4.5, 1.5), (7, 4)),
        Room("hall", (0, 4), (9, 5.4), is_hub=True),
    )
    doors = (
        Door(("hall", "living"), (3, 5.4)),
        Door(("hall", "kitchen"), (9, 4.7)),
        Door(("hall", "bedroom"), (1, 4)),
        Door(("hall", "dining"), (6.8, 5.4)),
        Door(("hall", "bathroom"), (5.2, 4)),
    )
    return FloorPlan(name, rooms, doors, _place_gateways(rooms, gateways))


def flat(name: str = "flat", *, gateways: int = 5) -> FloorPlan:
    """Return five rooms around a hall and a passage that meet at a corner."""
    rooms = (
        Room("living", (0, 0), (4.5, 5)),
        Room("kitchen", (6, 1.6), (9.5, 5)),
        Room("bedroom", (6, 6.4), (10.5, 10)),
        Room("study", (1.5, 5), (4.5, 8)),
        Room("bathroom", (9.5, 3.8), (12, 6.4)),
        Room("hall", (4.5, 0), (6, 6.4), is_hub=True),
        Room("passage", (6, 5), (9.5, 6.4), is_hub=True),
    )
    doors = (
        Door(("hall", "living"), (4.5, 1)),
        Door(("hall", "kitchen"), (6, 4)),
        Door(("hall", "study"), (4.5, 5.7)),
        Door(("hall", "passage"), (6, 5.7)),
        Door(("passage", "bedroom"), (7, 6.4)),
        Door(("passage", "bathroom"), (9.5, 5.7)),
    )
    return FloorPlan(name, rooms, doors, _place_gateways(rooms, gateways))


def _place_gateways(rooms: tuple[Room, ...], count: int) -> tuple[Gateway, ...]:
    """Give each room in turn a gateway in a corner, then go round again with another corner."""
    places = []
    corners = [(False, True), (True, False), (True, True), (False, False)]
    for number, corner in enumerate(corners, start=1):
        for room in rooms:
            x_m, y_m = np.where(corner, *reversed(room.floor_m(GATEWAY_MARGIN_M))).tolist()
            places.append(Gateway(f"{room.name}-{number}", (x_m, y_m)))
    if not 1 <= count <= len(places):
        raise ValueError(f"this plan takes 1 to {len(places)} gateways, not {count}")
    return tuple(places[:count])
