"""The folder that holds everything, and the secret key in it."""

import os
import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_dir


def data_folder() -> Path:
    folder = Path(os.environ.get("HOMEGAIT_DATA") or user_data_dir("homegait", appauthor=False))
    folder = folder.expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "locks").mkdir(exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {folder} cannot be used ({error.strerror}). Set HOMEGAIT_DATA."
        ) from error
    return folder


def database_file(folder: Path) -> Path:
    """Return SQLite's file, made so that only its owner can read it, and so its journal too."""
    file = folder / "homegait.sqlite3"
    if not file.exists():
        file.touch(mode=0o600)
    return file


def secret_key(folder: Path) -> str:
    """Return this installation's key, making it on first use."""
    file = folder / "secret_key"
    with FileLock(folder / "locks" / "secret_key"):
        if not file.exists() or not file.read_text():
            file.touch(mode=0o600)
            file.write_text(secrets.token_urlsafe(48))
        return file.read_text()
