from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from clinic.backups.writing import back_up
from clinic.management.base import HomegaitCommand, counted


class Command(HomegaitCommand):
    help = "Copy the database and its files to a new folder. The site can go on running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path, help="which must not exist yet")
        parser.add_argument(
            "--even-if-damaged", action="store_true", help="leave out missing and damaged files"
        )

    def handle(self, *args: Any, folder: Path, even_if_damaged: bool, **options: Any) -> None:
        contents, left_out = back_up(folder, even_if_damaged=even_if_damaged)
        for fault in left_out:
            self.note(fault)
        files = counted({"file": contents.files}) or "no files"
        self.stdout.write(f"{folder} holds the database at {contents.made_at}, and {files}.")
