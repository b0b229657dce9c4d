"""Backs up the database as it stood at one moment, with exactly the files that it then named."""

import shutil
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from clinic.backups import inventory, tables
from clinic.backups.folder import FILES, TABLES, Contents, files_in, table_file
from clinic.database import consistent_reads, write_without_waiting
from clinic.models import AuditEntry, Study, User
from clinic.services import audit
from localisation.errors import InputError

_MOST_PASSES = 10


def back_up(target: Path, *, even_if_damaged: bool = False) -> tuple[Contents, list[str]]:
    """Make the folder, whole or not at all. Return it, and a line for each file left out."""
    if target.exists():
        raise InputError(f"{target} is there already. Name a new folder.")
    if not target.parent.is_dir():
        raise InputError(f"There is no folder {target.parent}.")
    if not (User.objects.exists() or Study.objects.exists()):
        raise InputError("There is nothing to back up. Check HOMEGAIT_DATA and DATABASE_URL.")
    with TemporaryDirectory(prefix=f"{target.name}.unfinished-", dir=target.parent) as scratch:
        folder = Path(scratch, "backup")
        folder.mkdir(mode=0o700)
        contents, faults = _fill(folder, even_if_damaged)
        contents.seal(folder)
        folder.rename(target)
    write_without_waiting(
        partial(
            audit.note, None, None, AuditEntry.Action.EXPORTED, subject="a backup of everything"
        )
    )
    return contents, faults


def _fill(folder: Path, even_if_damaged: bool) -> tuple[Contents, list[str]]:
    """The site may remove a file before it is copied. Its row has then gone too, so another pass
    succeeds, and is quick, as it copies only what is new. A file that fails twice is at fault.
    """
    suspects: set[str] = set()
    for _ in range(_MOST_PASSES):
        with consistent_reads():
            made_at = timezone.now().isoformat(timespec="seconds")
            faults = _copy_files(folder / FILES, earlier=folder.with_name("earlier"))
            if faults.keys() <= suspects:
                if faults and not even_if_damaged:
                    advice = "No backup was made. Repair these, or give --even-if-damaged."
                    raise InputError("\n  ".join([advice, *faults.values()]))
                return _dump_tables(folder, made_at), list(faults.values())
        suspects |= faults.keys()
    raise InputError("No backup was made, as files kept being removed. Try again later.")


def _copy_files(files: Path, earlier: Path) -> dict[str, str]:
    """Return the faults by name. What an earlier pass copied, and is since erased, is dropped."""
    files.mkdir(exist_ok=True)
    files.rename(earlier)
    files.mkdir()
    faults = {}
    for file in inventory.stored_files():
        copy = files / file.name
        copy.parent.mkdir(parents=True, exist_ok=True)
        if (earlier / file.name).exists():
            (earlier / file.name).rename(copy)
        elif not copy.exists():
            with copy.open("wb") as opened:
                fault = inventory.fault_of(file.name, opened)
            if fault:
                faults[file.name] = file.described_as(fault)
                copy.unlink()
    shutil.rmtree(earlier)
    return faults


def _dump_tables(folder: Path, made_at: str) -> Contents:
    loader = MigrationLoader(connection)
    if loader.applied_migrations.keys() - loader.graph.nodes.keys():
        raise InputError("A later version of homegait has changed the database. Back up with that.")
    migrations = sorted(loader.applied_migrations)
    (folder / TABLES).mkdir()
    named = tables.tables_after(migrations)
    for name, table in named.items():
        tables.dump(table, table_file(folder, name))
    return Contents(
        made_at=made_at,
        version=version("homegait"),
        migrations=[list(one) for one in migrations],
        columns={name: tables.columns_of(table) for name, table in named.items()},
        last_ids={name: last for name, table in named.items() if (last := tables.last_id(table))},
        files=sum(1 for _ in files_in(folder / FILES)),
    )
