"""Tables as CSV files that are safe to open in a spreadsheet."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

_FORMULA = tuple("=+-@\t\r")


def inert_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell."""
    return f"'{text}" if text.startswith(_FORMULA) else text


def inert(texts: pd.Series) -> pd.Series:
    return texts.fillna("").astype(str).map(inert_text)


def write_tables(tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    """Write each as NAME.csv. What was not measured is empty."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        texts = {key: inert(values) for key, values in table.items() if values.dtype == "str"}
        table.assign(**texts).to_csv(
            folder / f"{name}.csv", index=False, lineterminator="\n", float_format="%.6g"
        )
