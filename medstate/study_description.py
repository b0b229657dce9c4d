"""study.toml: a study's name, settings and periods, and the set-ups of its homes."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from localisation.errors import InputError, naming
from localisation.home import MAX_NAME_LENGTH, Home, find_name, fold
from localisation.readers.tables import read_text
from medstate.alerts.thresholds import Thresholds
from medstate.endpoints import Period
from medstate.rules import Rules

ALWAYS = date.min
_KEYS = ("name", "simulated", "settings", "alerts", "homes", "periods")
_REQUIRED = ("timezone", "rooms", "hubs", "gateways")
_CHANGEABLE = ("rooms", "hubs", "gateways", "doors", "pairs")

Setups = dict[date, Home]
"""A home's set-ups by the local date from which each applies, in order. The first is ALWAYS."""


@dataclass(frozen=True)
class Description:
    name: str
    simulated: bool
    rules: Rules
    thresholds: Thresholds
    homes: dict[str, Setups]
    ignored: list[str]  # keys that mean nothing here, and may be typing mistakes
    periods: list[Period]  # in order


def read_description(path: Path) -> Description:
    try:
        document = _table("the file", tomllib.loads(read_text(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"is not valid TOML: {error}") from error
    if not isinstance(document.get("simulated", False), bool):
        raise InputError("simulated must be true or false")
    ignored = _unknown("", document, _KEYS)
    if not isinstance(document.get("homes"), dict) or not document["homes"]:
        raise InputError("describes no home; add a table [homes.NAME]")
    homes: dict[str, Setups] = {}
    for name, home in document["homes"].items():
        with naming(f"homes.{name}"):
            if find_name(name, homes):
                raise InputError("is described twice")
            homes[_name(name)] = _setups(_table("a home", home), f"homes.{name}.", ignored)
    with naming("settings"):
        rules = Rules.describe(_table("it", document.get("settings", {})))
    with naming("alerts"):
        thresholds = Thresholds.describe(_table("it", document.get("alerts", {})))
    with naming("periods"):
        listed = document.get("periods", [])
        periods = list(map(_period, listed if isinstance(listed, list) else [listed]))
    periods.sort(key=lambda one: one.first_day)
    name, simulated = _name(document.get("name")), document.get("simulated", False)
    return Description(name, simulated, rules, thresholds, homes, ignored, periods)


def _period(typed: object) -> Period:
    table = _table("each period", typed)
    name = _name(table.pop("name", None))
    if missing := [key for key in ("first_day", "last_day") if key not in table]:
        raise InputError(f"{name} has no {', '.join(missing)}")
    for key, value in table.items():
        if key not in Period.__dataclass_fields__:
            raise InputError(f"{name}: a period has no {key}")
        if type(value) is not int and (key, type(value)) != ("min_usable_h", float):
            raise InputError(f"{name}: {key} must be a number like 7, not {value!r}")
    return Period(name, **table)


def _setups(home: dict[str, Any], prefix: str, ignored: list[str]) -> Setups:
    if missing := [key for key in _REQUIRED if key not in home]:
        raise InputError(f"has no {', '.join(missing)}")
    ignored += _unknown(prefix, home, ("timezone", "changes", *_CHANGEABLE))
    current = {key: home[key] for key in ("timezone", *_CHANGEABLE) if key in home}
    setups = {ALWAYS: Home.describe(**current)}
    changes = home.get("changes", [])
    for change in changes if isinstance(changes, list) else [changes]:
        change = _table("each change", change)
        if type(change.get("from")) is not date or change["from"] <= max(setups):
            raise InputError("each change needs a later date than the last, like from = 2026-03-04")
        ignored += _unknown(f"{prefix}changes.", change, ("from", *_CHANGEABLE))
        if change.keys() & _CHANGEABLE == {"pairs"}:
            raise InputError("a change of pairs alone needs no date; edit the home's own pairs")
        current |= {key: change[key] for key in _CHANGEABLE if key in change}
        with naming(f"from {change['from']}"):
            setups[change["from"]] = Home.describe(**current)
    return setups


def _table(what: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a table of keys and values")
    return {fold(key): entry for key, entry in value.items()}


def _unknown(prefix: str, table: Mapping[str, object], known: Collection[str]) -> list[str]:
    return [prefix + key for key in table if key not in known]


def _name(name: object) -> str:
    if isinstance(name, str) and 0 < len(name.strip()) <= MAX_NAME_LENGTH and name.isprintable():
        return name.strip()
    raise InputError(f"needs a name, in quotes, of 1 to {MAX_NAME_LENGTH} printable characters")
