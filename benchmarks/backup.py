"""Times `backup` and `restore`, and watches their memory as the database grows.

    python benchmarks/backup.py [POSTGRESQL_URL]

The rows are made up. It restores into SQLite, and into two new databases on a server if given one.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psycopg

HOMEGAIT = Path(sys.executable).with_name("homegait")
FILL = """
import shutil, sys
from benchmarks.export import FOLDER, connection, make_study, migrate
migrate()
make_study(int(sys.argv[1]), 100)
connection.close()
shutil.copytree(FOLDER.name, sys.argv[2])
"""


def measure(*arguments: object, data: Path, url: str = "") -> str:
    env = os.environ | {"HOMEGAIT_DATA": str(data), "DATABASE_URL": url, "HOMEGAIT_S3_BUCKET": ""}
    began = time.perf_counter()
    process = subprocess.Popen([HOMEGAIT, *map(str, arguments)], env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert not status
    return f"{time.perf_counter() - began:.0f} s, {usage.ru_maxrss / 1000:.0f} MB"


def main(folder: Path, server: str = "") -> None:
    print("| transitions | backup | restore into SQLite | into PostgreSQL |")
    print("| --- | --- | --- | --- |")
    for people in (10, 100):
        old, new, backup = (folder / f"{name}{people}" for name in ("old", "new", "backup"))
        subprocess.run([sys.executable, "-c", FILL, str(people), old], check=True)
        cells = [measure("backup", backup, data=old), measure("restore", backup, data=new)]
        if server:
            with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {backup.name}")
                cells.append(measure("restore", backup, data=new, url=f"{server}/{backup.name}"))
                connection.execute(f"DROP DATABASE {backup.name}")
        print(f"| {people * 10_000:,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:2])
