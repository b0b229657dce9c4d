import socket
import subprocess
import sys
import time
from threading import Thread
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db import DatabaseError, connections
from gunicorn.app.base import BaseApplication
from gunicorn.util import import_app

from clinic.management.base import HomegaitCommand
from clinic.models import Job, User
from clinic.models.jobs import LANES
from clinic.services import nights

HOST, PORT = "127.0.0.1", 8000
_POLL_S, _RETRY_S, _WATCH_S = 1, 30, 60


def _follow(lane: str) -> None:
    """Do what pages ask for in another process, so that they stay quick and load no torch."""
    command = [sys.executable, "-Pm", "clinic", "nightly", f"--only={lane}"]
    while True:
        try:
            failed = Job.objects.hurried(lane).exists() and subprocess.call(command) != 0
        except DatabaseError:
            connections.close_all()
            failed = True
        time.sleep(_RETRY_S if failed else _POLL_S)


def _watch() -> None:
    """A `nightly` that never starts, or is killed, cannot say so itself."""
    while True:
        try:
            nights.alert_operators()
        except DatabaseError:
            connections.close_all()
        time.sleep(_WATCH_S)


def _start_threads(_: object) -> None:
    Thread(target=_watch, daemon=True).start()
    for lane in LANES:
        Thread(target=_follow, args=[lane], daemon=True).start()


class Server(BaseApplication):
    def __init__(self, listener: socket.socket) -> None:
        self.address = f"fd://{listener.detach()}"
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": self.address,
            "worker_class": "gthread",
            "threads": 8,
            "graceful_timeout": 3,
            "loglevel": "warning",
            "control_socket_disable": True,
            "post_worker_init": _start_threads,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> object:
        return import_app("clinic.wsgi")


class Command(HomegaitCommand):
    help = f"Serve the site on {HOST}, in plain HTTP."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", metavar="N", type=int, default=PORT)

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        try:
            listener = socket.create_server((HOST, port))
        except (OSError, OverflowError) as error:
            raise CommandError(f"{error}. Try `homegait serve --port N`.") from error
        if not User.objects.exists():
            self.note("nobody can sign in yet; `homegait createsuperuser` makes an account")
        connections.close_all()  # a connection must not cross the fork
        self.stdout.write(f"Serving on http://{HOST}:{listener.getsockname()[1]}/ until Ctrl-C.")
        self.stdout.flush()
        Server(listener).run()
