"""What homegait's own commands share."""

from collections.abc import Mapping
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from clinic.models import Study
from localisation.errors import InputError


class HomegaitCommand(BaseCommand):
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color"),
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except (InputError, OSError) as error:
            raise CommandError(error) from error

    def note(self, text: str) -> None:
        self.stdout.write(self.style.WARNING(f"Note: {text}"))


def study_named(name: str) -> Study:
    if study := Study.named(name):
        return study
    names = ", ".join(sorted(Study.objects.values_list("name", flat=True))) or "none yet"
    raise CommandError(f"There is no study {name!r}. Studies here: {names}.")


def counted(counts: Mapping[str, int]) -> str:
    """Return "1 day, 3 doses", leaving out what there is none of."""
    return ", ".join(f"{n} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)
