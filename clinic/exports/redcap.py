"""A REDCap data dictionary and its records: participants, and their windows as a repeating form."""

from collections.abc import Iterator

import pandas as pd

from clinic.exports.dataset import Dataset, File
from clinic.exports.schema import PARTICIPANT, Column
from clinic.exports.tables import TABLE
from localisation.errors import InputError
from localisation.tidy import inert

PERSON, WINDOW = "homegait_participant", "homegait_window"
# A field's name is unique in its project, so each form's have a prefix.
_FIELDS = {
    form: {prefix + one.name: one for one in TABLE[table].columns if one is not PARTICIPANT}
    for form, table, prefix in ((PERSON, "participants", "hg_"), (WINDOW, "windows", "hgw_"))
}
_RECORDS_HEADER = [
    *("record_id", "redcap_repeat_instrument", "redcap_repeat_instance"),
    *(name for form, fields in _FIELDS.items() for name in (*fields, f"{form}_complete")),
]
_DICTIONARY_HEADER = [
    *("Variable / Field Name", "Form Name", "Section Header", "Field Type", "Field Label"),
    *("Choices, Calculations, OR Slider Labels", "Field Note"),
    *("Text Validation Type OR Show Slider Number", "Text Validation Min", "Text Validation Max"),
    *("Identifier?", "Branching Logic (Show field only if...)", "Required Field?"),
    *("Custom Alignment", "Question Number (surveys only)", "Matrix Group Name"),
    *("Matrix Ranking?", "Field Annotation"),
]
_VALIDATION = {
    "date": "date_ymd",
    "datetime": "datetime_ymd",
    "integer": "integer",
    "number": "number",
}
_COMPLETE = 2
_FIRST_DAY, LAST_INSTANCE = pd.Timestamp("2020-01-01"), 32767  # REDCap keeps it in 16 bits


def files(dataset: Dataset) -> Iterator[File]:
    yield File("data_dictionary.csv", [_dictionary()])
    yield File("records.csv", _records(dataset))


def instances(starts: pd.Series, windows_per_day: int) -> pd.Series:
    """Number a person's windows by the calendar, so that no late upload renumbers the others."""
    days = (starts.dt.tz_localize(None).dt.normalize() - _FIRST_DAY).dt.days
    numbers = (days * windows_per_day + days.groupby(days).cumcount()) % LAST_INSTANCE + 1
    if not numbers.is_unique:
        raise InputError("Someone's windows span more than REDCap can number, or are out of date.")
    return numbers


def _dictionary() -> bytes:
    fields = [
        _field("record_id", PERSON, PARTICIPANT),
        *(_field(name, form, one) for form in _FIELDS for name, one in _FIELDS[form].items()),
    ]
    return _lines(pd.DataFrame(fields), _DICTIONARY_HEADER, with_header=True)


def _field(name: str, form: str, column: Column) -> dict[str, str | None]:
    return {
        "Variable / Field Name": name,
        "Form Name": form,
        "Field Type": "truefalse" if column.type == "boolean" else "text",
        "Field Label": f"{column.name}: {column.meaning}",
        "Field Note": column.unit,
        "Text Validation Type OR Show Slider Number": _VALIDATION.get(column.type),
        "Identifier?": "y" if column.type in ("date", "datetime") else None,
    }


def _records(dataset: Dataset) -> Iterator[bytes]:
    yield _lines(pd.DataFrame(), _RECORDS_HEADER, with_header=True)
    for part in dataset.parts(TABLE["participants"]):
        yield _lines(_form(PERSON, part), _RECORDS_HEADER)
    for part in dataset.parts(TABLE["windows"]):
        numbers = instances(part.start, dataset.study.rules.windows_per_day)
        rows = _form(WINDOW, part).assign(
            redcap_repeat_instrument=WINDOW, redcap_repeat_instance=numbers
        )
        yield _lines(rows, _RECORDS_HEADER)


def _form(form: str, part: pd.DataFrame) -> pd.DataFrame:
    fields = {"record_id": PARTICIPANT} | _FIELDS[form]
    cells = {name: _cells(part[one.name], one) for name, one in fields.items()}
    return pd.DataFrame(cells | {f"{form}_complete": _COMPLETE})


def _cells(values: pd.Series, column: Column) -> pd.Series:
    match column.type:
        case "string":
            return inert(values)
        case "boolean":
            return values.astype(int)
        case "datetime":  # REDCap has no zones, so this is the home's clock
            return values.dt.strftime("%Y-%m-%d %H:%M")
    return values


def _lines(rows: pd.DataFrame, header: list[str], *, with_header: bool = False) -> bytes:
    text: str = rows.reindex(columns=header).to_csv(
        index=False, header=with_header, lineterminator="\r\n"
    )
    return text.encode()
