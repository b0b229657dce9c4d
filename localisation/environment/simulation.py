"""Tags at 433 MHz in a corridor and a hall, by the image method. The paper's data is not public.

From the paper come the corridor's 30 m by 2 m, the hall's 205 m², sixty tags at alternate heights,
the spacing of antennas and positions, a range of about 20 m, and the reader's counts. All else is
assumed: empty boxes, whose surfaces reflect the same at every angle.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from localisation.environment.samples import (
    ANTENNAS,
    CORRIDOR,
    DB_PER_COUNT,
    DBM_AT_ZERO,
    HALL,
    POSITIONS,
    to_dbm,
)

WAVELENGTH_M = 299.792458 / 433
TAGS = 60
_TAG_HEIGHTS_M, _READER_HEIGHT_M = (1.3, 2.1), 1.0
_POSITIONS_APART_M, _ANTENNAS_APART_M = 0.3, 0.1
_OFF_THE_WALL_M, _CLEARANCE_M = 0.15, 0.4
_AT_ONE_METRE_DBM, _FAINTEST_DBM = -60.0, -92.0
_TAG_SPREAD_DB, _NOISE_DB = 3.0, 1.0
_MOST_BOUNCES = 5


@dataclass(frozen=True)
class Space:
    environment: str
    size_m: tuple[float, float, float]
    reflection: float = -0.5  # of the amplitude


SPACES = (Space(CORRIDOR, (30, 2, 2.7)), Space(HALL, (20.5, 10, 3.5)))


def gain_db(space: Space, tag_m: np.ndarray, points_m: np.ndarray) -> np.ndarray:
    """Sum a tag's direct and reflected waves at each point, against free space at one metre."""
    reach = range(-_MOST_BOUNCES, _MOST_BOUNCES + 1)
    cells = np.array([one for one in product(reach, repeat=3) if np.abs(one).sum() <= reach[-1]])
    images_m = cells * space.size_m + np.where(cells % 2, space.size_m - tag_m, tag_m)
    distance_m = np.linalg.norm(points_m[..., None, :] - images_m, axis=-1)
    waves = np.exp(-2j * np.pi * distance_m / WAVELENGTH_M) / distance_m
    return 20 * np.log10(np.abs(waves @ space.reflection ** np.abs(cells).sum(axis=1)))


def simulate(series: int = 100, seed: int = 0, spaces: tuple[Space, ...] = SPACES) -> pd.DataFrame:
    """Return so many series in each space, as `read_readings` would. Faint readings are lost."""
    rng, parts = np.random.default_rng(seed), []
    for space in spaces:
        points_m = _lines(space, series, rng)
        dbm = np.stack([gain_db(space, tag_m, points_m) for tag_m in _tags(space, rng)], axis=1)
        dbm += rng.normal(_AT_ONE_METRE_DBM, _TAG_SPREAD_DB, (TAGS, 1, 1))
        dbm += rng.normal(0, _NOISE_DB, dbm.shape)
        index = {
            "series": [f"{space.environment}-{n + 1:03}" for n in range(series)],
            "tag": [f"{space.environment[0]}{n + 1:02}" for n in range(TAGS)],
            "position": range(1, POSITIONS + 1),
            "antenna": range(1, ANTENNAS + 1),
        }
        rows = pd.MultiIndex.from_product(index.values(), names=index).to_frame(index=False)
        rows["dbm"] = to_dbm(np.rint((DBM_AT_ZERO - dbm.ravel()) / DB_PER_COUNT))
        parts.append(rows[rows.dbm >= _FAINTEST_DBM].assign(environment=space.environment))
    return pd.concat(parts, ignore_index=True).assign(simulated=True)


def _tags(space: Space, rng: np.random.Generator) -> np.ndarray:
    """Spread the tags along the two long walls."""
    length_m, width_m, _ = space.size_m
    number = np.arange(TAGS)
    along_m = (number + rng.random(TAGS)) * length_m / TAGS
    across_m = np.where(number % 2, _OFF_THE_WALL_M, width_m - _OFF_THE_WALL_M)
    return np.column_stack([along_m, across_m, np.take(_TAG_HEIGHTS_M, number // 2 % 2)])


def _lines(space: Space, series: int, rng: np.random.Generator) -> np.ndarray:
    """Return where each antenna is, by series, position and antenna. Lines run lengthwise."""
    along_m, across_m = np.indices((POSITIONS, ANTENNAS), float)
    offsets_m = np.dstack([along_m * _POSITIONS_APART_M, across_m * _ANTENNAS_APART_M, 0 * along_m])
    furthest_m = space.size_m - offsets_m[-1, -1] - _CLEARANCE_M
    starts_m = rng.uniform(_CLEARANCE_M, furthest_m, (series, 1, 1, 3))
    starts_m[..., 2] = _READER_HEIGHT_M
    return starts_m + offsets_m
