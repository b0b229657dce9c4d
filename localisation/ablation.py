"""Any method with fewer gateways or no acceleration: the ablations of Jovan et al. 2023."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from localisation.advisor import best_gateways
from localisation.frames import NOT_HEARD_DBM
from localisation.grid import SignalGrid
from localisation.home import Home
from localisation.localiser import Lesson, Method


@dataclass
class Ablated(Method):
    """The paper does not say which gateways it keeps. Given a number, the lessons choose."""

    method: Method
    gateways: Sequence[str] | int
    acceleration: bool = True

    def fit(self, home: Home, lessons: Sequence[Lesson], seed: int) -> None:
        kept = self.gateways
        kept = best_gateways(home, lessons, kept) if isinstance(kept, int) else kept
        self.home = replace(home, gateways=tuple(name for name in home.gateways if name in kept))
        self.method.fit(self.home, [Lesson(self._cut(x.grid), x.labels) for x in lessons], seed)

    def predict(self, home: Home, grid: SignalGrid) -> tuple[np.ndarray, np.ndarray]:
        return self.method.predict(self.home, self._cut(grid))

    def choices(self) -> dict[str, Any]:
        return self.method.choices() | {"gateways": list(self.home.gateways)}

    def _cut(self, grid: SignalGrid) -> SignalGrid:
        """Time out of the kept gateways' range is not made a gap: all are scored on the same."""
        rssi_dbm = np.take(grid.rssi_dbm, [*map(grid.gateways.index, self.home.gateways)], axis=2)
        lost = np.isnan(rssi_dbm).all(axis=2) & ~np.isnan(grid.rssi_dbm).all(axis=2)
        rssi_dbm[lost] = NOT_HEARD_DBM
        felt = grid.acceleration_g if self.acceleration else grid.acceleration_g * np.nan
        return replace(grid, gateways=self.home.gateways, rssi_dbm=rssi_dbm, acceleration_g=felt)
