"""The mean signal strength that each gateway hears from each place in a home."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.spatial.distance import cdist

from medstate.simulation.floor_plan import FloorPlan, Gateway
from medstate.simulation.seeds import stream

AT_ONE_METRE_DBM = -58.0
PATH_LOSS_EXPONENT = 2.4
GATEWAY_ABOVE_WRIST_M = 1.0
WALL_DB = 7.0
DOOR_WIDTH_M = 0.9
DIFFRACTION_M = 0.35  # blurs the edge of a wall's shadow, so that no doorway is a sharp step
SHADOWING_DB = 2.5  # furniture and reflections
SHADOWING_M = 0.6
GATEWAY_GAIN_DB = 2.0
CELL_M = 0.2
RAY_POINTS = 100


@dataclass(frozen=True, eq=False)
class Coverage:
    corner_m: np.ndarray
    maps_dbm: np.ndarray  # (gateways, x cells, y cells)

    def at(self, position_m: np.ndarray) -> np.ndarray:
        """Return dBm for each gateway and position, from x and y as two rows."""
        cells = (position_m - self.corner_m[:, None]) / CELL_M
        return np.array(
            [map_coordinates(one, cells, order=1, mode="nearest") for one in self.maps_dbm]
        )


@lru_cache(maxsize=16)
def coverage(plan: FloorPlan) -> Coverage:
    """Return log-distance path loss, with a loss for each wall and shadowing fixed in space."""
    low_m = np.min([room.south_west_m for room in plan.rooms], axis=0) + CELL_M / 2
    high_m = np.max([room.north_east_m for room in plan.rooms], axis=0)
    axes_m = [np.arange(low, high, CELL_M) for low, high in zip(low_m, high_m, strict=True)]
    cells_m = np.stack(np.meshgrid(*axes_m, indexing="ij"), axis=-1)
    maps_dbm = [_map_dbm(plan, gateway, cells_m) for gateway in plan.gateways]
    return Coverage(low_m, np.array(maps_dbm, dtype=np.float32))


def _map_dbm(plan: FloorPlan, gateway: Gateway, cells_m: np.ndarray) -> np.ndarray:
    rng = stream(plan.name, gateway.name)
    along_floor_m = np.linalg.norm(cells_m - gateway.position_m, axis=-1)
    distance_m = np.hypot(along_floor_m, GATEWAY_ABOVE_WRIST_M)
    walls = gaussian_filter(_count_walls(plan, gateway, cells_m), DIFFRACTION_M / CELL_M)
    shadowing = gaussian_filter(rng.standard_normal(walls.shape), SHADOWING_M / CELL_M)
    return (
        rng.normal(AT_ONE_METRE_DBM, GATEWAY_GAIN_DB)
        - 10 * PATH_LOSS_EXPONENT * np.log10(distance_m)
        - WALL_DB * walls
        + SHADOWING_DB * shadowing / shadowing.std()
    )


def _count_walls(plan: FloorPlan, gateway: Gateway, cells_m: np.ndarray) -> np.ndarray:
    """Count where the line from the gateway to each cell changes room, except at a door."""
    x_m, y_m = np.moveaxis(np.linspace(gateway.position_m, cells_m, RAY_POINTS), -1, 0)
    room_number = np.zeros(x_m.shape, dtype=int)  # 0 is outdoors
    for number, room in enumerate(plan.rooms, start=1):
        (west, south), (east, north) = room.south_west_m, room.north_east_m
        room_number[(west <= x_m) & (x_m <= east) & (south <= y_m) & (y_m <= north)] = number
    is_wall = room_number[1:] != room_number[:-1]
    crossings_m = np.column_stack([x_m[1:][is_wall], y_m[1:][is_wall]])
    to_doors_m = cdist(crossings_m, [door.position_m for door in plan.doors])
    is_wall[is_wall.nonzero()] = to_doors_m.min(axis=1) > DOOR_WIDTH_M / 2
    return is_wall.sum(axis=0, dtype=float)
