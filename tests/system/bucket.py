"""A throwaway S3-compatible server, SeaweedFS, which talks to nothing but this machine."""

import json
import secrets
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import boto3
import pytest

from tests.system.servers import free_port, is_listening, running, wait_until

_PARTS = ("master", "volume", "filer", "s3")


@contextmanager
def bucket_server(folder):
    """Yield the variables that name its bucket."""
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS is not installed")
    ports = {f"{part}.{kind}": free_port() for part in _PARTS for kind in ("port", "port.grpc")}
    keys = {"accessKey": "homegait", "secretKey": secrets.token_hex()}
    user = {"name": "homegait", "credentials": [keys], "actions": ["Admin"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    command = [
        *("weed", "server", "-dir=.", "-ip=127.0.0.1", "-master.telemetry=false"),
        *("-master.peers=none", "-s3", "-s3.config=users.json", "-s3.port.iceberg=0"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    variables = {
        "HOMEGAIT_S3_BUCKET": "homegait",
        "HOMEGAIT_S3_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "HOMEGAIT_S3_ACCESS_KEY": keys["accessKey"],
        "HOMEGAIT_S3_SECRET_KEY": keys["secretKey"],
    }
    try:
        with running(*command, cwd=folder, stderr=subprocess.DEVNULL):
            wait_until(lambda: is_listening(ports["s3.port"]))
            bucket_of(variables).create()
            yield variables
    finally:
        for port in ports.values():
            for left in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                left.unlink()


def bucket_of(variables):
    return boto3.resource(
        "s3",
        region_name="us-east-1",
        endpoint_url=variables["HOMEGAIT_S3_URL"],
        aws_access_key_id=variables["HOMEGAIT_S3_ACCESS_KEY"],
        aws_secret_access_key=variables["HOMEGAIT_S3_SECRET_KEY"],
    ).Bucket(variables["HOMEGAIT_S3_BUCKET"])
