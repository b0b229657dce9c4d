"""Other codes and other dates, the same in each of a study's exports."""

import hmac
import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

import numpy as np
import pandas as pd

from clinic.exports.schema import Column
from clinic.models import PseudonymKey, Study

REMOVED = "[removed]"
WEEKS_BACK = range(5, 261)  # whole weeks keep the weekday


@dataclass(frozen=True)
class Pseudonyms:
    secret: bytes

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls(PseudonymKey.objects.get_or_create(study=study)[0].secret.encode())

    def name(self, kind: str, real: str) -> str:
        return real and f"{kind[0]}-{self._digest(kind, real).hex()[:12]}".upper()

    def shift(self, code: str) -> timedelta:
        drawn = int.from_bytes(self._digest("shift", code))
        return -timedelta(weeks=WEEKS_BACK[drawn % len(WEEKS_BACK)])

    def disguise(self, values: pd.Series, column: Column, code: str) -> pd.Series:
        """Return a column of the rows of the participant who has this code."""
        if kind := column.names:
            return values.map({real: self.name(kind, real) for real in values.dropna().unique()})
        if column.private:
            return values.astype("str").str.replace(re.compile(column.private), REMOVED, regex=True)
        if column.type == "date":
            shift = self.shift(code)
            return values.map(lambda day: day + shift, na_action="ignore")
        if column.type == "datetime":
            return (_wall_clock(values) + self.shift(code)).dt.tz_localize("UTC")
        return values

    def _digest(self, kind: str, real: str) -> bytes:
        return hmac.digest(self.secret, f"{kind}:{real}".encode(), "sha256")


def _wall_clock(times: pd.Series) -> pd.Series:
    """Drop the offset, whose change would give the true date away. Keep the order.

    When the clocks go back, this one stands still until they have caught up.
    """
    wall = times.dt.tz_localize(None)
    first_time_round = wall.dt.tz_localize(times.dt.tz, ambiguous=np.ones(len(wall), bool))
    return wall.where(first_time_round == times, wall.dt.floor("h") + pd.Timedelta("3599999ms"))
