"""The sheets of an xlsx workbook, as the CSV that each would be if it were saved with care."""

import csv
import io
import warnings
import zipfile
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

lazy import openpyxl

from localisation.errors import InputError
from localisation.readers.text import MAX_COLUMNS

MAX_UNPACKED_BYTES = 100 * 2**20
_LAST_ROW = 2**20  # of any sheet that Excel writes


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def sheets_of(path: Path) -> dict[str, str]:
    """Return the text of each visible sheet that is not empty. Its lines are the sheet's rows."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            texts = {s.title: _as_csv(s) for s in book.worksheets if s.sheet_state == "visible"}
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise InputError(f"is not an xlsx workbook that can be read ({error})") from error
    return {name: text for name, text in texts.items() if text.strip(',"\r\n')}


def _as_csv(sheet: Any) -> str:
    sheet.reset_dimensions()  # some programs write wrong ones, which would cut rows off
    text = io.StringIO()
    writer = csv.writer(text)
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = [_as_text(cell) for cell in row]
        if number > _LAST_ROW or any(cells[MAX_COLUMNS:]):
            raise InputError(f"has more than {_LAST_ROW:,} rows or {MAX_COLUMNS} columns")
        writer.writerow(cells[:MAX_COLUMNS])
    return text.getvalue()


def _as_text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case datetime() if value.time() == time() and "h" not in cell.number_format.lower():
            return value.date().isoformat()  # or a date alone would pass for midnight
        case datetime():
            return value.isoformat(" ")
        case timedelta():
            return (datetime.min + value).time().isoformat() if value.days == 0 else str(value)
        case _:
            return " ".join(str(value).split())
