"""A study's tables as they are to be exported: what every format is written from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import pandas as pd

from clinic.exports.pseudonyms import Pseudonyms
from clinic.exports.schema import SIMULATED, Column, Table
from clinic.models import Participant, Study
from clinic.pipeline.histories import people_of


@dataclass(frozen=True)
class Dataset:
    study: Study
    pseudonyms: Pseudonyms | None = None
    rows: dict[str, int] = field(default_factory=dict)  # of each table that has been read

    @classmethod
    def of(cls, study: Study, *, pseudonymous: bool) -> Self:
        return cls(study, Pseudonyms.of(study) if pseudonymous else None)

    @cached_property
    def people(self) -> list[Participant]:
        """In the order of their exported codes: that of the real ones would tell who is who."""
        return sorted(people_of(self.study), key=self.code_of)

    def code_of(self, person: Participant) -> str:
        return self.pseudonyms.name("participant", person.code) if self.pseudonyms else person.code

    def parts(self, table: Table) -> Iterator[pd.DataFrame]:
        """Yield the table's columns, rounded, a few rows of one participant at a time."""
        self.rows[table.name] = 0
        for part in table.parts(self.study, self.people):
            if len(part):
                self.rows[table.name] += len(part)
                own = {one.name: self._values(part, one).array for one in table.own_columns}
                yield pd.DataFrame(own | {SIMULATED.name: self.study.simulated}, copy=False)

    def _values(self, part: pd.DataFrame, column: Column) -> pd.Series:
        values = part[column.name]
        if column.type == "integer":
            return values.astype("Int64")
        if column.type == "number":
            values = values.astype(float) + 0.0  # databases differ over -0.0
            return values if column.decimals is None else values.round(column.decimals) + 0.0
        if self.pseudonyms and "participant" in part:
            values = self.pseudonyms.disguise(values, column, part.participant.iloc[0])
        return values.astype("str").mask(values == "") if column.type == "string" else values


@dataclass(frozen=True)
class File:
    name: str
    chunks: Iterable[bytes]
    table: Table | None = None  # if it holds one, row for row
