from typing import Any

from django.core.management.base import CommandParser

from clinic.exports.files import FORMATS
from clinic.management.base import HomegaitCommand
from clinic.management.studies import study_named
from clinic.services import snapshots


class Command(HomegaitCommand):
    help = "Lock a study's exports as a snapshot, and print each zip's SHA-256."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY", help="the name in study.toml")
        parser.add_argument("name", metavar="NAME", help="the snapshot's, which is never reused")
        parser.add_argument("--format", choices=FORMATS, nargs="+", help="by default, all")
        parser.add_argument(
            "--pseudonymous",
            action="store_true",
            help="replace codes, and shift each person's dates",
        )
        parser.add_argument(
            "--even-if-behind", action="store_true", help="even if results are out of date"
        )

    def handle(self, *args: Any, study: str, name: str, **options: Any) -> None:
        locked = snapshots.lock(
            study_named(study),
            name.strip(),
            None,
            formats=options["format"] or FORMATS,
            pseudonymous=options["pseudonymous"],
            even_if_behind=options["even_if_behind"],
        )
        self.stdout.write(f"{locked} is locked. Download it from the Exports page or the API.")
        for file in locked.files.all():
            self.stdout.write(f"{file.checksum}  {file.format}")
