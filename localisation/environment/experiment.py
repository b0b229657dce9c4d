"""The paper's experiment on any readings, and an answer for the series that have no label.

The paper holds out 30% of the samples. This holds out 30% of the series, because the tags of one
series are heard in one place, and would give each other away.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
lazy from scipy.stats import binomtest

from localisation.environment import classifiers, quadruplets
from localisation.environment.quadruplets import SELECTIONS, VOTERS
from localisation.environment.samples import CORRIDOR, ENVIRONMENTS, HALL, Samples
from localisation.errors import InputError

SINGLE_TAG = "single tag"
TESTED_SHARE = 0.3
MIN_SERIES = 3  # of each environment


def run(samples: Samples, seed: int = 0) -> dict[str, pd.DataFrame]:
    """Return the tables accuracy, confusion, quadruplets and predictions."""
    about, rng = samples.about, np.random.default_rng(seed)
    labelled, tested = about.environment != "", about.series.isin(_held_out(about, rng))
    by_tag = _asked(samples.where(labelled & ~tested), samples.where(tested), seed)
    single = by_tag.assign(selection=SINGLE_TAG, predicted=_named(by_tag.probability > 0.5))
    calls = pd.concat([single, _voted(by_tag, rng)], ignore_index=True)
    unknown = _asked(samples.where(labelled), samples.where(~labelled), seed)
    keys = ["classifier", "selection", "environment", "predicted"]
    return {
        "accuracy": pd.DataFrame(_accuracies(calls)),
        "confusion": calls.groupby(keys, sort=False).size().reset_index(name="count"),
        "quadruplets": pd.concat(_ranked(by_tag), ignore_index=True),
        "predictions": _voted(unknown, rng).drop(columns="environment"),
    }


def _held_out(about: pd.DataFrame, rng: np.random.Generator) -> Iterator[str]:
    for name in ENVIRONMENTS:
        series = about.series[about.environment == name].unique()
        if len(series) < MIN_SERIES:
            raise InputError(
                f"learning takes {MIN_SERIES} complete series of each environment, "
                f"and the {name} has {len(series)}"
            )
        yield from rng.permutation(series)[: round(TESTED_SHARE * len(series))]


def _asked(taught: Samples, asked: Samples, seed: int) -> pd.DataFrame:
    """Return each classifier's probability of a hall, for each sample."""
    about = asked.about.assign(mean_dbm=asked.dbm.mean(axis=(1, 2)))
    if about.empty:
        return about.assign(classifier="", probability=0.0)
    return pd.concat(
        about.assign(classifier=name, probability=classifiers.hall_probability(model, asked))
        for name, model in classifiers.train(taught, seed).items()
    )


def _voted(by_tag: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """A series with fewer than four tags has no vote."""
    rows = []
    for (series, environment), heard in by_tag.groupby(["series", "environment"]):
        answers = dict(list(heard.groupby("classifier", sort=False)))
        mean_dbm = next(iter(answers.values())).mean_dbm.to_numpy()
        for selection in SELECTIONS if len(mean_dbm) >= VOTERS else ():
            voters = quadruplets.choose(mean_dbm, selection, rng)
            for name, tags in answers.items():
                hall = quadruplets.says_hall(tags.probability.to_numpy()[voters])
                rows.append((series, environment, name, selection, HALL if hall else CORRIDOR))
    columns = ["series", "environment", "classifier", "selection", "predicted"]
    return pd.DataFrame(rows, columns=columns, dtype=str)


def _named(is_hall: pd.Series) -> np.ndarray:
    return np.where(is_hall, HALL, CORRIDOR)


def _accuracies(calls: pd.DataFrame) -> Iterator[dict[str, object]]:
    """The tags of one series are not independent, so only votes get a (Wilson) 95% interval."""
    for (selection, name), made in calls.groupby(["selection", "classifier"], sort=False):
        right = int((made.predicted == made.environment).sum())
        low, high = binomtest(right, len(made)).proportion_ci(method="wilson")
        row = {"selection": selection, "classifier": name, "n": len(made)}
        interval = {"low": low, "high": high} if selection != SINGLE_TAG else {}
        yield row | {"accuracy": right / len(made), "low": np.nan, "high": np.nan} | interval


def _ranked(by_tag: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for (environment, name), heard in by_tag.groupby(["environment", "classifier"], sort=False):
        table = heard.pivot(index="tag", columns="series", values="probability")
        best = quadruplets.rank(table, environment == HALL)
        yield pd.DataFrame({"environment": environment, "classifier": name}, best.index).join(best)
