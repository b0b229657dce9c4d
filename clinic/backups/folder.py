"""What a backup's folder holds. `sha256sum --check SHA256SUMS` checks it without homegait."""

import json
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from clinic.storage import checksum_of
from localisation.errors import InputError

FILES, TABLES = "files", "tables"
_CONTENTS, _SUMS = "backup.json", "SHA256SUMS"


@dataclass(frozen=True)
class Contents:
    made_at: str
    version: str
    migrations: list[list[str]]
    columns: dict[str, list[str]]  # by table
    last_ids: dict[str, int]
    files: int

    @classmethod
    def checked(cls, folder: Path) -> Self:
        """Read the whole backup, and raise InputError unless it is as it was written."""
        if not (folder / _SUMS).is_file():
            raise InputError(f"{folder} is not a backup: it has no {_SUMS}.")
        name = ""
        for checksum, name in _sums(folder):
            if not (folder / name).is_file():
                raise InputError(f"The backup lacks {name}. Nothing was restored.")
            if checksum_of(folder / name) != checksum:
                raise InputError(f"The backup's {name} is damaged. Nothing was restored.")
        if name != _CONTENTS:  # which is listed last
            raise InputError(f"The backup's {_SUMS} is cut short. Nothing was restored.")
        return cls(**json.loads((folder / _CONTENTS).read_text()))

    def seal(self, folder: Path) -> None:
        """List every file with its checksum, once all is on the disk."""
        (folder / _CONTENTS).write_text(json.dumps(asdict(self), indent=1))
        with (folder / _SUMS).open("w") as sums:
            for file in files_in(folder / FILES):  # checked against their names as they were copied
                sums.write(f"{file.name}  {_flushed(file).relative_to(folder)}\n")
            for file in [*files_in(folder / TABLES), folder / _CONTENTS]:
                sums.write(f"{checksum_of(file)}  {_flushed(file).relative_to(folder)}\n")
        _flushed(folder / _SUMS)


def table_file(folder: Path, table: str) -> Path:
    return folder / TABLES / f"{table}.jsonl.zst"


def stored_names(folder: Path) -> Iterator[str]:
    prefix = f"{FILES}/"
    return (name.removeprefix(prefix) for _, name in _sums(folder) if name.startswith(prefix))


def files_in(folder: Path) -> Iterator[Path]:
    return (parent / name for parent, _, names in folder.walk() for name in names)


def _sums(folder: Path) -> Iterator[tuple[str, str]]:
    with (folder / _SUMS).open(errors="replace") as lines:
        for line in lines:
            checksum, _, name = line.rstrip("\n").partition("  ")
            yield checksum, name


def _flushed(file: Path) -> Path:
    with file.open("rb") as opened:
        os.fsync(opened.fileno())
    return file
