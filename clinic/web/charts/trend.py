"""Walks over time: against the baseline's band, and around a change of treatment."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import groupby
from typing import Any

from clinic.web.charts.style import (
    BAND,
    GREY,
    INK,
    Figure,
    Trace,
    axis,
    figure,
    intervals,
    points,
    slowdown_axis,
)
from clinic.web.dates import Dates, count_days
from medstate.trend import step_days

Row = dict[str, Any]  # with the first and last day that it covers, and the url of its walks
Marks = Sequence[tuple[date, str]]
TREATMENT, SETUP = "treatment changed", "set-up changed"
_HALF_DAY = timedelta(hours=12)


def trend_figure(
    series: dict[str, list[Row]], dates: Dates, changes: Marks, pair: str, height: int
) -> Figure:
    """Stack pace and count. `series` has the rows of `trend` by person, the subject's first."""
    traces, step = [], step_days(*dates)
    for number, (name, rows) in enumerate(series.items()):
        own, drawn = not number, list(_with_breaks(rows, step))
        pace = _line(name, drawn, "value", "%{y:.1f} s" if pair else "%{y:+.0f}%", own)
        if own:
            pace["error_y"] = intervals(
                [[r.get(k) for k in ("value", "low", "high")] for r in drawn]
            )
        count = _line(name, drawn, "rate", "%{y:.1f} walks an hour", own)
        traces += [pace, count | {"yaxis": "y2", "showlegend": False}]
    rows = next(iter(series.values()))
    return figure(
        traces,
        height,
        showlegend=len(series) > 1,
        xaxis=_date_axis(dates) | {"anchor": "y2"},
        yaxis=axis("mean, s", domain=[0.42, 1], rangemode="tozero")
        if pair
        else slowdown_axis(domain=[0.42, 1]),
        yaxis2=axis("walks/h", domain=[0, 0.34], rangemode="tozero"),
        shapes=[*_bands(rows, "usual", "y"), *_bands(rows, "usual_rate", "y2")]
        + [_marker(*mark) for mark in changes if dates[0] <= mark[0] <= dates[1]],
    )


def change_figure(spans: Sequence[dict[str, Any]], day: date) -> Figure:
    """Draw the days of each span and its level. That of the long run goes on, for comparison."""
    rows = [row for span in spans for row in span["rows"]]
    dates = rows[0]["first"], max(day, rows[-1]["last"])
    traces = [_line("", rows, "percent", "%{y:+.0f}%", own=True) | {"mode": "markers"}]
    levels = [span for span in spans if span["percent"] is not None]
    for span in levels:
        long_run = span is spans[0]
        ends = _edges(span["first"], dates[1] if long_run else span["last"])
        line = {"color": GREY if long_run else INK, "dash": "dash" if long_run else "solid"}
        level = points(span["name"], ends, [span["percent"]] * 2, mode="lines", line=line)
        traces.append(level | {"hovertemplate": "%{y:+.0f}%"})
    return figure(
        traces,
        300,
        xaxis=_date_axis(dates),
        yaxis=slowdown_axis(zeroline=False),
        shapes=[_marker(day, TREATMENT)],
    )


def _line(name: str, rows: Sequence[Row], column: str, hover: str, own: bool) -> Trace:
    return points(
        name,
        [_middle(row) for row in rows],
        [row.get(column) for row in rows],
        own=own,
        customdata=[{"url": row.get("url")} for row in rows],
        hovertemplate=f"{hover}, %{{x|%e %b %Y}}",
    )


def _middle(row: Row) -> date:
    return row["first"] + (row["last"] - row["first"]) // 2


def _with_breaks(rows: Sequence[Row], step: int) -> Iterator[Row]:
    """No line is drawn over missing days, or from one baseline to another."""
    for before, row in zip([None, *rows], rows, strict=False):
        if before and (
            (row["first"] - before["last"]).days > step
            or row["baseline_from"] != before["baseline_from"]
        ):
            yield {"first": row["first"], "last": row["first"]}
        yield row


def _bands(rows: Sequence[Row], column: str, yref: str) -> Iterator[dict[str, Any]]:
    for _, period in groupby(rows, lambda row: row["baseline_from"]):
        first, *rest = period
        if first[f"{column}_low"] is not None:
            x0, x1 = _edges(first["first"], [first, *rest][-1]["last"])
            yield {
                **{"type": "rect", "yref": yref, "x0": x0, "x1": x1},
                **{"y0": first[f"{column}_low"], "y1": first[f"{column}_high"]},
                **{"fillcolor": BAND, "line": {"width": 0}, "layer": "below"},
            }


def _marker(day: date, words: str) -> dict[str, Any]:
    return {
        **{"type": "line", "yref": "paper", "x0": day, "x1": day, "y0": 0, "y1": 1},
        "line": {"color": INK, "width": 1, "dash": "dash"},
        "label": {
            **{"text": f"{words} ", "font": {"size": 11}, "textangle": 0},
            **{"xanchor": "right", "textposition": "end" if words == TREATMENT else "middle"},
            "yanchor": "top",
        },
    }


def _edges(first: date, last: date) -> list[datetime]:
    return [datetime.combine(first, time()) - _HALF_DAY, datetime.combine(last, time()) + _HALF_DAY]


def _date_axis(dates: Dates) -> dict[str, Any]:
    days = count_days(dates)
    ticks: dict[str, Any] = {"tickformat": "%e %b" if days < 200 else "%b %Y"}
    if days < 10:  # Plotly would put ticks between the days
        ticks["dtick"] = 86_400_000
    return axis(type="date", range=_edges(*dates), **ticks)
