"""Throwaway servers, which can be restarted. The benchmark of scale uses them too."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psycopg

_DEBIANS = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
INITDB = shutil.which("initdb", path=os.pathsep.join([*_DEBIANS, os.environ["PATH"]]))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(*command, **options):
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def children_of(pid):
    return [int(one) for one in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


class Postgres(ExitStack):
    def __init__(self, fsync="off"):
        super().__init__()
        port = free_port()
        self.url = f"postgres://test@127.0.0.1:{port}"
        self._settings = f"-p {port} -h 127.0.0.1 -k '' -c fsync={fsync}"
        self._folder = self.enter_context(tempfile.TemporaryDirectory())
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "-N")
        self._start()
        self.callback(self._crash)

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"

    @contextmanager
    def down(self):
        self._crash()
        try:
            yield
        finally:
            self._start()

    def _start(self):
        self._run("pg_ctl", "start", "-l", "log", "-o", self._settings)

    def _crash(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def _run(self, program, *arguments):
        command = [Path(INITDB).with_name(program), *arguments, "-D", "db"]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


class Redis(ExitStack):
    def __init__(self):
        super().__init__()
        self._port = free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"
        self._start()

    def restart_emptied(self):
        self.close()
        self._start()

    def _start(self):
        folder = self.enter_context(tempfile.TemporaryDirectory())
        command = "redis-server", "--port", self._port, "--bind", "127.0.0.1", "--save", ""
        self.enter_context(running(*command, cwd=folder, stdout=subprocess.DEVNULL))
        wait_until(lambda: is_listening(self._port))
