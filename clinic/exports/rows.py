"""Where the rows of an export's tables come from."""

from collections.abc import Callable, Iterator
from functools import cache

import pandas as pd

from clinic import queries
from clinic.models import Analysis, Participant, ParticipantFinding, Study, Visit
from clinic.pipeline.histories import people_of
from medstate.rules import day_bounds

RowsOf = Callable[[Participant], pd.DataFrame]


def each_person(rows_of: RowsOf) -> Callable[[Study], Iterator[pd.DataFrame]]:
    def parts(study: Study) -> Iterator[pd.DataFrame]:
        for person in people_of(study):
            rows = rows_of(person)
            times = rows.select_dtypes("datetimetz").items()
            local = {name: column.dt.tz_convert(person.home.zone) for name, column in times}
            yield rows.assign(participant=person.code, **local)

    return parts


def visits(person: Participant) -> pd.DataFrame:
    """Join the stays that were stored in parts, one for each day."""
    stored = Visit.objects.filter(day__participant=person)
    parts = queries.frame(stored, "start", "end", "room", "confidence")
    length = (parts.end - parts.start).dt.total_seconds()
    stay = ((parts.start != parts.end.shift()) | (parts.room != parts.room.shift())).cumsum()
    stays = parts.groupby(stay).agg({"start": "first", "end": "last", "room": "first"})
    confidence = (parts.confidence * length).groupby(stay).sum() / length.groupby(stay).sum()
    return stays.assign(confidence=confidence)


def window_pairs(study: Study) -> Iterator[pd.DataFrame]:
    pairs = cache(queries.reported_pairs)
    return each_person(lambda person: queries.window_pairs_of(person, pairs))(study)


def unpacked(column: str, key: str) -> RowsOf:
    """Give a row to each entry of a column of windows that holds mappings."""

    def rows_of(person: Participant) -> pd.DataFrame:
        windows = queries.windows_of(person)
        return pd.DataFrame(
            {"start": start, key: name} | (value if isinstance(value, dict) else {column: value})
            for start, entries in zip(windows.start, windows[column], strict=True)
            for name, value in sorted(entries.items())
        )

    return rows_of


def patterns(person: Participant) -> pd.DataFrame:
    found = ParticipantFinding.objects.filter(participant=person).first()
    control = found.control.code if found and found.control else ""
    return pd.DataFrame(found.patterns if found else []).assign(control=control)


def rank_sum(person: Participant) -> pd.DataFrame:
    tests = ParticipantFinding.objects.filter(participant=person).values_list("rank_sum", flat=True)
    return pd.DataFrame(filter(None, tests))


def wilcoxon(study: Study) -> Iterator[pd.DataFrame]:
    return map(
        pd.DataFrame, Analysis.objects.filter(study=study).values_list("wilcoxon", flat=True)
    )


def alerts(person: Participant) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "raised": day_bounds(alert.raised, person.home.zone)[1],
            "kind": alert.kind,
            "status": alert.status,
            "audience": "clinical" if alert.is_clinical else "technical",
            "severity": alert.severity,
            "first_date": alert.first,
            "last_date": alert.last,
            "evidence": alert.evidence,
        }
        for alert in sorted(person.alerts.all(), key=lambda one: (one.raised, one.kind, one.pk))
    )
