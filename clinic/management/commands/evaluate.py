from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from clinic.management.base import HomegaitCommand, whole_number
from localisation.home import find_name
from medstate.evaluation import entrants
from medstate.evaluation.bench import evaluate, homes_of
from medstate.evaluation.protocols import PROTOCOLS
from medstate.evaluation.ranking import label
from medstate.study_folder import read_study_folder


class Command(HomegaitCommand):
    help = "Compare methods on a study folder. Run again, it does only what is not done yet."

    def add_arguments(self, parser: CommandParser) -> None:
        several: dict[str, Any] = {"nargs": "+", "action": "extend"}
        add = parser.add_argument
        add("folder", metavar="DIR", type=Path, help="a study folder")
        add("--protocol", choices=PROTOCOLS, type=str.lower, required=True, **several)
        add(
            "--method",
            required=True,
            help="default, rf, tener, dtml, alt-dtml, mdcsa, a fusion such as ga-lda, "
            f"all those of a paper ({' or '.join(entrants.GROUPS)}), or your own FILE.py",
            **several,
        )
        add("--out", metavar="DIR", type=Path, required=True, help="where to write")
        add("--gateways", metavar="NAME", help="keep only these, or the best N", **several)
        add("--no-acceleration", action="store_true", help="use signal strength alone")
        add("--ablate", metavar="METHOD", help="add the paper's ablations of these", **several)
        add("--each-gateway", action="store_true", help="also try each gateway alone")
        add("--published", action="store_true", help="the paper's sizes and search, which is slow")
        add("--seed", type=whole_number, default=0)
        add("--jobs", type=whole_number, default=0, help="processes; by default, one for each core")

    def handle(self, *args: Any, folder: Path, out: Path, **options: Any) -> None:
        study = read_study_folder(folder)
        homes = homes_of(study)
        given = {
            "gateways": _gateways(options["gateways"] or [], entrants.gateways_of(homes)),
            "acceleration": not options["no_acceleration"],
            "published": options["published"],
        }
        whole, ablated = (
            [replace(one, **given) for one in entrants.named(options[name] or [])]
            for name in ("method", "ablate")
        )
        tried = whole + [x for one in ablated for x in (one, *entrants.ablations(one, homes))]
        if options["each_gateway"]:
            tried += [x for one in whole for x in entrants.each_gateway(one, homes)]
        results = evaluate(
            study, options["protocol"], tried, out, seed=options["seed"], jobs=options["jobs"]
        )

        rooms = results.tables["rooms"]
        f1 = rooms.assign(method=label(rooms)).pivot_table("f1", "method", "protocol", sort=False)
        self.stdout.write(f"Mean room F1{', on simulated data' * study.description.simulated}")
        self.stdout.write(f1.rename_axis(index=None, columns=None).round(3).to_string(na_rep=""))
        for note in results.notes:
            self.note(note)
        if results.resumed:
            self.note(f"an earlier run had done {results.resumed} of the trials")
        self.stdout.write(f"Wrote report.html and {len(results.tables)} tables to {out}.")


def _gateways(typed: list[str], known: list[str]) -> tuple[str, ...] | int:
    """A gateway's own name wins over a list with commas, and over a number."""
    names = [x for one in typed for x in ([one] if find_name(one, known) else one.split(","))]
    if len(names) == 1 and names[0].isdecimal() and not find_name(names[0], known):
        return int(names[0])
    return tuple(find_name(name, known) or name for name in names)
