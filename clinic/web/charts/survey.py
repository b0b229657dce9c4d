"""When each gateway heard a wearable, over one upload."""

from typing import Any
from zoneinfo import ZoneInfo

from clinic.web.charts.style import ACCENT, Figure, axis, figure, plain, wall_clock
from localisation.survey import Survey

_ROW_PX = 22


def survey_figure(survey: Survey, heard_s: dict[str, list[int]], zone: ZoneInfo) -> Figure:
    rows = {plain(name): seconds for name, seconds in sorted(heard_s.items())}
    rows["<i>acceleration</i>"] = survey.acceleration_s
    clock, bins = wall_clock(survey.start_ms, zone), range(len(survey.recorded_s) + 1)
    heat = {
        "type": "heatmap",
        "x": [clock(survey.first_bin_ms + 1000 * survey.bin_s * edge) for edge in bins],
        "z": [[round(100 * s / survey.bin_s) for s in seconds] for seconds in rows.values()],
        **{"zmin": 0, "zmax": 100, "ygap": 3, "showscale": False},
        "colorscale": [[0, "#f2f3f5"], [0.01, "#d5e3ef"], [1, ACCENT]],
        "hovertemplate": "%{z}% of the time, %{x}<extra></extra>",
    }
    names: dict[str, Any] = {
        "tickvals": list(range(len(rows))),
        "ticktext": list(rows),
        "autorange": "reversed",
    }
    return figure(
        [heat],
        _ROW_PX * len(rows) + 60,
        xaxis=axis(type="date", showgrid=False),
        yaxis=axis(showgrid=False, zeroline=False, **names),
    )
