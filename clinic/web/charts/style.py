"""The colours and layout that all charts share."""

import html
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from itertools import cycle
from typing import Any
from zoneinfo import ZoneInfo

from localisation.home import fold

Figure = dict[str, Any]
Trace = dict[str, Any]

INK, GREY, RULE, BAND = "#1d2733", "#76818e", "#e6e9ed", "rgba(31, 90, 138, 0.12)"
ACCENT, OFF_COLOUR, ON_COLOUR = "#1f5a8a", "#b3541e", "#7fa8c9"
_SMALL_PX = 240
# Paul Tol's muted scheme, which people with colour blindness can tell apart.
_ROOMS = {
    "living": "#332288",
    "kitchen": "#44AA99",
    "bedroom": "#999933",
    "dining": "#CC6677",
    "bathroom": "#88CCEE",
    "hall": "#117733",
    "study": "#AA4499",
    "stairs": "#DDCC77",
    "toilet": "#882255",
}


def room_colours(rooms: Sequence[str]) -> dict[str, str]:
    """A common room has its colour in every home. The others share what a home leaves free."""
    taken = {room: _ROOMS[fold(room)] for room in rooms if fold(room) in _ROOMS}
    free = cycle([one for one in _ROOMS.values() if one not in taken.values()] or [GREY])
    return {room: taken.get(room) or next(free) for room in rooms}


def plain(words: str) -> str:
    """Plotly reads tags in its labels, so users' words are escaped."""
    return html.escape(words, quote=False)


def figure(traces: list[Trace], height: int, **layout: Any) -> Figure:
    size = 12 if height >= _SMALL_PX else 10
    common = {
        "height": height,
        "margin": {"l": 10, "r": 16, "t": 10, "b": 10},
        "font": {"family": "system-ui, sans-serif", "color": INK, "size": size},
        "showlegend": False,
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        "hovermode": "closest",
    }
    return {"data": traces, "layout": common | layout}


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    common = {"automargin": True, "fixedrange": True, "gridcolor": RULE, "zerolinecolor": GREY}
    return common | {"title": {"text": title, "standoff": 6, "font": {"size": 11}}} | options


def slowdown_axis(**options: Any) -> dict[str, Any]:
    """It never zooms in so far that noise looks like change."""
    return axis("slowdown", ticksuffix="%", autorangeoptions={"include": [-20, 30]}, **options)


def points(
    name: str, x: Sequence[Any], y: Sequence[Any], *, own: bool = True, **more: Any
) -> Trace:
    """Draw the subject's values, or in grey those of someone to compare them with."""
    colour = ACCENT if own else GREY
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": plain(name),
        "x": list(x),
        "y": list(y),
        "marker": {"color": colour, "size": 7, "symbol": "circle" if own else "diamond-open"},
        "line": {"color": colour, "width": 1.5, "dash": "solid" if own else "dot"},
        "cliponaxis": False,
    } | more


def intervals(rows: Sequence[Sequence[float | None]], *, own: bool = True) -> dict[str, Any]:
    """Return error bars for rows of a value, and the low and high ends of its interval."""
    reach = [
        (None, None) if mid is None or low is None or high is None else (high - mid, mid - low)
        for mid, low, high in rows
    ]
    return {
        "array": [above for above, _ in reach],
        "arrayminus": [below for _, below in reach],
        "color": ACCENT if own else GREY,
        "thickness": 1,
        "width": 0,
    }


def wall_clock(at_ms: float, zone: ZoneInfo) -> Callable[[float], str]:
    """Plotly has no time zones, so it is given the home's clock, as that was set at one moment."""
    offset = datetime.fromtimestamp(at_ms / 1000, zone).utcoffset() or timedelta()
    epoch = datetime(1970, 1, 1) + offset
    return lambda ms: (epoch + timedelta(milliseconds=ms)).isoformat(" ", "milliseconds")
