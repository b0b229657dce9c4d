"""The settings that a study may choose."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, Self
from zoneinfo import ZoneInfo

from localisation.errors import InputError


@dataclass(frozen=True)
class Rules:
    max_transition_s: float = 60.0
    first_window_hour: int = 6
    window_hours: int = 4
    windows_per_day: int = 4
    min_usable_share: float = 0.5
    unrecorded_is_on: bool = False

    @classmethod
    def describe(cls, settings: Mapping[str, Any]) -> Self:
        """Check settings as typed. Those left out keep their defaults."""
        kinds = {name: type(default) for name, default in asdict(cls()).items()}
        for name, value in settings.items():
            if name not in kinds:
                raise InputError(f"there is no setting {name!r}; there are {', '.join(kinds)}")
            if type(value) is not kinds[name] and (type(value), kinds[name]) != (int, float):
                raise InputError(f"{name} must be like {getattr(cls, name)}, not {value!r}")
        rules = cls(**{name: kinds[name](value) for name, value in settings.items()})
        if not 1 <= rules.max_transition_s <= 300:
            raise InputError("max_transition_s must be from 1 to 300")
        if not 0 < rules.min_usable_share <= 1:
            raise InputError("min_usable_share must be above 0 and at most 1")
        hours = rules.window_hours * rules.windows_per_day
        if min(rules.window_hours, hours) < 1 or not 0 <= rules.first_window_hour <= 24 - hours:
            raise InputError("a day needs at least one window, and all must lie between 0 and 24 h")
        return rules

    def window_edges(self, day: date, zone: ZoneInfo) -> list[datetime]:
        """Return the start of each of a day's windows, and the end of the last."""
        hours = range(self.first_window_hour, 25, self.window_hours)
        return [on_the_hour(day, hour, zone) for hour in hours[: self.windows_per_day + 1]]


def on_the_hour(day: date, hour: int, zone: ZoneInfo) -> datetime:
    """Return, in UTC, when the local clock shows this hour. Hour 24 ends the day."""
    return (datetime.combine(day, time(), zone) + timedelta(hours=hour)).astimezone(UTC)


def day_bounds(day: date, zone: ZoneInfo) -> tuple[datetime, datetime]:
    return on_the_hour(day, 0, zone), on_the_hour(day, 24, zone)
