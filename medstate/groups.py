"""People with Parkinson's against controls.

A walk's duration depends on the home far more than on the person, so only patients and controls
who share a home are tested against each other.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from medstate.baseline import as_percent
from medstate.course import Course
from medstate.history import History
from medstate.wilcoxon import hodges_lehmann, signed_rank

MEASURES = ["median_s", "walks_per_h"]
_MIN_FOR_A_PAIR = 3


def typical(course: Course) -> dict[str, float]:
    """Return a person's MEASURES over all of their usable days. NaN is not measured."""
    timed = course.days.dropna(subset="walks")
    rate = 3600 * timed.walks.sum() / timed.observed_s.sum() if len(timed) else np.nan
    return {"median_s": course.walks.duration_s.median(), "walks_per_h": rate}


def against_control(own: Course, control: Course) -> dict[str, float]:
    """Return log ratios of the MEASURES, on the days that both have and pair by pair."""
    shared = own.days.index.intersection(control.days.index)
    medians_s, rates = [], []
    for one in (own, control):
        part = replace(one, days=one.days.loc[shared], walks=one.walks[one.walks.date.isin(shared)])
        spell = part.walks.window.map(one.windows.spell)
        durations = part.walks.duration_s.groupby([spell, part.walks.pair])
        medians_s.append(durations.median()[durations.size() >= _MIN_FOR_A_PAIR])
        rates.append(typical(part)["walks_per_h"] or np.nan)
    return {
        "median_s": np.log(medians_s[0] / medians_s[1]).mean(),
        "walks_per_h": np.log(rates[0] / rates[1]),
    }


def compare_groups(courses: Mapping[str, Course], people: Mapping[str, History]) -> pd.DataFrame:
    """Return a row for each of the MEASURES: each group's quartiles, and the test within homes."""
    figures = pd.DataFrame(map(typical, courses.values()), list(courses), MEASURES, float)
    has_parkinsons = np.array([people[code].has_parkinsons for code in courses], bool)
    patients = [one for code in courses if (one := people[code]).control in courses]
    ratios = pd.DataFrame(
        [against_control(courses[one.participant], courses[one.control]) for one in patients],
        [one.control for one in patients],
        MEASURES,
        float,
    )
    ratios = ratios.groupby(level=0).mean()  # patients who share a control are not independent
    return pd.DataFrame(
        {"measure": name}
        | _quartiles("pd", figures[name][has_parkinsons])
        | _quartiles("hc", figures[name][~has_parkinsons])
        | _tested(ratios[name].dropna().to_numpy())
        for name in MEASURES
    )


def _quartiles(group: str, values: pd.Series) -> dict[str, Any]:
    low, median, high = values.quantile([0.25, 0.5, 0.75])
    named = {"people": values.count(), "low": low, "median": median, "high": high}
    return {f"{group}_{name}": value for name, value in named.items()}


def _tested(log_ratios: np.ndarray) -> dict[str, Any]:
    effect = hodges_lehmann(log_ratios) if len(log_ratios) else [np.nan] * 3
    percent, low, high = as_percent(np.array(effect))
    p = signed_rank(log_ratios).p_two_sided
    return {"homes": len(log_ratios), "percent": percent, "low": low, "high": high, "p": p}
