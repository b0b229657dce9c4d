"""A file that hands on what is written to it, so that a writer can feed a stream."""

import io
from collections.abc import Buffer


class Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self._waiting = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Buffer) -> int:
        self._waiting.extend(view := memoryview(data))
        return view.nbytes

    def drain(self) -> bytes:
        return self._waiting.take_bytes()
