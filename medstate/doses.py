"""The time since the last dose of levodopa."""

import re
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd

from localisation.steps import unix_ms
from medstate.history import History

# Agonists and inhibitors last too long to show wearing-off. A dose with no drug is levodopa.
_LEVODOPA = re.compile(
    r"^$|levodopa|\bl[- ]?dopa|careldopa|beneldopa|sinemet|madopar|prolopa|stalevo|sastravi|stanek"
    r"|rytary|crexont|numient|duodopa|duopa|parcopa|dhivy|inbrija|caramet|nacom|isicom|menesit",
    re.IGNORECASE,
)
_FORGOTTEN_H = 16  # longer than any night: after this, a dose was probably not written down


def since_last_dose(times: pd.Series, history: History) -> pd.DataFrame:
    """Return the `hours` since a dose, or NaN, and whether that dose is `assumed`."""
    taken, days = _levodopa(history), set(_dates(times, history))
    usual = assumed_doses(days | {day - timedelta(1) for day in days}, history)
    doses_s = np.concatenate([[-np.inf], _unix_s(taken), [one.timestamp() for one in usual]])
    order, times_s = doses_s.argsort(), _unix_s(times)
    last = order[np.searchsorted(doses_s[order], times_s, "right") - 1]
    hours = (times_s - doses_s[last]) / 3600
    return pd.DataFrame(
        {"hours": np.where(hours < _FORGOTTEN_H, hours, np.nan), "assumed": last > len(taken)},
        times.index,
    )


def assumed_doses(days: set[date], history: History) -> list[datetime]:
    """The usual schedule stands in on each day that has no recorded dose of levodopa."""
    return [
        datetime.combine(day, at, history.zone)
        for day in sorted(days - set(_dates(_levodopa(history), history)))
        for at in history.usual_doses_on(day)
    ]


def is_levodopa(drug: str) -> bool:
    return bool(_LEVODOPA.search(drug))


def _levodopa(history: History) -> pd.Series:
    drugs = history.doses.drug
    return history.doses.time[drugs.isin(list(filter(is_levodopa, drugs.unique())))]


def _dates(times: pd.Series, history: History) -> list[date]:
    local = pd.DatetimeIndex(times).tz_convert(history.zone).tz_localize(None)
    return np.unique(local.to_numpy("M8[D]")).tolist()


def _unix_s(times: pd.Series) -> np.ndarray:
    return unix_ms(times) / 1000
