"""Sends email so that trying again never sends it twice."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from smtplib import SMTPServerDisconnected

from django.core.mail import EmailMessage, mailers

logger = logging.getLogger(__name__)


def send(subject: str, body: str, to: Sequence[str]) -> None:
    """Raise OSError, which smtplib's errors are too, only if the message surely did not go."""
    mailer = mailers.default
    mailer.open()
    try:
        mailer.send_messages([EmailMessage(subject, body, to=to)])
    except SMTPServerDisconnected:
        logger.error("The mail server did not say whether it took an email")
    finally:
        with suppress(OSError):
            mailer.close()
