import psycopg
import pytest

ERASURE = """
from datetime import date
from clinic.models import Study, User
from clinic.services import consent
study = Study.objects.create(name="trial")
home = study.homes.create(name="house", timezone="UTC")
person = study.participants.create(code="PD1", group="PD", home=home, age=71)
consent.withdraw(person, date(2025, 6, 2))
consent.erase(person, User.objects.create_user("manager"), "Asked")
"""


def test_postgresql_lets_only_an_erasure_change_the_trail(install, database_url):
    install(DATABASE_URL=database_url).run("shell", "--no-imports", "-c", ERASURE)
    with psycopg.connect(database_url, autocommit=True) as database:
        theirs = "SELECT action, new IS NULL FROM clinic_auditentry WHERE participant_code = 'PD1'"
        rows = database.execute(f"{theirs} ORDER BY id").fetchall()
        assert rows == [("created", True), ("changed", True), ("erased", False)]
        for statement in (
            "DELETE FROM clinic_auditentry",
            "TRUNCATE clinic_auditentry",
            "UPDATE clinic_auditentry SET reason = '' WHERE action = 'erased'",
            "UPDATE clinic_auditentry SET username = 'someone else' WHERE erasure IS NULL",
        ):
            with pytest.raises(psycopg.IntegrityError, match="append only"):
                database.execute(statement)
