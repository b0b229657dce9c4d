"""The settings that a study may choose."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from localisation.errors import InputError
from localisation.seats import LONGEST_CROSSING_S
from medstate.settings import Settings


@dataclass(frozen=True)
class Rules(Settings):
    max_transition_s: float = 60.0
    first_window_hour: int = 6
    window_hours: int = 4
    windows_per_day: int = 4
    min_usable_share: float = 0.5
    unrecorded_is_on: bool = False
    toilet_rooms: tuple[str, ...] = ("toilet", "wc", "bathroom", "bath")

    def __post_init__(self) -> None:
        self.check_range("max_transition_s", 1, LONGEST_CROSSING_S)
        if not 0 < self.min_usable_share <= 1:
            raise InputError("min_usable_share must be above 0 and at most 1")
        hours = self.window_hours * self.windows_per_day
        if min(self.window_hours, hours) < 1 or not 0 <= self.first_window_hour <= 24 - hours:
            raise InputError("a day needs at least one window, and all must lie between 0 and 24 h")

    def window_edges(self, day: date, zone: ZoneInfo) -> list[datetime]:
        """Return the start of each of a day's windows, and the end of the last."""
        hours = range(self.first_window_hour, 25, self.window_hours)
        return [on_the_hour(day, hour, zone) for hour in hours[: self.windows_per_day + 1]]


def on_the_hour(day: date, hour: int, zone: ZoneInfo) -> datetime:
    """Return, in UTC, when the local clock shows this hour. Hour 24 ends the day."""
    return (datetime.combine(day, time(), zone) + timedelta(hours=hour)).astimezone(UTC)


def day_bounds(day: date, zone: ZoneInfo) -> tuple[datetime, datetime]:
    return on_the_hour(day, 0, zone), on_the_hour(day, 24, zone)
