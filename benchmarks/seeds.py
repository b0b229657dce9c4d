"""Runs a report on several seeds, and prints each figure's mean and range."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import pandas as pd

Figures = dict[str, float]
Rows = Iterator[tuple[str, Figures]]


def print_over_seeds(
    report: Callable[[int], Rows], seeds: Iterable[int], decimals: int = 2
) -> None:
    rows = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        for one_seed in pool.map(partial(_listed, report), seeds):
            for name, row in one_seed:
                rows[name].append(row)
    for name, figures in rows.items():
        print(name)
        for figure, values in pd.DataFrame(figures).items():
            mean, low, high = (f"{one:.{decimals}f}" for one in values.agg(["mean", "min", "max"]))
            print(f"  {figure}: {mean} ({low} to {high})")


def _listed(report: Callable[[int], Rows], seed: int) -> list[tuple[str, Figures]]:
    return list(report(seed))
