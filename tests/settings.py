"""The real settings, in a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["HOMEGAIT_DATA"] = tempfile.mkdtemp(prefix="homegait-tests-")
os.environ.pop("DATABASE_URL", None)
atexit.register(shutil.rmtree, os.environ["HOMEGAIT_DATA"], ignore_errors=True)

from clinic.settings import *  # noqa: E402, F403
from clinic.settings import DATA, DATABASES  # noqa: E402

# A file, not memory, so that the threads of a night share it.
DATABASES["default"]["TEST"] = {"NAME": str(DATA / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # or each new client would list every static file
