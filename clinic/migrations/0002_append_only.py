"""Makes the database refuse to change the audit trail, but for what an erasure empties.

SQLite drops a table's triggers when a migration alters it, so such a migration must add them again.
"""

from typing import Any

from django.db import migrations

TABLE = "clinic_auditentry"
KEPT = (
    *("id", "time", "user_id", "username", "study_id", "participant_id", "participant_code"),
    *("action", "kind", "row", "through", "address"),
)
REFUSAL = "'The audit trail is append only'"


def is_an_erasure(same: str) -> str:
    """Return the condition that an update only empties an entry, and names the erasure that did."""
    kept = " AND ".join(f'NEW."{name}" {same} OLD."{name}"' for name in KEPT)
    return f"""{kept} AND OLD.action <> 'erased' AND OLD.erasure IS NULL
        AND NEW."old" IS NULL AND NEW."new" IS NULL AND NEW.subject = '' AND NEW.reason = ''
        AND EXISTS (SELECT 1 FROM {TABLE} later WHERE later.id = NEW.erasure
            AND later.id > OLD.id AND later.action = 'erased' AND later.study_id = OLD.study_id)"""


STATEMENTS = {
    "sqlite": [
        f"CREATE TRIGGER audit_{event} BEFORE {event} ON {TABLE} WHEN {refused} "
        f"BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"
        for event, refused in {
            "update": f"NOT ({is_an_erasure('IS')})",
            "delete": "TRUE",
            # INSERT OR REPLACE deletes without firing the trigger above.
            "insert": f"EXISTS (SELECT 1 FROM {TABLE} WHERE id = NEW.id)",
        }.items()
    ],
    "postgresql": [
        f"""CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_OP = 'UPDATE' THEN
                IF {is_an_erasure("IS NOT DISTINCT FROM")} THEN RETURN NEW; END IF;
            END IF;
            RAISE integrity_constraint_violation USING MESSAGE = {REFUSAL};
        END $$""",
        f"CREATE TRIGGER audit_rows BEFORE UPDATE OR DELETE ON {TABLE} "
        "FOR EACH ROW EXECUTE FUNCTION audit_refuse()",
        f"CREATE TRIGGER audit_table BEFORE TRUNCATE ON {TABLE} EXECUTE FUNCTION audit_refuse()",
    ],
}


def add_triggers(apps: Any, schema_editor: Any) -> None:
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement, None)


class Migration(migrations.Migration):
    dependencies = [("clinic", "0001_initial")]
    operations = [migrations.RunPython(add_triggers)]
