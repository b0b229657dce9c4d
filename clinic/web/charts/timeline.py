"""One day's rooms, walks and medication."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

from clinic.web.charts.style import (
    INK,
    OFF_COLOUR,
    ON_COLOUR,
    RULE,
    Figure,
    Trace,
    figure,
    plain,
    room_colours,
    wall_clock,
)
from clinic.web.pages.day import DayPage

_GAP = "#b9c0c9"
_ROW_PX, _WALKS_PX, _SPACE_PX = 26, 130, 26


def timeline_figure(page: DayPage) -> Figure:
    """Stack rooms, walks and medication on one axis of the home's local time."""
    assert page.day
    rooms = [*page.day.setup.rooms]
    causes = sorted({gap.cause for gap in page.gaps})
    rows = {"y": [*map(plain, rooms), *(f"<i>{cause}</i>" for cause in causes)]}
    traces = [*_rooms(page, rooms, causes), *_walks(page)]
    heights = {"y": len(rows["y"]) * _ROW_PX, "y2": _WALKS_PX}
    if page.has_states:
        rows["y3"] = ["OFF estimate", "recorded", "doses"]
        heights["y3"] = len(rows["y3"]) * (_ROW_PX + 4)
        traces += _medication(page)

    total = sum(heights.values()) + _SPACE_PX * (len(heights) - 1)
    layout: dict[str, Any] = {
        "margin": {"l": 10, "r": 24, "t": 10, "b": 34},
        "barmode": "overlay",
        "xaxis": {
            "type": "date",
            "range": [_wall(page, page.start), _wall(page, page.end)],
            "anchor": list(heights)[-1],
            "tickformatstops": [
                {"dtickrange": [None, 59_000], "value": "%H:%M:%S"},
                {"dtickrange": [59_000, None], "value": "%H:%M"},
            ],
            "showgrid": True,
            "gridcolor": RULE,
            **_ticks(page),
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
        common = {"domain": domain, "fixedrange": True, "automargin": True, "gridcolor": RULE}
        layout[axis.replace("y", "yaxis")] = common | scale
        top -= height + _SPACE_PX
    return figure(traces, total + 44, **layout)


def _rooms(page: DayPage, rooms: Sequence[str], causes: Sequence[str]) -> Iterator[Trace]:
    for row, (room, colour) in enumerate(room_colours(rooms).items()):
        stays = [(one.start, one.end, room) for one in page.visits if one.room == room]
        yield _bars(page, "y", row, stays, colour)
    for row, cause in enumerate(causes, len(rooms)):
        gaps = [(one.start, one.end, cause) for one in page.gaps if one.cause == cause]
        yield _bars(page, "y", row, gaps, _GAP)


def _walks(page: DayPage) -> Iterator[Trace]:
    walks = page.transitions
    yield {
        "type": "scatter",
        "mode": "markers",
        "yaxis": "y2",
        "x": [_wall(page, walk["start"]) for walk in walks],
        "y": [walk["duration_s"] for walk in walks],
        "text": [plain(f"{walk['origin']} to {walk['destination']}") for walk in walks],
        "marker": {
            "color": INK,
            "size": 7,
            "symbol": ["circle" if walk["counted"] else "circle-open" for walk in walks],
        },
        "cliponaxis": False,
        "hovertemplate": "%{text}, %{y:.1f} s, at %{customdata}<extra></extra>",
        "customdata": [_clock(page, walk["start"]) for walk in walks],
    }


def _medication(page: DayPage) -> Iterator[Trace]:
    for window in page.windows:
        probability = window["off_probability"]
        text = window["off_text"] or ("unusable" if window["unusable_reason"] else "no estimate")
        colour = (
            RULE if probability is None else f"rgba(224, 130, 66, {0.08 + 0.8 * probability:.2f})"
        )
        yield _bars(page, "y3", 0, [(window["start"], window["end"], text)], colour, worded=True)
    for state, colour in (("ON", ON_COLOUR), ("OFF", OFF_COLOUR)):
        periods = [(one.start, one.end, state) for one in page.states if one.state == state]
        yield _bars(page, "y3", 1, periods, colour, worded=True)
    doses = [(dose.time, plain(str(dose)), "triangle-up") for dose in page.doses]
    doses += [(at, "assumed dose", "triangle-up-open") for at in page.assumed]
    yield {
        "type": "scatter",
        "mode": "markers",
        "yaxis": "y3",
        "x": [_wall(page, at) for at, _, _ in doses],
        "y": [2] * len(doses),
        "text": [f"{what}, at {_clock(page, at)[:5]}" for at, what, _ in doses],
        "marker": {"color": INK, "size": 11, "symbol": [symbol for _, _, symbol in doses]},
        "hovertemplate": "%{text}<extra></extra>",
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
    return {
        "type": "bar",
        "orientation": "h",
        "yaxis": axis,
        "y": [row] * len(periods),
        "base": [_wall(page, start) for start, _ in shown],
        "x": [(end - start) // timedelta(milliseconds=1) for start, end in shown],
        "width": 0.8,
        # The outline keeps a stay of seconds visible when the whole day is shown.
        "marker": {"color": colour, "line": {"color": "white" if worded else colour, "width": 1}},
        "text": [plain(text) for *_, text in periods],
        "textposition": "inside" if worded else "none",
        "insidetextanchor": "middle",
        "textangle": 0,
        "customdata": [f"{_clock(page, start)} to {_clock(page, end)}" for start, end in shown],
        "hovertemplate": "%{text}, %{customdata}<extra></extra>",
    }


def _wall(page: DayPage, moment: datetime) -> str:
    return wall_clock(1000 * page.start.timestamp(), page.zone)(1000 * moment.timestamp())


def _ticks(page: DayPage) -> dict[str, Any]:
    """On a day when the clocks change, each hour is labelled as the clock showed it."""
    count = (page.end - page.start) // timedelta(hours=1)
    if count == 24:
        return {}
    hours = [page.start + timedelta(hours=hour) for hour in range(count + 1)]
    return {
        "tickvals": [_wall(page, hour) for hour in hours],
        "ticktext": [_clock(page, hour)[:5] for hour in hours],
    }


def _clock(page: DayPage, moment: datetime) -> str:
    return f"{moment.astimezone(page.zone):%H:%M:%S}"
