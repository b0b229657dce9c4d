"""The thresholds that a study may set. docs/alerts.md gives their meaning."""

from dataclasses import dataclass

from localisation.errors import InputError
from medstate.settings import Settings


@dataclass(frozen=True)
class Thresholds(Settings):
    slowdown_percent: float = 12.0
    severe_slowdown_percent: float = 30.0
    activity_fall_percent: float = 30.0
    severe_activity_fall_percent: float = 60.0
    standard_errors: float = 2.3
    off_like_probability: float = 0.8
    off_like_windows: int = 6
    no_data_days: int = 2
    not_worn_days: int = 2
    gateway_fault_days: int = 1
    drift_days: int = 2
    unusable_days: int = 3

    def __post_init__(self) -> None:
        for name in vars(self):
            if name.endswith("_days"):
                self.check_range(name, 1, 365)
            elif name.endswith("_percent"):
                self.check_range(name, 1, 99 if "fall" in name else 200)
        for name in ("slowdown_percent", "activity_fall_percent"):
            if getattr(self, name) > getattr(self, f"severe_{name}"):
                raise InputError(f"{name} must not be above severe_{name}")
        self.check_range("standard_errors", 1, 10)
        self.check_range("off_like_probability", 0.1, 1)
        self.check_range("off_like_windows", 4, 200)
