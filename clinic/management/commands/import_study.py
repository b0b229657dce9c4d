from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from clinic.management.base import HomegaitCommand, counted
from clinic.models import User
from clinic.services.importing import import_study


class Command(HomegaitCommand):
    help = "Import a study folder. Run again, it adds what is new and changes nothing else."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path, help="the folder with study.toml")
        parser.add_argument("--owner", metavar="USERNAME", help="gets every role in the study")

    def handle(self, *args: Any, folder: Path, owner: str | None, **options: Any) -> None:
        user = User.objects.filter(username=owner).first()
        if owner is not None and not user:
            raise CommandError(f"There is no user {owner!r}; `homegait createsuperuser` makes one.")
        outcome = import_study(folder, user)
        for note in outcome.notes:
            self.note(note)
        if added := counted(outcome.added):
            if not outcome.study.members.exists():
                self.note("the study has no members; to see it on the site, run this with --owner")
            self.stdout.write(f"Added to {outcome.study}: {added}. Next: `homegait nightly`.")
        else:
            self.stdout.write(f"Nothing in the folder is new to {outcome.study}.")
