"""The last stage: measures, ON/OFF estimates, tests and alerts, from all of a study's days."""

from collections import defaultdict
from dataclasses import asdict
from functools import cache
from typing import Any

import pandas as pd

from clinic import endpoints, queries
from clinic.models import (
    Analysis,
    Day,
    DayFinding,
    Dose,
    ExcludedPeriod,
    Job,
    Participant,
    ParticipantFinding,
    RecordedState,
    StoredCourse,
    TreatmentChange,
    WindowFinding,
)
from clinic.pipeline import histories
from clinic.pipeline.stage import Stage
from clinic.services import alerts, revisions
from medstate.alerts.episodes import NO_DATA
from medstate.baseline import as_percent
from medstate.classifier import SCORES
from medstate.findings import Findings, analyse_study
from medstate.measures import Measures
from medstate.overview import Overview

type Result = tuple[Findings, Overview, dict[int, dict[str, Any]]]  # with endpoints, by person


class StudyStage(Stage[Result]):
    version = 2

    def __init__(self, job: Job) -> None:
        self.study = job.study
        self.people = histories.people_of(self.study)
        theirs = {"participant__study": self.study}
        self.rows = [
            list(rows.order_by("pk"))
            for rows in (
                # A day is replaced, never edited, so its id stands for all that is in it.
                Day.objects.filter(**theirs).values_list("pk"),
                RecordedState.objects.filter(**theirs).values_list(),
                Dose.objects.filter(**theirs).values_list(),
                ExcludedPeriod.objects.filter(**theirs).values_list(),
                TreatmentChange.objects.filter(**theirs).values_list(),
                self.study.periods.values_list(),
                self.study.participants.values_list(
                    *("pk", "code", "group", "partner", "usual_doses"),
                    *("enrolled", "ended", "withdrawn"),
                ),
            )
        ]

    def inputs(self) -> dict[str, Any]:
        settings = asdict(self.study.rules) | asdict(self.study.thresholds)
        return {"settings": settings, "rows": self.rows}

    def compute(self) -> Result:
        pairs = cache(queries.reported_pairs)
        everyone = [
            histories.history_of(person, histories.control_of(person, self.people), pairs)
            for person in self.people
        ]
        findings = analyse_study(everyone, self.study.rules, self.study.thresholds)
        overview, periods = Overview.of(findings, everyone), endpoints.periods_of(self.study)
        return (
            findings,
            overview,
            {
                one.pk: endpoints.to_store(one, overview.courses.get(one.code), periods)
                for one in self.people
            },
        )

    def store(self, result: Result) -> str:
        findings, overview, measured = result
        Analysis.objects.filter(study=self.study).delete()
        analysis = Analysis.objects.create(
            study=self.study,
            fingerprint=self.fingerprint(),
            validation=asdict(findings.validation) if findings.validation else None,
            wilcoxon=queries.records(findings.wilcoxon),
            state_means=_by_pair(findings.state_means),
            groups=queries.records(overview.groups),
        )
        for person in self.people:
            found, glance = findings.people[person.code], overview.glances.get(person.code)
            ParticipantFinding.objects.create(
                analysis=analysis,
                participant=person,
                control=histories.control_of(person, self.people),
                patterns=queries.records(found.patterns),
                rank_sum=asdict(found.rank_sum) if found.rank_sum else None,
                glance=asdict(glance) if glance else None,
                endpoints=measured[person.pk],
            )
            if course := overview.courses.get(person.code):
                StoredCourse.objects.create(
                    analysis=analysis, participant=person, **course.to_parquet()
                )
            for period in found.periods:
                for model, table in (
                    (WindowFinding, _windows(period)),
                    (DayFinding, _days(period, person)),
                ):
                    rows: list[Any] = [
                        model(analysis=analysis, **r) for r in queries.records(table)
                    ]
                    model.objects.bulk_create(rows, batch_size=1000)
            alerts.reconcile(person, found.episodes, among=person.alerts.exclude(kind=NO_DATA))
            revisions.note_findings(person)
        return ""


def _by_pair(means: pd.DataFrame) -> dict[str, list[list[object]]]:
    rows = defaultdict(list)
    for (pair, code), on_s, off_s in means.round(3).itertuples():
        rows[pair].append([code, on_s, off_s])
    return rows


def _windows(period: Measures) -> pd.DataFrame:
    windows = period.windows[period.windows.drifted | (period.windows.fault == "")]
    own = windows[["note", "no_probability_reason", *SCORES]]
    return own.join(_against_baseline(windows)).assign(
        window_id=windows.index, drift=windows.unusable_reason
    )


def _days(period: Measures, person: Participant) -> pd.DataFrame:
    days = period.days
    return _against_baseline(days).assign(
        day_id=days.index.map(dict(person.days.values_list("date", "pk"))),
        usable_s=days.observed_s,
        in_baseline=days.index.isin(period.baseline.days if period.baseline else []),
        baseline_from=period.first_date,
    )


def _against_baseline(table: pd.DataFrame) -> pd.DataFrame:
    return table[["walks", "over_cap"]].assign(
        slowdown_percent=as_percent(table.slowdown),
        slowdown_low_percent=as_percent(table.low),
        slowdown_high_percent=as_percent(table.high),
    )
