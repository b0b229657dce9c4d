"""Trials run side by side, and each is kept as it ends, so that an interruption loses little."""

import json
import os
import signal
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

import localisation
import medstate
from medstate.evaluation.residents import checksum
from medstate.evaluation.trial import COLUMNS, Trial

ENTRANT = ["method", "ablation"]
KEYS = ["protocol", *ENTRANT, "fold"]


def run_trials(
    trials: Sequence[Trial], kept: Path, jobs: int
) -> tuple[dict[str, pd.DataFrame], int]:
    """Return the trials' tables, joined, and how many were done already. 0 jobs is all cores."""
    kept.mkdir(parents=True, exist_ok=True)
    files = [kept / f"{_fingerprint(trial)}.json" for trial in trials]
    waiting = {file: trial for file, trial in zip(files, trials, strict=True) if not _is_kept(file)}
    done = len(trials) - len(waiting)
    # Ctrl-C is left to this process, which stops the workers: each would print a traceback.
    deaf = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    with parallel_config("loky", inner_max_num_threads=1, **deaf):
        pool = Parallel(jobs or -1, return_as="generator_unordered", batch_size=1)
        ending = pool(delayed(_run)(trial, file) for file, trial in waiting.items())
        for _ in tqdm(ending, "Trials", len(trials), initial=done, leave=False, disable=None):
            pass
    rows: dict[str, list[list[object]]] = {name: [] for name in COLUMNS}
    for trial, file in zip(trials, files, strict=True):
        keys = [trial.fold.protocol, trial.entrant.name, trial.entrant.ablation, trial.fold.name]
        for name, table in json.loads(file.read_text()).items():
            rows[name] += [keys + row for row in table]
    return {name: pd.DataFrame(rows[name], columns=KEYS + COLUMNS[name]) for name in rows}, done


def _is_kept(file: Path) -> bool:
    """A power cut can leave a file empty or cut short."""
    try:
        return bool(json.loads(file.read_bytes()))
    except FileNotFoundError, ValueError:
        return False


def _run(trial: Trial, file: Path) -> None:
    tables = {name: t.to_dict("split", index=False)["data"] for name, t in trial.run().items()}
    unfinished = file.with_suffix(f".{os.getpid()}")
    unfinished.write_text(json.dumps(tables))
    unfinished.replace(file)


def _fingerprint(trial: Trial) -> str:
    """A result is used again only if the data, the settings and the code are all the same."""
    fold, entrant = trial.fold, trial.entrant
    people = [[one.fingerprint for one in role] for role in (fold.teachers, fold.tested)]
    source = entrant.file and entrant.file.read_bytes()
    return checksum(
        repr((fold.protocol, people, entrant, source, trial.rules, trial.seed, _code()))
    )


@cache
def _code() -> str:
    folders = [Path(package.__path__[0]) for package in (localisation, medstate)]
    sources = [file.read_bytes() for folder in folders for file in sorted(folder.rglob("*.py"))]
    return checksum(repr((sources, [*map(version, ("numpy", "scikit-learn", "torch"))])))
