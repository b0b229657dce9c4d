"""Has the allocators keep freed memory, for commands that make many large, short-lived arrays.

Otherwise each block of a recording is handed back to the kernel, and faulted in again by the next.
"""

import ctypes
import os
import platform

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3  # of mallopt(3)


def keep_freed_memory() -> None:
    """Call it before pyarrow is imported, whose allocator reads its settings then."""
    os.environ.setdefault("MIMALLOC_PURGE_DELAY", "10000")  # ms
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 256 * 2**20)
        mallopt(_M_TOP_PAD, 64 * 2**20)
