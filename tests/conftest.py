import os
from pathlib import Path

import pytest
from django.db.backends.sqlite3.base import DatabaseOperations
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def _flushing_the_audit_trail():
    """Tables are emptied between tests, which the trail's triggers would refuse."""
    flush = DatabaseOperations.execute_sql_flush

    def without_triggers(self, statements):
        with self.connection.cursor() as cursor:
            cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
            triggers = dict(cursor.fetchall())
        drops = [f"DROP TRIGGER {name}" for name in triggers]
        flush(self, [*drops, *statements, *triggers.values()])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(DatabaseOperations, "execute_sql_flush", without_triggers)
        yield


@pytest.fixture(scope="session")
def datasets():
    if not os.environ.get("HOMEGAIT_DATASETS"):
        pytest.skip("HOMEGAIT_DATASETS does not name the folder of public recordings")
    return Path(os.environ["HOMEGAIT_DATASETS"])
