"""What the page of one participant's measures shows."""

from typing import Any

import pandas as pd

from clinic import queries
from clinic.models import Job, Participant, ParticipantFinding
from medstate.baseline import FROZEN_DAYS
from medstate.patterns import LATEST_DAYS, SINCE_DOSE, TIME_OF_DAY


class MeasuresPage:
    def __init__(self, person: Participant) -> None:
        self.person = person
        self.has_states = person.group == Participant.Group.PD
        self.is_behind = person.study.jobs.out_of_date().filter(stage=Job.Stage.STUDY).exists()
        found = ParticipantFinding.objects.filter(participant=person).first()
        self.control = found.control if found else None
        self.rank_sum = found.rank_sum if found else None
        patterns = found.patterns if found else []
        self.by_time = [row for row in patterns if row["by"] == TIME_OF_DAY]
        self.by_dose = [row for row in patterns if row["by"] == SINCE_DOSE]
        self.assumed_walks = sum(row["assumed_walks"] for row in self.by_dose)
        self.alerts = person.alerts.standing().order_by("-raised")

        days = queries.days_of(person)
        days["new_setup"] = days.setup.diff().fillna(0) != 0
        current = days[days.setup == days.setup.iloc[-1]] if len(days) else days
        self.baseline = list(current.date[current.in_baseline])
        self.baseline_is_provisional = len(self.baseline) < FROZEN_DAYS
        days = days.tail(LATEST_DAYS)
        beside = self._by_date(self.control, days) if self.control else {}
        self.days = [row | {"control": beside.get(row["date"])} for row in queries.records(days)]
        self.days.reverse()

        windows = queries.windows_of(person, day__date__in=list(days.date))
        present = windows[windows.setup.isin(current.setup)]
        reasons = present.no_probability_reason[present.unusable_reason == ""]
        self.why_no_baseline = reasons.iloc[-1] if self.has_states and len(reasons) else ""
        shares = _room_shares(windows)
        self.rooms, self.room_shares = list(shares), list(shares.values())
        if self.control:
            theirs = _room_shares(queries.windows_of(self.control, day__date__in=list(days.date)))
            self.control_rooms = [theirs.get(room) for room in self.rooms]

    @staticmethod
    def _by_date(person: Participant, days: pd.DataFrame) -> dict[object, dict[str, Any]]:
        rows = queries.records(queries.days_of(person, date__in=list(days.date)))
        return {row["date"]: row for row in rows}


def _room_shares(windows: pd.DataFrame) -> dict[str, float]:
    seconds = pd.DataFrame(list(windows.room_s)).sum().sort_values(ascending=False)
    return (seconds / seconds.sum()).to_dict()
