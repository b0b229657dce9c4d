"""Checks what a nurse is told of a walk against what then happens to other people.

    HOMEGAIT_DATASETS=... python -m benchmarks.teaching sphere

Each teacher's recording gets an acceptance report. Its localiser is then scored on the others.
"""

import argparse
import time

from benchmarks.localiser import measures
from benchmarks.localiser.reports import DATA
from benchmarks.localiser.trials import Trial
from localisation.acceptance import hold_out
from localisation.compact import CompactMethod
from localisation.verdict import Verdict
from localisation.walk import clock_offset_s


def main(data: str, clocks_only: bool) -> None:
    for number, fold in enumerate(DATA[data]()):
        teacher = fold.teacher
        print(f"Teacher {number}: clock offset {clock_offset_s(teacher.grid, teacher.labels)} s")
        if clocks_only:
            continue
        began = time.perf_counter()
        verdict = Verdict(fold.home, hold_out(CompactMethod, fold.home, [teacher], cap_s=60))
        took_s, held = time.perf_counter() - began, verdict.figures
        print(
            f"  {verdict.grade.words}, in {took_s:.0f} s: rooms {verdict.right_share:.1%}, "
            f"found {len(held.errors_s)} of {held.crossings}, error {verdict.error_s or 0:.1f} s"
        )
        print(*(f"    {one.finding}" for one in verdict.concerns), sep="\n")
        later = measures.accuracy(Trial.train(CompactMethod, [fold], seed=0).outcomes())
        print("  On the others:", ", ".join(f"{k} {value:.1f}" for k, value in later.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=DATA)
    parser.add_argument("--clocks-only", action="store_true")
    main(**vars(parser.parse_args()))
