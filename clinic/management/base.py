"""What homegait's commands share. It imports no model, as some of them need no database."""

from collections.abc import Mapping
from typing import Any

from django.core.management.base import BaseCommand, CommandError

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


def whole_number(text: str) -> int:
    """An argument's type, for a seed or a count."""
    if not 0 <= (number := int(text)) < 2**32:
        raise ValueError(text)
    return number


def counted(counts: Mapping[str, int]) -> str:
    """Return "1 day, 3 doses", leaving out what there is none of."""
    return ", ".join(f"{n} {noun}{'s' * (n > 1)}" for noun, n in counts.items() if n)
