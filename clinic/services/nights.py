"""The record of each night, and the alert when one did not run or finish."""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from clinic.models import Night, OperatorEmail, Study, Upload
from clinic.services import mail

LONGEST_GAP = timedelta(hours=26)  # a day, with room for a change of the clocks
LONGEST_NIGHT = timedelta(hours=12)

logger = logging.getLogger(__name__)


@transaction.atomic
def begin() -> None:
    Night.objects.create().studies_left.set(Study.objects.all())


def finish(study_id: int) -> None:
    """Studies finish one by one, so that new work in one cannot keep a night open for ever."""
    Night.studies_left.through.objects.filter(study=study_id).delete()


def close_finished() -> None:
    Night.objects.filter(finished_at=None, studies_left=None).update(finished_at=timezone.now())


def last_start() -> datetime | None:
    return Night.objects.values_list("started_at", flat=True).last()


def trouble() -> str:
    """Say that a night did not finish or run, or else nothing."""
    now, unfinished = timezone.now(), Night.objects.filter(finished_at=None).first()
    if unfinished and now - unfinished.started_at > LONGEST_NIGHT:
        return f"The nightly work that began at {_moment(unfinished.started_at)} has not finished."
    since = last_start() or Upload.objects.values_list("uploaded_at", flat=True).first()
    if since and now - since > LONGEST_GAP:
        return f"The nightly work has not run since {_moment(since)}."
    return ""


def alert_operators() -> None:
    """Email them any trouble that they have not been told of."""
    if not (settings.SENDS_EMAIL and settings.OPERATOR_EMAILS and (text := trouble())):
        return
    # Claimed before it is sent, so that two workers cannot both send it.
    claim, is_new = OperatorEmail.objects.get_or_create(text=text)
    if is_new:
        body = f"{text}\n\nResults and alerts at {settings.SITE_URL} may be out of date.\n"
        try:
            mail.send("homegait: the nightly work is late", body, settings.OPERATOR_EMAILS)
        except OSError as error:
            claim.delete()
            logger.error("The email to the operators was not sent: %s", type(error).__name__)


def _moment(time: datetime) -> str:
    return f"{time:%H:%M} UTC on {time.day} {time:%b %Y}"
