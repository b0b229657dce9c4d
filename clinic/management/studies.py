"""Finding the study that a command names."""

from django.core.management.base import CommandError

from clinic.models import Study


def study_named(name: str) -> Study:
    if study := Study.named(name):
        return study
    names = ", ".join(sorted(Study.objects.values_list("name", flat=True))) or "none yet"
    raise CommandError(f"There is no study {name!r}. Studies here: {names}.")
