"""Restores a backup into an empty database, of either kind, and into either kind of store."""

from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from clinic.backups import inventory, tables
from clinic.backups.folder import FILES, Contents, stored_names, table_file
from clinic.database import lock, migrate
from clinic.models import AuditEntry
from clinic.services import audit
from localisation.errors import InputError

# Migrating fills these, so they are replaced. The rows that point to them are the backup's.
_BUILT_IN = ("auth_permission", "django_content_type")
_NOT_DATA = (*_BUILT_IN, "django_migrations", "django_session")


def restore(folder: Path) -> Contents:
    """The rows come in one transaction, which ends only once every file is stored."""
    _check_empty()
    contents = Contents.checked(folder)
    with lock("migrate"):
        named = _make_tables(contents)
        with transaction.atomic():
            _check_empty()
            _load(folder, contents, named)
            for name in stored_names(folder):
                _store(name, folder / FILES / name)
    migrate()
    subject = f"everything, from a backup of {contents.made_at}"
    audit.note(None, None, AuditEntry.Action.CREATED, subject=subject)
    return contents


def _check_empty() -> None:
    with connection.cursor() as cursor:
        for table in sorted(set(connection.introspection.table_names()) - set(_NOT_DATA)):
            cursor.execute(f"SELECT 1 FROM {connection.ops.quote_name(table)} LIMIT 1")
            if cursor.fetchone():
                raise InputError(
                    f"The database has data, in {table}, and a restore never overwrites any."
                    " Point HOMEGAIT_DATA or DATABASE_URL at a new one."
                )


def _make_tables(contents: Contents) -> dict[str, tables.Table]:
    """Migrate as far as the backup had."""
    executor, wanted = MigrationExecutor(connection), {(a, b) for a, b in contents.migrations}
    graph, made_by = executor.loader.graph, f"The backup was made by homegait {contents.version}"
    if wanted - graph.nodes.keys():
        raise InputError(f"{made_by}. Restore it with that version, or a later one.")
    if executor.loader.applied_migrations.keys() - wanted:
        raise InputError(f"{made_by}, so it needs a database that has no tables yet.")
    named = tables.tables_after(wanted)
    if {name: tables.columns_of(table) for name, table in named.items()} != contents.columns:
        raise InputError(f"{made_by}, with tables that this version does not know.")
    plan = executor.migration_plan(graph.leaf_nodes())
    executor.migrate(None, [step for step in plan if (step[0].app_label, step[0].name) in wanted])
    return named


def _load(folder: Path, contents: Contents, named: dict[str, tables.Table]) -> None:
    with connection.cursor() as cursor:
        for name in _BUILT_IN:
            cursor.execute(f"DELETE FROM {name}")
    for name, table in named.items():
        try:
            tables.load(table, table_file(folder, name))
        except DataError as error:  # SQLite takes text of any length, and NUL within it
            raise InputError(f"Nothing was restored, as {name} is refused: {error}") from error
    for name, last in contents.last_ids.items():
        tables.set_last_id(named[name], last)


def _store(name: str, source: Path) -> None:
    fault = inventory.fault_of(name)
    if fault == "damaged":
        raise InputError(f"The store has a damaged {name}. Move it away, and restore again.")
    if fault:
        with source.open("rb") as file:
            default_storage.save(name, File(file))
