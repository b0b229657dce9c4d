"""What the pages of a study show."""

from collections import Counter
from typing import Any

from clinic.models import Analysis, Study
from clinic.web.charts.comparisons import paired_figure
from clinic.web.dates import count_days
from clinic.web.pages.standing import Standing, standings
from medstate import usability
from medstate.wilcoxon import ALL_PAIRS, ALPHA

_OUTCOMES = {
    "": "Usable",
    usability.NO_DATA: "No data",
    usability.NOT_WORN: "Band not worn",
    usability.GATEWAY: "Gateway fault",
    usability.DRIFT: "Drift from the labelled walk",
    usability.BROKEN_UP: "Signal too patchy",
    usability.EXCLUDED: "Excluded by staff",
    usability.NO_LOCALISER: "Home not set up",
}
_MEASURES = {"median_s": ("Median walk", "s"), "walks_per_h": ("Walks", "an hour")}


class StudyPage:
    def __init__(self, study: Study) -> None:
        self.analysis = Analysis.objects.filter(study=study).first()
        self.people = standings(study.participants.all(), [study])
        self._windows_per_day = study.rules.windows_per_day

    def tests(self) -> list[dict[str, Any]]:
        return pair_tests(self.analysis) if self.analysis else []

    def groups(self) -> list[dict[str, Any]]:
        return [
            row | dict(zip(("name", "unit"), _MEASURES[row["measure"]], strict=True))
            for row in (self.analysis.groups if self.analysis else [])
        ]

    def completeness(self) -> list[dict[str, Any]]:
        counts: Counter[str] = Counter()
        for row in self.people:
            counts.update(self.windows_of(row))
        return [
            {"name": name, "windows": counts[fault], "share": counts[fault] / counts.total()}
            for fault, name in _OUTCOMES.items()
            if counts[fault] or (not fault and counts.total())
        ]

    def windows_of(self, row: Standing) -> Counter[str]:
        """Count a person's due windows by fault. Those that never came have no data."""
        counts = Counter(row.glance.windows if row.glance else {})
        counts[usability.NO_DATA] += count_days(row.due) * self._windows_per_day - counts.total()
        return counts


def pair_tests(analysis: Analysis, only: str | None = None) -> list[dict[str, Any]]:
    """Return the tests with their plots and meanings, the pooled one first."""
    return [
        test
        | {"meaning": _meaning(test, means), "figure": paired_figure(means, 320 if only else 200)}
        for test in sorted(analysis.wilcoxon, key=lambda test: test["pair"] != ALL_PAIRS)
        if only in (None, test["pair"])
        for means in [analysis.state_means.get(test["pair"], [])]
    ]


def _meaning(test: dict[str, Any], means: list[list[Any]]) -> str:
    slower = sum(off_s > on_s for _, on_s, off_s in means)
    people = "person was" if len(means) == 1 else "people were"
    text = f"{slower} of {len(means)} {people} slower when OFF"
    if test["note"] or test["p_holm"] is None:
        return f"{text}, but so few cannot rule out chance."
    if test["p_holm"] >= ALPHA:
        return f"{text}, which chance could explain. That does not show that there is no effect."
    size = f"{test['effect']:.0f}%" if test["pair"] == ALL_PAIRS else f"{test['effect']:.1f} s"
    return f"{text}, typically by {size}. Chance is an unlikely explanation."
