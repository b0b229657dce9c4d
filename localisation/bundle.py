"""Arrays and a JSON description as one file. Opening one never runs code, as a pickle can."""

import json
from collections.abc import Mapping
from compression import zstd
from typing import Any

import numpy as np
import pyarrow as pa
import safetensors.numpy

_DESCRIPTION = "description"


def pack(description: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    """Return a safetensors file in a Zstandard frame. The same input gives the same bytes."""
    text = np.frombuffer(json.dumps(description, sort_keys=True).encode(), dtype=np.uint8)
    tensors = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return pa.compress(safetensors.numpy.save(tensors | {_DESCRIPTION: text}), "zstd", asbytes=True)


def unpack(data: bytes) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    arrays = safetensors.numpy.load(zstd.decompress(data))
    return json.loads(arrays.pop(_DESCRIPTION).tobytes()), arrays
