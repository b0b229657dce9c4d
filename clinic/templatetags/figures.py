"""Numbers in words that claim no more than they hold."""

from collections.abc import Mapping
from typing import Any

from django import template
from django.utils.html import format_html

register = template.Library()

MISSING = "not measured"
_NOTABLE_LOG_ODDS = 0.4


@register.filter
def slowdown(row: Mapping[str, Any] | None, prefix: str = "") -> str:
    """A slowdown is shown with its interval, or with the lack of one."""
    names = (f"{prefix}slowdown{end}_percent" for end in ("", "_low", "_high"))
    value, low, high = ((row or {}).get(name) for name in names)
    if value is None:
        return format_html('<span class="muted">{}</span>', MISSING)
    if low is None or high is None:
        return f"{round(value):+}% (too few for an interval)"
    ends = (f"{round(one):+}%" for one in (value, low, high))
    return format_html('{} <span class="muted figure">({} to {})</span>', *ends)


@register.filter
def or_missing(value: object) -> object:
    return format_html('<span class="muted">{}</span>', MISSING) if value in (None, "") else value


@register.filter
def duration(seconds: float | None) -> str:
    if not isinstance(seconds, float | int):
        return ""
    return f"{seconds / 3600:.1f}\xa0h" if seconds >= 3570 else f"{seconds / 60:.0f}\xa0min"


@register.filter
def share(value: float | None) -> str:
    return "" if value is None else f"{value:.0%}"


@register.filter
def p_value(p: float | None) -> str:
    return "" if p is None else "under 0.001" if p < 0.001 else f"{p:.3f}"


@register.filter
def drivers(window: Mapping[str, Any]) -> str:
    """Name the features that moved an OFF estimate, the stronger first."""
    features = {"walking pace": "pace", "the number of walks": "activity"}
    log_odds = {words: window[f"{name}_log_odds"] for words, name in features.items()}
    said = [
        f"{'raised' if value > 0 else 'lowered'} by {words}"
        for words, value in sorted(log_odds.items(), key=lambda one: -abs(one[1]))
        if abs(value) >= _NOTABLE_LOG_ODDS
    ]
    return ("; ".join(said) or "little evidence either way").capitalize()
