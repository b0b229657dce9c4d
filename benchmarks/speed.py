"""Times raw files to stored windows, against the least that the published pipeline could take.

    python benchmarks/speed.py

The data is simulated: 16 hours a day, two wrists, ten gateways at 5 Hz and acceleration at 30 Hz,
as long CSV files. It needs about 15 GB in the temporary folder, and an otherwise idle machine.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from medstate.simulation import Cohort, Person, bungalow, write_study

NETWORK_FLOP = 5.7e12  # the published network at width 256, over a 16-hour day
COHORT = Cohort(
    "paper",
    (Person("PD1", bungalow(gateways=10)),),
    days=11,  # the first teaches the home
    wrists=("left", "right"),
    acceleration_rate_hz=30,
    file_format="csv",
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mb: float


def homegait(data: Path, *arguments: object) -> Cost:
    command = [Path(sys.executable).with_name("homegait"), *map(str, arguments)]
    began = time.perf_counter()
    env = os.environ | {"HOMEGAIT_DATA": str(data)}
    _, status, usage = os.wait4(
        subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL).pid, 0
    )
    if status:
        sys.exit(f"homegait {arguments[0]} failed")
    return Cost(time.perf_counter() - began, usage.ru_maxrss / 1024)


def pandas_seconds(files: list[Path]) -> float:
    began = time.perf_counter()
    for file in files:
        rows = pd.read_csv(file)
        step = pd.to_datetime(rows.timestamp, format="ISO8601").dt.floor("200ms")
        if "rssi" in rows:
            rows.pivot_table("rssi", step, "gateway")
        else:
            rows.groupby(step)[["x", "y", "z"]].mean()
    return time.perf_counter() - began


def best_flop_per_s() -> float:
    """The fastest single-precision matrix product of NumPy or torch, on all cores."""
    import torch

    best = 0.0
    for size in (1024, 2048, 4096):
        for matrix in (square := torch.randn(size, size), square.numpy()):
            for _ in range(5):
                began = time.perf_counter()
                matrix @ matrix
                best = max(best, 2 * size**3 / (time.perf_counter() - began))
    return best


def as_one_file_of_each_kind(study: Path, listing: pd.DataFrame) -> pd.DataFrame:
    for kind in ("rssi", "acceleration"):
        with (study / f"{kind}.csv").open("wb") as joined:
            for number, name in enumerate(listing.file[listing.file.str.contains(kind)]):
                with (study / name).open("rb") as part:
                    header = part.readline()
                    joined.write(b"" if number else header)
                    shutil.copyfileobj(part, joined)
    return pd.DataFrame({"participant": "PD1", "file": ["rssi.csv", "acceleration.csv"]})


def check_windows(data: Path, days: int) -> None:
    """A night that could not learn the home would be quick too."""
    homegait(data, "export", COHORT.name, "--out", data / "export")
    timed = pd.read_csv(data / "export/windows.csv").walks.notna().sum()
    if timed < 0.9 * 4 * (days + 1):
        sys.exit(f"only {timed} windows are usable")


def main(scratch: Path) -> None:
    for limit in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        if limit in os.environ:
            sys.exit(f"Unset {limit}: the baseline must have all cores.")
    study, taught = scratch / "study", scratch / "taught"
    # In other processes, because a child's peak memory starts from its parent's.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as apart:
        apart.submit(write_study, study, COHORT).result()
        os.sync()
        listing = pd.read_csv(study / "recordings.csv")
        day = listing.file.str.extract(r"(\d{4}-\d\d-\d\d)")[0].factorize()[0]
        files = [study / name for name in listing.file[day == 1]]
        reading_s = min(apart.submit(pandas_seconds, files).result() for _ in range(3))
        rate = apart.submit(best_flop_per_s).result()
    baseline_s = reading_s + NETWORK_FLOP / rate
    print(
        f"Baseline: {baseline_s:.1f} s a day, from {reading_s:.1f} s of pandas "
        f"and the network at {rate / 1e9:.0f} GFLOP/s."
    )

    listing[day == 0].to_csv(study / "recordings.csv", index=False)
    homegait(taught, "import_study", study)
    homegait(taught, "nightly")
    training = homegait(taught, "retrain", COHORT.name, COHORT.plans[0].name)
    print(f"Training the home, once, as a whole command: {training.seconds:.1f} s.\n")

    print("| input | import_study, s | nightly, s | times the baseline's speed | peak memory, MB |")
    print("| --- | --- | --- | --- | --- |")
    for days, joined in ((1, False), (7, False), (7, True), (10, False)):
        chosen = listing[(day >= 1) & (day <= days)]
        chosen = as_one_file_of_each_kind(study, chosen) if joined else chosen
        chosen.to_csv(study / "recordings.csv", index=False)
        data = shutil.copytree(taught, scratch / "data")
        os.sync()
        costs = [homegait(data, "import_study", study), homegait(data, "nightly")]
        check_windows(data, days)
        shutil.rmtree(data)
        print(
            f"| {days} day{'s' * (days > 1)}{', one file of each kind' * joined} "
            f"| {costs[0].seconds:.1f} | {costs[1].seconds:.1f} "
            f"| {days * baseline_s / sum(cost.seconds for cost in costs):.1f} "
            f"| {costs[0].peak_mb:.0f}, {costs[1].peak_mb:.0f} |"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
