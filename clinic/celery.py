"""The Celery application: `celery --app clinic.celery worker`, and `beat` likewise."""

import os

from celery import Celery
from celery.schedules import ParseException, crontab
from django.core.exceptions import ImproperlyConfigured

from clinic.data_folder import data_folder

QUICK, SLOW = QUEUES = ("quick", "slow")
_EVERY_S = {"queue_work": 5, "watch": 60}

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "clinic.settings")
try:
    NIGHT = crontab.from_string(os.environ.get("HOMEGAIT_SCHEDULE", "0 2 * * *"))
except (ValueError, ParseException) as error:
    raise ImproperlyConfigured(
        "HOMEGAIT_SCHEDULE must be a crontab line, like 0 2 * * *"
    ) from error

app = Celery("homegait", include=["clinic.tasks"])
app.conf.update(
    broker_url=os.environ.get("REDIS_URL", "redis://127.0.0.1:6379/0"),
    broker_transport_options={"visibility_timeout": 6 * 3600},  # longer than any task
    broker_connection_max_retries=None,  # a worker outwaits any outage
    task_queues={name: {"exchange": name, "routing_key": name} for name in QUEUES},
    task_default_queue=QUICK,
    task_acks_late=True,
    task_reject_on_worker_lost=True,
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    timezone="UTC",
    beat_schedule_filename=str(data_folder() / "beat-schedule"),
    beat_schedule={
        name: {"task": f"clinic.tasks.{name}", "schedule": every_s, "options": {"expires": every_s}}
        for name, every_s in _EVERY_S.items()
    },
)


def queue_lengths() -> dict[str, int]:
    """Count the tasks that no worker has taken. Raise kombu's OperationalError with no broker."""
    patience = {"socket_connect_timeout": 2, "socket_timeout": 2}
    with app.connection_for_read(transport_options=patience) as connection:
        channel = connection.ensure_connection(max_retries=0).default_channel
        return {name: channel.queue_declare(name).message_count for name in QUEUES}
