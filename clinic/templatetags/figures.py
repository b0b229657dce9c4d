"""Numbers in words that claim no more than they hold."""

from collections.abc import Mapping
from dataclasses import astuple
from datetime import UTC, date, datetime
from typing import Any

from django import template
from django.utils.html import format_html

from clinic.web.charts.sparkline import sparkline
from medstate.alerts.episodes import day_text
from medstate.comparison import Effect, interval_text
from medstate.patterns import SLOWDOWN_COLUMNS

register = template.Library()
register.filter(sparkline)

MISSING = "not measured"
_NOTABLE_LOG_ODDS = 0.4


@register.filter
def slowdown(row: Mapping[str, Any] | None, prefix: str = "") -> str:
    """A slowdown is shown with its interval, or with the lack of one."""
    value, low, high = ((row or {}).get(prefix + name) for name in SLOWDOWN_COLUMNS)
    if value is None:
        return format_html('<span class="muted">{}</span>', MISSING)
    if low is None or high is None:
        return f"{round(value):+}% (too few for an interval)"
    worded = percent(value), interval_text(low, high)
    return format_html('{} <span class="muted figure">({})</span>', *worded)


@register.filter
def effect(found: Effect | None) -> str:
    if not found:
        return format_html('<span class="muted">{}</span>', "too few days")
    return slowdown(dict(zip(SLOWDOWN_COLUMNS, astuple(found), strict=True)))


@register.filter
def percent(value: float | None) -> str:
    return f"{round(value):+}%" if isinstance(value, float | int) else ""


@register.filter
def probability(chance: float | None) -> str:
    """Round to 5%, and never to certainty: the classifier learns from few windows."""
    if chance is None:
        return ""
    if not 0.05 <= chance <= 0.95:
        return "under 5%" if chance < 0.05 else "over 95%"
    return f"{round(chance * 20) * 5}%"


@register.filter
def day(when: date | None) -> str:
    """Django's own date filter is too slow for a table of hundreds."""
    return day_text(when) if when else ""


@register.filter
def listed(words: list[str]) -> str:
    return " · ".join(filter(None, words))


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
    if not isinstance(value, float | int):
        return ""
    return "under 1%" if 0 < value < 0.005 else f"{value:.0%}"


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


@register.filter
def moment(ms: int) -> datetime:
    return datetime.fromtimestamp(ms / 1000, UTC)
