from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from clinic.exports.files import FORMATS
from clinic.exports.folder import export_study
from clinic.management.base import HomegaitCommand, counted
from clinic.management.studies import study_named
from clinic.services.exports import note_export


class Command(HomegaitCommand):
    help = "Write a study's results as tables, with manifest.json."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY", help="the name in study.toml")
        parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="where to write")
        parser.add_argument("--format", choices=FORMATS, default="csv")
        parser.add_argument(
            "--pseudonymous",
            action="store_true",
            help="replace codes, and shift each person's dates",
        )

    def handle(self, *args: Any, study: str, out: Path, **options: Any) -> None:
        found = study_named(study)
        manifest = export_study(found, out, options["format"], pseudonymous=options["pseudonymous"])
        what = "pseudonymous " * options["pseudonymous"] + f"{options['format']} in {out}"
        note_export(None, found, found.participants.all(), what)
        if behind := counted({"job": len(manifest["out_of_date"])}):
            self.note(f"results are missing or old for {behind}; run `homegait nightly` first")
        rows = {Path(name).stem: file.get("rows", 0) for name, file in manifest["outputs"].items()}
        counts = counted(
            {noun: rows.get(f"{noun}s", 0) for noun in ("visit", "transition", "window")}
        )
        self.stdout.write(f"Wrote {counts or counted({'file': len(rows) + 1})} to {out}.")
