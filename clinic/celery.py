"""The Celery application: `celery -A clinic.celery worker`, and `beat` likewise."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "clinic.settings")
app = Celery("homegait", include=["clinic.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
