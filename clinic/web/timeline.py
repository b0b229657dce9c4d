"""One day as a Plotly figure. It is a plain dict, which is far quicker than plotly's objects."""

import html
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import cycle
from typing import Any

from clinic.web.day_page import DayPage

Trace = dict[str, Any]

# Paul Tol's muted scheme, which people with colour blindness can tell apart.
_ROOM_COLOURS = "#332288 #44AA99 #999933 #CC6677 #88CCEE #117733 #AA4499 #DDCC77 #882255".split()  # noqa: SIM905
_INK, _GREY, _RULE, _OFF, _ON = "#1d2733", "#b9c0c9", "#e6e9ed", "#b3541e", "#7fa8c9"
_ROW_PX, _WALKS_PX, _SPACE_PX = 26, 130, 26


def timeline_figure(page: DayPage) -> dict[str, Any]:
    """Stack rooms, walks and medication on one axis of the home's local time."""
    assert page.day
    rooms = [*page.day.setup.rooms]
    causes = sorted({gap.cause for gap in page.gaps})
    rows = {"y": [*map(_text, rooms), *(f"<i>{cause}</i>" for cause in causes)]}
    traces = [*_rooms(page, rooms, causes), *_walks(page)]
    heights = {"y": len(rows["y"]) * _ROW_PX, "y2": _WALKS_PX}
    if page.has_states:
        rows["y3"] = ["OFF estimate", "recorded", "doses"]
        heights["y3"] = len(rows["y3"]) * (_ROW_PX + 4)
        traces += _medication(page)

    total = sum(heights.values()) + _SPACE_PX * (len(heights) - 1)
    layout: dict[str, Any] = {
        "height": total + 70,
        "margin": {"l": 10, "r": 24, "t": 36, "b": 34},
        "font": {"family": "system-ui, sans-serif", "color": _INK, "size": 13},
        "barmode": "overlay",
        "showlegend": False,
        "hovermode": "closest",
        "xaxis": {
            "type": "date",
            "range": [_wall(page, page.start), _wall(page, page.end)],
            "anchor": list(heights)[-1],
            "tickformatstops": [
                {"dtickrange": [None, 59_000], "value": "%H:%M:%S"},
                {"dtickrange": [59_000, None], "value": "%H:%M"},
            ],
            "showgrid": True,
            "gridcolor": _RULE,
        },
    }
    top = total
    for axis, height in heights.items():
        scale: dict[str, Any] = {"title": {"text": "walk, s"}, "rangemode": "tozero"}
        if labels := rows.get(axis):
            scale = {
                "tickvals": list(range(len(labels))),
                "ticktext": labels,
                "range": [len(labels) - 0.5, -0.5],
                "zeroline": False,
                "showgrid": False,
                "ticklabelstandoff": 6,
            }
        domain = [(top - height) / total, top / total]
        common = {"domain": domain, "fixedrange": True, "automargin": True, "gridcolor": _RULE}
        layout[axis.replace("y", "yaxis")] = common | scale
        top -= height + _SPACE_PX
    return {"data": traces, "layout": layout}


def _rooms(page: DayPage, rooms: Sequence[str], causes: Sequence[str]) -> Iterator[Trace]:
    for row, (room, colour) in enumerate(zip(rooms, cycle(_ROOM_COLOURS), strict=False)):
        stays = [(one.start, one.end, room) for one in page.visits if one.room == room]
        yield _bars(page, "y", row, stays, colour)
    for row, cause in enumerate(causes, len(rooms)):
        gaps = [(one.start, one.end, cause) for one in page.gaps if one.cause == cause]
        yield _bars(page, "y", row, gaps, _GREY)


def _walks(page: DayPage) -> Iterator[Trace]:
    walks = page.transitions
    yield {
        "type": "scatter",
        "mode": "markers",
        "yaxis": "y2",
        "x": [_wall(page, walk["start"]) for walk in walks],
        "y": [walk["duration_s"] for walk in walks],
        "text": [_text(f"{walk['origin']} to {walk['destination']}") for walk in walks],
        "marker": {
            "color": _INK,
            "size": 7,
            "symbol": ["circle" if walk["counted"] else "circle-open" for walk in walks],
        },
        "cliponaxis": False,
        "hovertemplate": "%{text}, %{y:.1f} s, at %{x|%H:%M:%S}<extra></extra>",
    }


def _medication(page: DayPage) -> Iterator[Trace]:
    for window in page.windows:
        probability = window["off_probability"]
        text = window["off_text"] or ("unusable" if window["unusable_reason"] else "no estimate")
        colour = (
            _RULE if probability is None else f"rgba(224, 130, 66, {0.08 + 0.8 * probability:.2f})"
        )
        yield _bars(page, "y3", 0, [(window["start"], window["end"], text)], colour, worded=True)
    for state, colour in (("ON", _ON), ("OFF", _OFF)):
        periods = [(one.start, one.end, state) for one in page.states if one.state == state]
        yield _bars(page, "y3", 1, periods, colour, worded=True)
    yield {
        "type": "scatter",
        "mode": "markers",
        "yaxis": "y3",
        "x": [_wall(page, dose.time) for dose in page.doses],
        "y": [2] * len(page.doses),
        "text": [_text(str(dose)) for dose in page.doses],
        "marker": {"color": _INK, "size": 11, "symbol": "triangle-up"},
        "hovertemplate": "%{text}, at %{x|%H:%M}<extra></extra>",
    }


def _bars(
    page: DayPage,
    axis: str,
    row: int,
    periods: Sequence[tuple[datetime, datetime, str]],
    colour: str,
    *,
    worded: bool = False,
) -> Trace:
    """Draw periods along one row."""
    shown = [(max(start, page.start), min(end, page.end)) for start, end, _ in periods]
    walls = [[t.astimezone(page.zone).replace(tzinfo=None) for t in pair] for pair in shown]
    return {
        "type": "bar",
        "orientation": "h",
        "yaxis": axis,
        "y": [row] * len(periods),
        "base": [_wall(page, start) for start, _ in shown],
        "x": [max(end - start, timedelta()) // timedelta(milliseconds=1) for start, end in walls],
        "width": 0.8,
        # The outline keeps a stay of seconds visible when the whole day is shown.
        "marker": {"color": colour, "line": {"color": "white" if worded else colour, "width": 1}},
        "text": [_text(text) for *_, text in periods],
        "textposition": "inside" if worded else "none",
        "insidetextanchor": "middle",
        "textangle": 0,
        "customdata": [f"{start:%H:%M:%S} to {end:%H:%M:%S}" for start, end in walls],
        "hovertemplate": "%{text}, %{customdata}<extra></extra>",
    }


def _text(words: str) -> str:
    """Plotly reads tags in its labels, so users' words are escaped."""
    return html.escape(words, quote=False)


def _wall(page: DayPage, moment: datetime) -> str:
    """Plotly has no time zones, so it is given what the home's clock showed."""
    return moment.astimezone(page.zone).replace(tzinfo=None).isoformat(" ", "milliseconds")
