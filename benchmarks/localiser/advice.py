"""Whether the gateway advisor's smallest set holds for the default localiser, on other people."""

import time
from collections.abc import Sequence

import numpy as np

from benchmarks.localiser import measures
from benchmarks.localiser.folds import Fold
from benchmarks.seeds import Rows
from localisation.ablation import Ablated
from localisation.advisor import advise
from localisation.compact import CompactMethod
from localisation.localiser import Localiser
from medstate.evaluation.outcome import Outcome


def followed(folds: Sequence[Fold], seed: int) -> Rows:
    began = time.process_time()
    advice = [advise(fold.home, [fold.teacher]) for fold in folds]
    yield "advice", {"s": (time.process_time() - began) / len(folds)}
    choices = {
        "all gateways": [fold.home.gateways for fold in folds],
        "the smallest set": [one.smallest for one in advice],
    }
    for name, kept in choices.items():
        outcomes = []
        for fold, gateways in zip(folds, kept, strict=True):
            method = Ablated(CompactMethod(), gateways)
            locate = Localiser.train("", method, fold.home, [fold.teacher], seed).locate
            outcomes += [Outcome(fold.home, x.labels, locate(x.grid)) for x in fold.scored]
        yield name, {"gateways": np.mean([*map(len, kept)])} | measures.accuracy(outcomes)
