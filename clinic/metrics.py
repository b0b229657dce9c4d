"""What an operator needs to see, for Prometheus. It names no study or person."""

import shutil
from collections.abc import Iterator

from django.conf import settings
from django.db.models import Count, Max
from kombu.exceptions import OperationalError
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from redis import RedisError

from clinic.celery import queue_lengths
from clinic.models import Job, Night
from clinic.services import nights


class Metrics(Collector):
    """They are read when they are asked for, so every web process gives the same."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        yield _jobs()
        yield from _nights()
        yield from _broker()
        free = shutil.disk_usage(settings.DATA).free
        yield GaugeMetricFamily("homegait_data_free_bytes", "On the data folder's disk.", free)


def _jobs() -> GaugeMetricFamily:
    """Those that are done are left out, as counting years of them would be slow."""
    rows = Job.objects.out_of_date().values_list("stage", "state").annotate(count=Count("pk"))
    counts = {(stage, state): count for stage, state, count in rows}
    gauge = GaugeMetricFamily("homegait_jobs", "Jobs that are not done.", labels=["stage", "state"])
    for stage in Job.Stage:
        for state in Job.State:
            if state != Job.State.DONE:
                gauge.add_metric([stage.name.lower(), state.value], counts.get((stage, state), 0))
    return gauge


def _nights() -> Iterator[GaugeMetricFamily]:
    latest = Night.objects.aggregate(start=Max("started_at"), finish=Max("finished_at"))
    for event, time in latest.items():
        yield GaugeMetricFamily(
            f"homegait_night_{event}_timestamp_seconds",
            f"The latest {event} of a night, or 0.",
            time.timestamp() if time else 0,
        )
    late = bool(nights.trouble())
    yield GaugeMetricFamily("homegait_night_late", "Whether a night did not run or finish.", late)


def _broker() -> Iterator[GaugeMetricFamily]:
    try:
        lengths = queue_lengths()
    except OperationalError, RedisError:
        lengths = {}
    yield GaugeMetricFamily("homegait_broker_up", "Whether the broker answers.", bool(lengths))
    gauge = GaugeMetricFamily("homegait_queued_tasks", "Not yet with a worker.", labels=["queue"])
    for queue, length in lengths.items():
        gauge.add_metric([queue], length)
    yield gauge
