"""The few loops that NumPy cannot express, compiled by Numba."""

from collections.abc import Callable
from functools import cache, wraps

lazy import numba


def compiled[**P, T](loop: Callable[P, T]) -> Callable[P, T]:
    """Load Numba at the first call, as it is slow to load and most commands never need it."""
    machine_code = cache(lambda: numba.njit(cache=True, nogil=True)(loop))

    @wraps(loop)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        return machine_code()(*args, **kwargs)

    return call
