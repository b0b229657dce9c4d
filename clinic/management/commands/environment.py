from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from clinic.management.base import HomegaitCommand, whole_number
from localisation.errors import naming
from localisation.tidy import write_tables
lazy from localisation.environment import experiment, simulation
lazy from localisation.environment.quadruplets import VOTERS
lazy from localisation.environment.samples import Samples, read_readings


class Command(HomegaitCommand):
    help = "Tell a hall from a corridor by short series of signal strength (Dufau et al. 2021)."

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument(
            "file",
            metavar="FILE",
            type=Path,
            nargs="?",
            help="CSV with series, tag, position, antenna, dbm or rssi, and environment",
        )
        source.add_argument(
            "--simulate", action="store_true", help="use simulated readings, and write them too"
        )
        parser.add_argument("--out", metavar="DIR", type=Path, required=True, help="where to write")
        parser.add_argument("--seed", type=whole_number, default=0)

    def handle(self, *args: Any, file: Path | None, out: Path, seed: int, **options: Any) -> None:
        readings = read_readings(file) if file else simulation.simulate(seed=seed)
        with naming(file):
            samples = Samples.of(readings)
            tables = experiment.run(samples, seed)
        if not file:
            tables["simulated-readings"] = readings
        simulated = bool(readings.simulated.any())
        write_tables({name: t.assign(simulated=simulated) for name, t in tables.items()}, out)

        percent = tables["accuracy"].pivot_table("accuracy", "selection", "classifier", sort=False)
        self.stdout.write(f"Accuracy on held-out {'simulated ' * simulated}series, %")
        self.stdout.write((100 * percent).round(1).rename_axis(None).to_string())
        tags = samples.about.series.value_counts().reindex(readings.series.unique(), fill_value=0)
        if few := (tags < VOTERS).sum():
            self.note(f"{few} of {len(tags)} series have under four complete tags, and get no vote")
        self.stdout.write(f"Wrote {', '.join(f'{name}.csv' for name in tables)} to {out}.")
