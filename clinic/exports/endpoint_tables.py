"""The tables of a trial's endpoints. They are empty until the study names its periods."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

import pandas as pd
from django.db.models import OuterRef

from clinic import queries
from clinic.endpoints import endpoints_for, reliabilities
from clinic.exports.rows import each_person
from clinic.exports.schema import PARTICIPANT, POOR_LOCALISER, Column, Table
from clinic.models import AnalysisPeriod, Participant, Study
from medstate.endpoints import UNITS, Endpoint
from medstate.reliability import TARGET


def _endpoints(person: Participant) -> pd.DataFrame:
    poor, (theirs,) = queries.poor_dates(person), endpoints_for(person.study, [person])
    return pd.DataFrame(
        _row(person, one) | {"poor_localiser": not poor.isdisjoint(one.daily)} for one in theirs
    )


def _row(person: Participant, one: Endpoint) -> dict[str, Any]:
    period, enrolled, effect = one.period, person.enrolled, one.effect
    return {
        "group": person.group,
        "period": period.name,
        "first_date": enrolled and enrolled + timedelta(period.first_day),
        "last_date": enrolled and enrolled + timedelta(period.last_day),
        "measure": one.measure,
        "unit": UNITS[one.measure],
        "valid_days": len(one.daily),
        "valid_days_needed": period.min_valid_days,
        "interim": one.interim,
        "value": one.value,
        "sd": one.sd,
        "missing_reason": one.missing_reason,
        "change": one.change,
        "change_percent": effect and effect.percent,
        "change_low_percent": effect and effect.low,
        "change_high_percent": effect and effect.high,
        "no_change_reason": one.no_change_reason,
    }


def _days(person: Participant) -> pd.DataFrame:
    (theirs,) = endpoints_for(person.study, [person])
    return pd.DataFrame(
        {"period": one.period.name, "measure": one.measure, "date": day, "value": value}
        for one in theirs
        for day, value in one.daily.items()
    )


def _reliability(study: Study, people: Sequence[Participant]) -> Iterator[pd.DataFrame]:
    yield pd.DataFrame(reliabilities(study))


_PERIODS = AnalysisPeriod.objects.filter(study=OuterRef("study"))
_GROUP = Column("group", "string", "PD, or HC for a control.")
_PERIOD = Column("period", "string", "The period's name.")
_MEASURE = Column("measure", "string", f"{' or '.join(UNITS)}.")

ENDPOINT_TABLES = (
    Table(
        "endpoints",
        "A participant, a period and a measure, with a value or not.",
        (
            PARTICIPANT,
            _GROUP,
            _PERIOD,
            Column("first_date", "date", "The period's first day, for them."),
            Column("last_date", "date", "Its last."),
            _MEASURE,
            Column("unit", "string", "That of the value, the sd and the change."),
            Column("valid_days", "integer", "The days that give this measure, with one localiser."),
            Column("valid_days_needed", "integer", "How many the period asks for."),
            Column("interim", "boolean", "Whether recordings are still due for the period."),
            Column("value", "number", "The mean of those days.", decimals=3),
            Column("sd", "number", "Their standard deviation.", decimals=3),
            Column("missing_reason", "string", "Why there is no value."),
            Column("change", "number", "The value less that of the first period.", decimals=3),
            Column("change_percent", "number", "The change, of the first period's value.", "%", 1),
            Column("change_low_percent", "number", "The lower end of its 95% interval.", "%", 1),
            Column("change_high_percent", "number", "The upper end.", "%", 1),
            Column("no_change_reason", "string", "Why there is no change, or no percentage."),
            POOR_LOCALISER,
        ),
        each_person(_endpoints, _PERIODS),
    ),
    Table(
        "endpoint_days",
        "A valid day behind a row of endpoints.",
        (
            PARTICIPANT,
            _PERIOD,
            _MEASURE,
            Column("date", "date", "The day."),
            Column("value", "number", "The measure on that day.", decimals=3),
        ),
        each_person(_days, _PERIODS),
    ),
    Table(
        "reliability",
        "A group, a period and a measure.",
        (
            _GROUP,
            _PERIOD,
            _MEASURE,
            Column("people", "integer", "Those with at least two valid days."),
            Column("days", "integer", "Their valid days."),
            Column("icc", "number", "ICC(1,1) of single days. Unlike homes raise it.", decimals=3),
            Column("icc_low", "number", "The lower end of its 95% interval.", decimals=3),
            Column("icc_high", "number", "The upper end.", decimals=3),
            Column("days_needed", "integer", f"Days whose mean has a reliability of {TARGET}."),
            Column("days_needed_at_most", "integer", "The same at the lower end of the interval."),
            Column(
                "day_to_day_percent", "number", "A person's sd over their mean, pooled.", "%", 1
            ),
            Column(
                "detectable_change_percent",
                "number",
                "The rise that one person's chance stays within, at 95%, given the days asked for.",
                "%",
                1,
            ),
            Column("note", "string", "Why a figure is missing."),
        ),
        _reliability,
    ),
)
