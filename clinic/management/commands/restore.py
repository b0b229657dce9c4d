from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from clinic.backups.restoring import restore
from clinic.management.base import HomegaitCommand, counted


class Command(HomegaitCommand):
    help = "Restore a backup into an empty database, whether SQLite or PostgreSQL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path, help="made by `homegait backup`")

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        contents = restore(folder)
        files = counted({"file": contents.files}) or "no files"
        self.stdout.write(f"Restored the database as it was at {contents.made_at}, and {files}.")
