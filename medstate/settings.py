"""A table of settings, as someone typed it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from localisation.errors import InputError


@dataclass(frozen=True)
class Settings:
    """Each field's default gives its type."""

    @classmethod
    def describe(cls, typed: Mapping[str, Any]) -> Self:
        """Check settings. Those left out keep their defaults."""
        defaults = asdict(cls())
        for name, value in typed.items():
            if name not in defaults:
                raise InputError(f"there is no setting {name!r}; there are {', '.join(defaults)}")
            if not _is_like(value, defaults[name]):
                raise InputError(f"{name} must be like {json.dumps(defaults[name])}, not {value!r}")
        return cls(**{name: type(defaults[name])(value) for name, value in typed.items()})

    def check_range(self, name: str, low: float, high: float) -> None:
        if not low <= getattr(self, name) <= high:
            raise InputError(f"{name} must be from {low:g} to {high:g}")


def _is_like(value: object, default: object) -> bool:
    if isinstance(default, tuple):
        return isinstance(value, list | tuple) and all(isinstance(one, str) for one in value)
    return type(value) is type(default) or (type(value), type(default)) == (int, float)
