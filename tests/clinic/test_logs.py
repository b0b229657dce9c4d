"""tests/system/test_deployment.py reads the real servers' logs. These are the rarer ways in."""

import errno
import logging
import warnings

import pytest
from django.db import OperationalError

CODE = "ZEBRA7"


@pytest.mark.parametrize(
    ("logger", "said", "kept"),
    [
        ("gunicorn.error", ("Error handling request %s", f"/?q={CODE}"), "handling request …"),
        ("gunicorn.error", (f"Invalid request: {CODE}",), "from test_logs.py line"),
        ("celery.redirected", (CODE,), "withheld"),
        ("celery.app.trace", ("%(name)s: %(exc)s", {"name": "run_job", "exc": CODE}), "run_job"),
        ("clinic.tasks", ("Job %d: %r", 7, KeyError(CODE)), "Job 7: 'KeyError'"),
        ("clinic.tasks", (OSError(errno.ENOSPC, CODE, CODE),), "No space left on device"),
        ("clinic.tasks", (OperationalError(f"deadlock\nDETAIL: {CODE}"),), "deadlock"),
        ("other", ("%.1f m/s of %s", 0.73, CODE), "m/s of"),
        ("py.warnings", (warnings.formatwarning(CODE, UserWarning, "a.py", 3),), "a.py:3: UserW"),
    ],
)
def test_a_record_keeps_what_happened_but_not_to_whom(logger, said, kept):
    record = logging.getLogger(logger).makeRecord(logger, 40, __file__, 1, said[0], said[1:], None)
    line = logging.Formatter().format(record)
    assert kept in line and CODE not in line and "0.7" not in line


def test_an_error_keeps_its_causes_and_their_lines(caplog):
    try:
        try:
            {}[CODE]
        except KeyError as error:
            error.add_note(CODE)
            raise ValueError(CODE) from error
    except ValueError:
        logging.getLogger("other").exception("It failed")
    assert CODE not in caplog.text
    assert all(one in caplog.text for one in ("ValueError", "KeyError", "{}[CODE]"))
