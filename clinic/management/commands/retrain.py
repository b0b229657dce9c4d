from typing import Any

from django.core.management.base import CommandError, CommandParser

from clinic.management.base import HomegaitCommand
from clinic.management.studies import study_named
from clinic.services.localisers import retrain
from localisation.home import find_name
from localisation.localiser import CannotLearn


class Command(HomegaitCommand):
    help = "Learn a home again from its present labels. The next night recomputes all its days."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY")
        parser.add_argument("home", metavar="HOME")

    def handle(self, *args: Any, study: str, home: str, **options: Any) -> None:
        homes = {one.name: one for one in study_named(study).homes.all()}
        if not (name := find_name(home, homes)):
            raise CommandError(f"There is no home {home!r}. Homes: {', '.join(sorted(homes))}.")
        learnt = 0
        for setup in homes[name].setups.all():
            try:
                retrain(setup)
            except CannotLearn as reason:
                self.note(f"home {setup}: skipped, because {reason}")
            else:
                learnt += 1
                self.stdout.write(f"Learnt {setup} again. Next: `homegait nightly`.")
        if not learnt:
            raise CommandError("Nothing was learnt.")
