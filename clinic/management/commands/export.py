from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from clinic.exports.folder import export_study
from clinic.management.base import HomegaitCommand, counted
from clinic.management.studies import study_named


class Command(HomegaitCommand):
    help = "Write a study's results as tables, with manifest.json."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("study", metavar="STUDY", help="the name in study.toml")
        parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="where to write")
        parser.add_argument("--format", choices=["csv"], default="csv")

    def handle(self, *args: Any, study: str, out: Path, **options: Any) -> None:
        manifest = export_study(study_named(study), out)
        if behind := counted({"job": len(manifest["out_of_date"])}):
            self.note(f"results are missing or old for {behind}; run `homegait nightly` first")
        rows = {name: table["rows"] for name, table in manifest["outputs"].items()}
        counts = counted({noun: rows[f"{noun}s.csv"] for noun in ("visit", "transition", "window")})
        self.stdout.write(f"Wrote {counts or 'empty tables'} to {out}.")
