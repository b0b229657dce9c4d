"""A table as lines of JSON, which SQLite and PostgreSQL both write and read.

Django's fixtures would cut times to milliseconds, forget sequences, and load a row at a time.
The models are those that migrations build, so that a later version can read an earlier backup.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from compression import zstd
from datetime import date, time
from itertools import batched
from pathlib import Path
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.loader import MigrationLoader
from django.db.models import AutoField, Model

type Table = type[Model]

_ROWS_AT_ONCE = 200  # some hold a year of someone's windows


def tables_after(migrations: Iterable[tuple[str, str]]) -> dict[str, Table]:
    """Sessions are left out: each would let whoever holds a backup sign in to the site."""
    apps = MigrationLoader(None).project_state(list(migrations)).apps
    models = apps.get_models(include_auto_created=True)
    return {
        model._meta.db_table: model
        for model in models
        if not model._meta.proxy and model._meta.app_label != "sessions"
    }


def columns_of(table: Table) -> list[str]:
    return [field.attname for field in table._meta.concrete_fields]


def dump(table: Table, file: Path) -> None:
    rows = table._base_manager.order_by("pk").values_list(*columns_of(table))
    encoder = json.JSONEncoder(default=_as_text, separators=(",", ":"))
    with zstd.open(file, "wt", encoding="ascii") as lines:
        lines.writelines(f"{encoder.encode(row)}\n" for row in rows.iterator(_ROWS_AT_ONCE))


def load(table: Table, file: Path) -> None:
    """Insert by SQL, as saving would stamp new times and add to the audit trail."""
    quoted, fields = connection.ops.quote_name, table._meta.concrete_fields
    target = f"{quoted(table._meta.db_table)} ({', '.join(quoted(str(f.column)) for f in fields)})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in _rows(table, file):
                    copy.write_row(row)
        else:
            places = ", ".join(["%s"] * len(fields))
            for rows in batched(_rows(table, file), _ROWS_AT_ONCE, strict=False):
                cursor.executemany(f"INSERT INTO {target} VALUES ({places})", rows)


def last_id(table: Table) -> int | None:
    """Return the last that was ever given. The trail names rows that are gone by their ids."""
    if not isinstance(table._meta.pk, AutoField):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            query = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(query, _sequence(table))
        else:
            query = "SELECT max(seq) FROM sqlite_sequence WHERE name = %s"
            cursor.execute(query, [table._meta.db_table])
        return cursor.fetchone()[0]


def set_last_id(table: Table, last: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [*_sequence(table), last]
            )
        else:
            name = table._meta.db_table
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [name, last])


def _sequence(table: Table) -> list[Any]:
    return [connection.ops.quote_name(table._meta.db_table), table._meta.pk.column]


def _rows(table: Table, file: Path) -> Iterator[list[Any]]:
    fields, database = table._meta.concrete_fields, connections[DEFAULT_DB_ALIAS]
    with zstd.open(file, "rt", encoding="ascii") as lines:
        for line in lines:
            yield [
                field.get_db_prep_save(field.to_python(value), database)
                for field, value in zip(fields, json.loads(line), strict=True)
            ]


def _as_text(value: date | time | bytes) -> str:
    """In the forms that the fields' `to_python` reads."""
    return value.isoformat() if isinstance(value, date | time) else base64.b64encode(value).decode()
