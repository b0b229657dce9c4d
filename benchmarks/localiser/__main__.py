"""Prints the figures of docs/localiser.md, as their mean and range over seeds.

HOMEGAIT_DATASETS=... python -m benchmarks.localiser figures sphere
"""

import argparse
from functools import partial

from benchmarks.localiser.reports import DATA, REPORTS
from benchmarks.seeds import print_over_seeds
from localisation import catalogue


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", choices=REPORTS)
    parser.add_argument("data", choices=DATA)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(4))
    parser.add_argument("--method", choices=catalogue.METHODS, default="default")
    given = parser.parse_args()
    print_over_seeds(partial(REPORTS[given.report], given.data, given.method), given.seeds)


if __name__ == "__main__":
    main()
