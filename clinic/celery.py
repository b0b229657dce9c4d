"""The Celery application: `celery -A clinic.celery worker`, and `beat` likewise."""

import os

from celery import Celery
from celery.schedules import ParseException, crontab
from django.core.exceptions import ImproperlyConfigured

from clinic.data_folder import data_folder

_LOOK_EVERY_S = {"uploads": 5, "training": 10, "snapshots": 10, "results": 20}

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "clinic.settings")
try:
    _night = crontab.from_string(os.environ.get("HOMEGAIT_SCHEDULE", "0 2 * * *"))
except (ValueError, ParseException) as error:
    raise ImproperlyConfigured(
        "HOMEGAIT_SCHEDULE must be a crontab line, like 0 2 * * *"
    ) from error

app = Celery("homegait", include=["clinic.tasks"])
app.conf.update(
    broker_url=os.environ.get("REDIS_URL", "redis://127.0.0.1:6379/0"),
    broker_transport_options={"visibility_timeout": 6 * 3600},  # longer than any task
    task_acks_late=True,
    task_reject_on_worker_lost=True,
    task_ignore_result=True,
    worker_prefetch_multiplier=1,
    timezone="UTC",
    beat_schedule_filename=str(data_folder() / "beat-schedule"),
    beat_schedule={
        "night": {"task": "clinic.tasks.start_night", "schedule": _night},
        **{
            lane: {
                "task": "clinic.tasks.catch_up",
                "args": [lane],
                "schedule": every_s,
                "options": {"expires": every_s},
            }
            for lane, every_s in _LOOK_EVERY_S.items()
        },
    },
)
