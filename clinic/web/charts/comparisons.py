"""Slowdown by hour, and people's ON against their OFF."""

from collections.abc import Sequence
from typing import Any

from clinic.web.charts.style import (
    ACCENT,
    Figure,
    axis,
    figure,
    intervals,
    plain,
    points,
    slowdown_axis,
)

_MANY_PEOPLE = 30


def pattern_figure(
    rows: Sequence[dict[str, Any]], names: Sequence[str], title: str, height: int
) -> Figure:
    """Draw `pattern_rows`, for the first of the `names` and for any control."""
    traces = []
    for name, prefix, nudge in zip(names, ("", "control_"), (0, 0.12), strict=False):
        values = [
            [row[f"{prefix}slowdown{end}_percent"] for end in ("", "_low", "_high")] for row in rows
        ]
        traces.append(
            points(
                name,
                [place + nudge for place in range(len(rows))],
                [value for value, *_ in values],
                own=not prefix,
                mode="markers",
                error_y=intervals(values, own=not prefix),
                customdata=[{"url": row[f"{prefix}url"]} for row in rows],
                hovertemplate="%{y:+.0f}%",
            )
        )
    ticks: dict[str, Any] = {
        "tickvals": list(range(len(rows))),
        "ticktext": [row["label"] for row in rows],
    }
    return figure(
        traces,
        height,
        showlegend=len(traces) > 1,
        xaxis=axis(title, range=[-0.5, len(rows) - 0.5], showgrid=False, zeroline=False, **ticks),
        yaxis=slowdown_axis(),
    )


def paired_figure(means: Sequence[Sequence[Any]], height: int) -> Figure:
    """Join each person's mean ON and OFF durations. `means` are rows of a code and those two."""
    many = len(means) > _MANY_PEOPLE
    trace = points(
        "",
        [0, 1, None] * len(means),
        [value for _, on_s, off_s in means for value in (on_s, off_s, None)],
        text=[name for code, *_ in means for name in [plain(code)] * 3],
        hovertemplate="%{text}: %{y:.1f} s<extra></extra>",
    )
    if many:
        trace |= {"mode": "lines", "line": {"color": ACCENT, "width": 0.3}}
    states: dict[str, Any] = {"tickvals": [0, 1], "ticktext": ["ON", "OFF"], "range": [-0.3, 1.3]}
    return figure(
        [trace],
        height,
        xaxis=axis(showgrid=False, zeroline=False, **states),
        yaxis=axis("mean duration, s", rangemode="tozero"),
    )
