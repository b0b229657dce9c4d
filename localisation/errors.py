"""The error that a user can put right."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Input that cannot be used. The message says why, and is shown without a traceback."""


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of the file, or other source, in front of any error in reading it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    except OSError as error:
        raise InputError(f"{source}: could not be read ({error.strerror or error})") from error
