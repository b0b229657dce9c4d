from typing import Any

from django.core.management.base import CommandError

from clinic.backups.inventory import verify
from clinic.management.base import HomegaitCommand, counted


class Command(HomegaitCommand):
    help = "Read every stored file, and name those that are missing or differ from their checksums."

    def handle(self, *args: Any, **options: Any) -> None:
        count, faults = verify()
        files = counted({"file": count})
        if faults:
            raise CommandError("\n  ".join([f"Of {files}, these are not intact:", *faults]))
        self.stdout.write(f"Checked {files}. All is intact." if count else "No files are stored.")
