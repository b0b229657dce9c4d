"""Prints the figures of docs/evidence.md. `spliced` needs HOMEGAIT_DATASETS."""

import argparse

from benchmarks.seeds import print_over_seeds
from benchmarks.states import alerts, faults, paper, spliced

REPORTS = {
    "spliced": spliced.report,
    "paper": paper.report,
    "short": paper.short_report,
    "alerts": alerts.report,
    "shuffled": alerts.shuffled_report,
    "faults": faults.report,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", choices=REPORTS)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(4))
    given = parser.parse_args()
    print_over_seeds(REPORTS[given.report], given.seeds, decimals=3)
