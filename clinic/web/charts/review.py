"""Tracks of rooms above signal strength and movement, in seconds from the labels' zero."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np

from clinic.models import LabelSet
from clinic.web.charts.style import GREY, INK, Figure, Trace, axis, figure, plain, room_colours
from localisation.home import find_name
from localisation.intervals import Interval

_TRACK_PX, _SIGNAL_PX, _MOVEMENT_PX, _SPACE_PX = 34, 190, 60, 14
# Okabe and Ito's colours, with dashes for when they run out.
_LINES = [
    {"color": colour, "dash": dash, "width": 1.2}
    for dash in ("solid", "dot")
    for colour in ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
]


@dataclass(frozen=True)
class Signals:
    """For each second."""

    start_ms: int
    gateways: tuple[str, ...]
    level_dbm: np.ndarray
    moved_g: np.ndarray


def review_figure(
    tracks: Sequence[tuple[str, list[Interval]]],
    urls: Sequence[str],
    signals: Signals,
    label_set: LabelSet,
    focus: tuple[int, int, int] | None,
) -> Figure:
    """The first track's intervals lead to `urls`. `focus` is a span to mark, and a margin."""

    def seconds(ms: int) -> float:
        return (ms - label_set.zero_ms) / 1000

    colours = room_colours(label_set.home.rooms)
    traces: list[Trace] = [
        {
            **{"type": "bar", "orientation": "h", "width": 0.85, "showlegend": False},
            "y": [row] * len(rows),
            "base": [seconds(start) for start, _, _ in rows],
            "x": [(end - start) / 1000 for start, end, _ in rows],
            "text": [plain(room) for *_, room in rows],
            **{"textposition": "inside", "insidetextanchor": "middle", "textangle": 0},
            "marker": {"color": [colours.get(find_name(r, colours) or "", GREY) for *_, r in rows]},
            "customdata": [{"url": url} for url in urls] if not row else [],
            "hovertemplate": "%{text}, from %{base:.1f} s<extra></extra>",
        }
        for row, (_, rows) in enumerate(tracks)
    ]
    key = {"type": "bar", "orientation": "h", "x": [None], "y": [None]}
    traces += [key | {"name": plain(r), "marker": {"color": c}} for r, c in colours.items()]
    first_s = seconds(signals.start_ms)
    along = {"type": "scatter", "mode": "lines", "x0": first_s + 0.5, "dx": 1}
    for name, level_dbm, line in zip(signals.gateways, signals.level_dbm.T, cycle(_LINES)):
        drawn = {"name": plain(name), "y": _listed(level_dbm, 0), "yaxis": "y2", "line": line}
        traces.append(along | drawn)
    moved = {"name": "movement", "y": _listed(signals.moved_g, 2), "yaxis": "y3"}
    traces.append(along | moved | {"line": {"color": GREY, "width": 1}, "showlegend": False})

    heights = [len(tracks) * _TRACK_PX, _SIGNAL_PX, _MOVEMENT_PX]
    total = sum(heights) + 2 * _SPACE_PX
    tops = total - np.cumsum([0, *heights[:-1]]) - _SPACE_PX * np.arange(3)
    domains = [
        [(top - size) / total, top / total]
        for top, size in zip(tops.tolist(), heights, strict=True)
    ]
    whole = [first_s, first_s + len(signals.moved_g)]
    shown, shapes = whole, []
    if focus:
        shown = [seconds(focus[0] - focus[2]), seconds(focus[1] + focus[2])]
        edges = {"x0": seconds(focus[0]), "x1": seconds(focus[1]), "y0": 0, "y1": 1}
        shapes = [{"type": "rect", "yref": "paper", "line": {"color": INK, "width": 1.5}, **edges}]
    names: dict[str, Any] = {
        "tickvals": list(range(len(tracks))),
        "ticktext": [plain(n[-24:]) for n, _ in tracks],
    }
    return figure(
        traces,
        total + 90,
        **{"barmode": "overlay", "showlegend": True, "shapes": shapes, "meta": {"whole": whole}},
        uniformtext={"minsize": 10, "mode": "hide"},
        xaxis=axis(
            "seconds", range=shown, anchor="y3", fixedrange=False, zeroline=False, tickformat="~f"
        ),
        yaxis=axis(domain=domains[0], range=[len(tracks) - 0.5, -0.5], zeroline=False, **names),
        yaxis2=axis("dBm", domain=domains[1]),
        yaxis3=axis("movement, g", domain=domains[2], rangemode="tozero"),
    )


def _listed(values: np.ndarray, digits: int) -> list[Any]:
    return [
        None if value != value else value for value in values.astype(float).round(digits).tolist()
    ]
