"""The compose file's services without Docker: its own commands, variables and health checks.

Only addresses and paths are changed. Each service has a data folder of its own.
"""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from celery import Celery

from tests.system.conftest import BIN, Installation
from tests.system.servers import free_port, running, wait_until

DOCKER = Path(__file__).parents[2] / "docker"
SECRETS = ("HOMEGAIT_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD")
_POSTGRES = map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin")))
_PATH = os.pathsep.join([str(BIN), *_POSTGRES, os.environ["PATH"]])
_PROGRAMS = ("caddy", "initdb", "redis-server", "wget")


def settings_for(url):
    return {"HOMEGAIT_URL": url} | {name: secrets.token_hex(32) for name in SECRETS}


def compose_config(variables, *extras):
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not installed")
    files = [f"--file={DOCKER / name}" for name in ("compose.yaml", *extras)]
    command = ["docker-compose", f"--env-file={os.devnull}", *files, "config", "--format=json"]
    return subprocess.run(command, env={"PATH": _PATH, **variables}, capture_output=True, text=True)


class Stack(ExitStack):
    def __init__(self, folder, **variables):
        super().__init__()
        if missing := [one for one in _PROGRAMS if not shutil.which(one, path=_PATH)]:
            pytest.skip(f"{missing[0]} is not installed")
        self.folder, self.url, self.processes = folder, f"https://localhost:{free_port()}", {}
        self.ports = {usual: free_port() for usual in (80, 2020, 5432, 6379, 8000)}
        config = compose_config(settings_for(self.url) | variables).stdout.replace("$$", "$")
        self.services = json.loads(self._local(config))["services"]
        self.certificate = folder / "proxy/caddy/pki/authorities/local/root.crt"

    def _local(self, text):
        address = r"(?:postgres|redis|web|0\.0\.0\.0|127\.0\.0\.1):(2020|5432|6379|8000)\b"
        text = re.sub(address, lambda found: f"127.0.0.1:{self.ports[int(found[1])]}", text)
        text = text.replace("-p 6379", f"-p {self.ports[6379]}")
        return text.replace("/etc/caddy", str(self.folder))

    def installation(self, name):
        given = self.services[name]["environment"].items()
        folder = self.folder / name
        return Installation(
            folder,
            **{variable: value for variable, value in given if value is not None},
            **dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(folder)),
            PATH=_PATH,
            PGPORT=str(self.ports[5432]),
        )

    def start(self, name, *more, **options):
        site, command = self.installation(name), [*self.services[name]["command"], *more]
        log = self.enter_context((self.folder / f"{name}.log").open("a"))
        options = {"cwd": site.folder, "env": site.env, "stdout": log, "stderr": log} | options
        self.processes[name] = self.enter_context(running(*command, **options))
        return self.processes[name]

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def send_task(self, name, *arguments):
        broker = self.services["quick"]["environment"]["REDIS_URL"]
        with Celery(broker=broker, set_as_current=False) as celery:
            celery.send_task(f"clinic.tasks.{name}", arguments, queue="quick")

    def is_healthy(self, name):
        kind, *test = self.services[name]["healthcheck"]["test"]
        command = ["sh", "-c", *test] if kind == "CMD-SHELL" else test
        site = self.installation(name)
        return not subprocess.run(command, env=site.env, capture_output=True).returncode

    def wait_for(self, name):
        def is_up():
            assert self.processes[name].poll() is None, self.log(name)
            return self.is_healthy(name)

        wait_until(is_up)

    def start_servers(self):
        """Do for PostgreSQL what its image does on first use."""
        folder = self.enter_context(tempfile.TemporaryDirectory())
        env = self.installation("postgres").env
        user, password = env["POSTGRES_USER"], env["POSTGRES_PASSWORD"]
        Path(folder, "password").write_text(password)
        options = {"cwd": folder, "env": env | {"PGPASSWORD": password}}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(folder, "nobody")
            options["user"] = "nobody"
        initdb = ["initdb", "-Ddb", f"-U{user}", "-Ascram-sha-256", "--pwfile=password", "-EUTF8"]
        subprocess.run([*initdb, "-N"], check=True, capture_output=True, **options)
        postgres = self.start("postgres", "-Ddb", "-h127.0.0.1", "-k", "", "-F", **options)
        self.callback(postgres.wait)
        self.callback(postgres.send_signal, signal.SIGQUIT)  # its children have groups of their own
        self.start("redis", "--bind", "127.0.0.1", "--port", self.ports[6379])
        self.wait_for("postgres")
        self.wait_for("redis")
        subprocess.run(["createdb", "-h127.0.0.1", f"-U{user}", user], check=True, **options)

    def start_site(self):
        assert self.start("prepare").wait() == 0, self.log("prepare")
        here = f"{{\ndefault_bind 127.0.0.1\nhttp_port {self.ports[80]}\n"
        caddyfile = self._local((DOCKER / "Caddyfile").read_text()).replace("{\n", here, 1)
        (self.folder / "Caddyfile").write_text(caddyfile)
        for name in ("web", "quick", "slow", "beat", "proxy"):
            self.start(name)
        self.wait_for("proxy")
        self.wait_for("web")
        wait_until(lambda: "certificate obtained" in self.log("proxy"))
