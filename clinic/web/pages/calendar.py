"""A person's windows, a column for each day."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from clinic import queries
from clinic.models import Participant
from clinic.templatetags.figures import probability
from clinic.web.dates import Dates, count_days
from medstate import usability
from medstate.comparison import interval_text

DAYS, _DAYS_A_ROW = 28, 14
CAUSES = {
    usability.NO_DATA: "no data",
    usability.NOT_WORN: "not worn",
    usability.GATEWAY: "gateway",
    usability.DRIFT: "drift",
    usability.BROKEN_UP: "patchy",
    usability.EXCLUDED: "excluded",
    usability.NO_LOCALISER: "not set up",
}


@dataclass(frozen=True)
class Cell:
    text: str
    style: str
    detail: str
    recorded: str = ""


class Calendar:
    """The last DAYS of the dates up to `until`."""

    def __init__(self, person: Participant, dates: Dates, until: date | None) -> None:
        self.last = min(max(until or dates[1], dates[0]), dates[1])
        self.first = max(dates[0], self.last - timedelta(DAYS - 1))
        self.earlier = self.first - timedelta(1) if self.first > dates[0] else None
        self.later = min(dates[1], self.last + timedelta(DAYS)) if self.last < dates[1] else None
        self.windows = queries.windows_of(
            person, brief=True, day__date__range=(self.first, self.last)
        )
        rules, self._is_patient = person.study.rules, person.has_parkinsons
        starts = range(rules.first_window_hour, 24, rules.window_hours)[: rules.windows_per_day]
        self._hours = [f"{hour:02}–{hour + rules.window_hours:02}" for hour in starts]  # noqa: RUF001
        numbered = self.windows.assign(slot=self.windows.groupby("date").cumcount())
        self._cells = {(w["date"], w["slot"]): self._cell(w) for w in queries.records(numbered)}
        self.has_estimates = bool(self.windows.off_probability.notna().any())

    def blocks(self) -> Iterator[dict[str, Any]]:
        days = [self.first + timedelta(n) for n in range(count_days((self.first, self.last)))]
        absent = Cell(CAUSES[usability.NO_DATA], "unusable", "Nothing was recorded")
        for start in range(0, len(days), _DAYS_A_ROW):
            shown = days[start : start + _DAYS_A_ROW]
            rows = [
                (hours, [(day, self._cells.get((day, slot), absent)) for day in shown])
                for slot, hours in enumerate(self._hours)
            ]
            yield {"days": shown, "rows": rows, "padding": range(_DAYS_A_ROW - len(shown))}

    def _cell(self, window: dict[str, Any]) -> Cell:
        recorded = window["recorded_state"] if self._is_patient else ""
        chance, percent = window["off_probability"], window["slowdown_percent"]
        if window["fault"]:
            return Cell(CAUSES[window["fault"]], "unusable", window["unusable_reason"], recorded)
        if chance is not None:
            text = probability(chance).replace("under ", "<").replace("over ", ">")
            detail = f"OFF estimate, from {window['walks']} walks"
            return Cell(text, f"off-{min(int(chance * 5), 4)}", detail, recorded)
        if percent is None:
            why = "Usable, but with no walk that can be compared with a baseline"
            walks = window["walks"]
            text = "usable" if walks is None else f"{walks} walk{'s' * (walks != 1)}"
            return Cell(text, "uncompared", why, recorded)
        low, high = window["slowdown_low_percent"], window["slowdown_high_percent"]
        detail = f"Slowdown, with a 95% interval of {interval_text(low, high)}"
        return Cell(f"{round(percent):+}%", "slower" if low > 0 else "usual", detail, recorded)
