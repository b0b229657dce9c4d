"""How a diary or a file of labels is to be read. Each choice starts as a guess."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

import pandas as pd
from django import forms
from django.utils import timezone

from clinic.models import Participant, Sheet, Study, Walk
from clinic.web.forms.fields import NameField, TimeField
from localisation.errors import InputError
from localisation.home import find_name, fold
from localisation.readers.labels import read_labels, tiers_of
from localisation.readers.tables import Table
from localisation.readers.workbooks import is_workbook, sheets_of
from medstate import diaries
from medstate.recorded_states import OFF, ON

_MOST_MATCHED = 60  # names that can be matched one by one
_LEFT_OUT = "left out"
_COLUMNS = {
    Sheet.Kind.STATES: {"start": "Start", "end": "End"},
    Sheet.Kind.DOSES: {"time": "Taken at", "drug": "Drug", "dose_mg": "Dose, mg"},
}
_OPTIONAL = ("drug", "dose_mg")


class FileForm(forms.Form):
    file = forms.FileField(max_length=500)
    kind = forms.ChoiceField(
        label="It holds", choices={kind.value: kind.label for kind in _COLUMNS}, initial="states"
    )


class Preview(forms.Form):
    """Asks each question as reading comes to it, so a later one can depend on an earlier answer."""

    def __init__(self, sheet: Sheet, path: Path, given: Mapping[str, Any]) -> None:
        super().__init__({})
        self.sheet, self.given, self.problem = sheet, given, ""
        self.rows, self.notes = pd.DataFrame(), list[str]()
        try:
            self.rows = self.read(path)
            if self.rows.empty:
                raise InputError("no rows are left to import")
        except InputError as error:
            self.problem = str(error)

    def read(self, path: Path) -> pd.DataFrame:
        raise NotImplementedError

    def choose(self, name: str, label: str, choices: Mapping[str, str], guess: str = "") -> str:
        chosen = self.given[name] if self.given.get(name) in choices else guess
        self.fields[name] = forms.ChoiceField(label=label, choices=choices, required=False)
        self.data = {**self.data, name: chosen}
        return chosen

    def ask(self, name: str, field: forms.Field, guess: object) -> Any:
        self.fields[name], self.data = field, {**self.data, name: self.given.get(name, guess)}
        try:
            return field.clean(self.data[name])
        except forms.ValidationError as error:
            raise InputError(f"{field.label}: {' '.join(error.messages)}") from None

    def match(self, names: pd.Series, known: Iterable[str], noun: str) -> pd.Series:
        """Return each name as it is known, asking about the others. Those left out are NaN."""
        spelling = {fold(name): name for name in known}
        found = {name: spelling.get(fold(name), "") for name in names.unique()}
        strangers = sorted({fold(name) for name, own in found.items() if not own})
        if len(strangers) > _MOST_MATCHED:
            raise InputError(f"{len(strangers)} names in it are of no {noun}; is that the column?")
        choices = {"": "Choose", _LEFT_OUT: "Leave these rows out"}
        choices |= {f"={name}": name for name in sorted(spelling.values())}
        said = {
            name: self.choose(f"name-{name}", f"“{name}” is the {noun}", choices)
            for name in strangers
        }
        if unknown := [name for name, choice in said.items() if not choice]:
            raise InputError(f"say which {noun} “{unknown[0]}” is, or leave its rows out")
        matched = names.map(lambda name: found[name] or said[fold(name)].removeprefix("="))
        left_out = names.map(lambda name: said.get(fold(name)) == _LEFT_OUT).astype(bool)
        if left_out.any():
            self.notes.append(f"{left_out.sum()} rows left out, as chosen")
        return matched.mask(left_out)


class DiaryPreview(Preview):
    table: Table | None = None

    def read(self, path: Path) -> pd.DataFrame:
        names = list(sheets_of(path)) if is_workbook(path) else []
        sheet = self.choose("sheet", "Sheet", _same(names), names[0]) if len(names) > 1 else ""
        try:
            whole = Table.read(path, diaries.lacks_times, sheet)
        except InputError:  # its columns may have any names
            whole = Table.read(path, sheet=sheet)
        self.table = whole
        header = [name for name in whole.rows if name]
        columns = {f"={name}": f"Column “{name}”" for name in header}
        people = {person.code: person for person in self.sheet.study.participants.order_by("code")}

        def source(name: str, label: str, others: Mapping[str, str], otherwise: str = "") -> str:
            guess = diaries.column_for(name, header)
            return self.choose(
                name, label, {**others, **columns}, f"={guess}" if guess else otherwise
            )

        everyone = {"": "Choose"} | {f"all {code}": f"All rows: {code}" for code in people}
        chosen = {"participant": source("participant", "Participant", everyone)}
        for name, label in _COLUMNS[Sheet.Kind(self.sheet.kind)].items():
            chosen[name] = source(name, label, {"": "None" if name in _OPTIONAL else "Choose"})
        if self.sheet.kind == Sheet.Kind.STATES:
            states = {"": "Choose"} | {f"all {one}": f"All rows: {one}" for one in (OFF, ON)}
            chosen["state"] = source("state", "State", states)
        chosen["date"] = source("date", "Date, if apart from the time", {"": "None"})
        orders = {"": "As the file shows", "day": "Day first", "month": "Month first"}
        order = self.choose("order", "Dates like 03/04", orders)
        if missing := [n for n, one in chosen.items() if not one and n not in (*_OPTIONAL, "date")]:
            raise InputError(f"choose where to find: {', '.join(missing)}")

        if (own := diaries.column_for("participant", header)) and chosen["participant"] in everyone:
            named = {fold(name) for name in whole.rows[own]} - {""}
            if len(named) > 1:
                self.notes.append(f"all rows go to one person, but “{own}” names {len(named)}")

        cells = {
            name: whole.rows[one[1:]] if one.startswith("=") else one.removeprefix("all ")
            for name, one in chosen.items()
        }
        rows = pd.DataFrame(cells, whole.rows.index, dtype=str)
        table = replace(whole, rows=rows, day_first=order == "day" if order else None)
        return self._read(table, people)

    def _read(self, table: Table, people: dict[str, Participant]) -> pd.DataFrame:
        rows = table.rows.copy()
        for column, known in {"participant": list(people), "state": [ON, OFF]}.items():
            if column in rows:
                named = rows[column][(rows[column] != "") & (rows.index != table.short_line)]
                matched = self.match(named, known, column).astype(object)
                rows = rows.drop(matched.index[matched.isna()])
                rows.loc[matched.dropna().index, column] = matched.dropna()
        if rows.empty:
            return rows
        read = diaries.read_states if self.sheet.kind == Sheet.Kind.STATES else diaries.read_doses

        def with_people(part: Table) -> pd.DataFrame:
            whose = part.text("participant", required=True).map(people)
            zones = whose.map(lambda person: person.home.zone)
            return read(part, zones).assign(participant=whose).iloc[:, [-1, 0, 1, 2]]

        found, aside = replace(table, rows=rows).log(with_people)
        self.notes += [*aside, *diaries.doubts(found, timezone.now()), *_not_enrolled(found)]
        return found


class LabelsPreview(Preview):
    subject: Participant | Walk | None = None

    def read(self, path: Path) -> pd.DataFrame:
        subjects = _subjects(self.sheet.study)
        names = {"": "Choose"} | {key: str(one) for key, one in subjects.items()}
        key = self.choose("subject", "They label", names)
        tiers = tiers_of(path)
        tier = ""
        if tiers:
            guess = find_name("room", tiers) or (tiers[0] if len(tiers) == 1 else "")
            tier = self.choose("tier", "Tier", {"": "Choose"} | _same(tiers), guess)
        if not key or (tiers and not tier):
            raise InputError(
                "choose the tier that holds the rooms" if key else "say whom they label"
            )
        self.subject = subject = subjects[key]
        self.name = self.ask("name", NameField("Name", max_length=500), self.sheet.name)
        start = TimeField(
            "Zero is at",
            seconds=True,
            required=False,
            help_text="When the video starts, by the home's clock. Not needed if the file has "
            "dates. It is guessed from a recording's start.",
        )
        offset = forms.FloatField(
            label="Then add, s", min_value=-86_400, max_value=86_400, required=False
        )
        with timezone.override(subject.home.zone):
            zero = _likely_zero(subject)
            shown = zero and f"{timezone.localtime(zero):%Y-%m-%dT%H:%M:%S}"
            self.zero = self.ask(f"zero-{key}", start, shown)
        shift = timedelta(seconds=round(self.ask("offset_s", offset, 0) or 0, 3))
        rows, aside = read_labels(path, subject.home.zone, self.zero, tier)
        self.notes += aside
        self.zero = self.zero and self.zero + shift
        rows = rows.assign(start=rows.start + shift, end=rows.end + shift)
        return rows.assign(room=self.match(rows.room, subject.home.rooms, "room")).dropna()


def _not_enrolled(rows: pd.DataFrame) -> Iterator[str]:
    """Such rows are probably of another year, or another person."""
    times = rows["start" if "start" in rows else "time"]
    for code, whose in rows.participant.groupby(rows.participant.map(str)):
        person = whose.iloc[0]
        days = times[whose.index].dt.tz_convert(person.home.zone).dt.date
        if count := (~days.between(person.enrolled or date.min, person.ended or date.max)).sum():
            yield f"{count} of {code}'s {len(days)} rows are outside their time in the study"


def _same(names: Iterable[str]) -> dict[str, str]:
    return {name: name for name in names}


def _subjects(study: Study) -> dict[str, Participant | Walk]:
    people = study.participants.select_related("home").order_by("code")
    walks = Walk.objects.filter(home__study=study, state=Walk.State.FINISHED).select_related("home")
    subjects: list[Participant | Walk] = [*people, *walks]
    return {f"{one._meta.model_name}-{one.pk}": one for one in subjects}


def _likely_zero(subject: Participant | Walk) -> datetime | None:
    """Only a lone start is a fair guess."""
    if isinstance(subject, Walk):
        return None
    starts = set(
        subject.segments.exclude(upload__start=None).values_list("upload__start", flat=True)
    )
    return starts.pop() if len(starts) == 1 else None
