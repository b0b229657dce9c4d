"""The file store as a bucket, for workers that share no disk with the site."""

from functools import cached_property
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from storages.backends.s3 import S3Storage

_PART_BYTES = 32 * 2**20  # S3 takes 10,000 parts, and a smaller file is sent straight from disk


class BucketStorage(S3Storage):
    max_memory_size = 2**20  # by default a file that is opened is held in memory, however large
    transfer_config = TransferConfig(
        _PART_BYTES, multipart_chunksize=_PART_BYTES, use_threads=False
    )
    client_config = Config(
        connect_timeout=10,
        retries={"mode": "standard"},
        # Not every compatible server knows Amazon's newer checksums.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )

    @cached_property
    def connection(self) -> Any:
        """One for each thread would take 15 MB each. Its client is safe to share."""
        return super().connection
