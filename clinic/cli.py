"""The `homegait` command: Django's, with a database that looks after itself."""

import atexit
import gc
import os
import sys
from importlib.metadata import version

lazy import django
lazy from botocore.exceptions import BotoCoreError, ClientError
lazy from django.conf import settings
lazy from django.core.exceptions import ImproperlyConfigured
lazy from django.core.management import execute_from_command_line, get_commands, load_command_class
lazy from django.db import OperationalError

lazy from clinic.allocator import keep_freed_memory
lazy from clinic.database import migrate

USAGE = """\
usage: homegait COMMAND [options]

  demo             simulate a small study, analyse it, and serve it
  import_study     import a study folder
  nightly          do all the work that is out of date
  export           write a study's results as files, with a manifest
  snapshot         lock a study's exports, so that they never change
  retrain          learn a home again from its present labels
  serve            serve the site on this machine
  createsuperuser  make an account that can sign in
  backup           copy the database and its files to a new folder
  restore          restore a backup into an empty database
  verify           check the stored files against their checksums

These two need no database, and store nothing but what they write to --out:

  evaluate         compare the papers' methods on a study folder
  environment      tell a hall from a corridor by signal strength

`homegait COMMAND --help` explains one, and `homegait help` lists Django's other commands.
Everything is stored in the folder HOMEGAIT_DATA, or else in your user data folder."""

_STANDALONE = {"evaluate", "environment"}
_READ_RECORDINGS = {"import_study", "nightly"}
_NEED_NO_TABLES = {"check", "makemigrations", "migrate", "restore", "showmigrations", "sqlmigrate"}


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"]):
        print(USAGE)
    elif arguments == ["--version"]:
        print(version("homegait"))
    else:
        try:
            _run(arguments)
        except KeyboardInterrupt:
            sys.exit("Interrupted. Nothing is lost; run the command again to finish.")


def _run(arguments: list[str]) -> None:
    # Searching the libraries' objects for garbage, as they load and at exit, takes a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    if arguments[0] in _READ_RECORDINGS:
        keep_freed_memory()
    if arguments[0] in _STANDALONE:
        settings.configure()  # ours would make the data folder
        load_command_class("clinic", arguments[0]).run_from_argv(["homegait", *arguments])
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "clinic.settings")
    try:
        django.setup()
        asks_for_help = {"-h", "--help"} & set(arguments)
        if arguments[0] in get_commands().keys() - _NEED_NO_TABLES and not asks_for_help:
            migrate()
        execute_from_command_line(["homegait", *arguments])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"The database cannot be used: {error}")
    except (BotoCoreError, ClientError) as error:
        sys.exit(f"The file store cannot be used: {error}")
