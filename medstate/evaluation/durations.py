"""How long crossings took: Tables 3 and 4 of Jovan et al. 2023."""

from dataclasses import fields

import pandas as pd

from medstate import wilcoxon
from medstate.evaluation.progress import ENTRANT
from medstate.wilcoxon import ALL_PAIRS, SignedRank

LABELS = "labels"
_TEST = [field.name for field in fields(SignedRank)]
_EFFECT = ["effect", "effect_low", "effect_high", "effect_unit"]
_WILCOXON = ["pair", "mean_off_s", "mean_on_s", *_TEST, "p_holm", *_EFFECT, "note"]


def duration_table(crossings: pd.DataFrame) -> pd.DataFrame:
    """Pool the folds. The paper compares means, in which errors cancel; this adds the errors."""
    crossings = crossings.astype(dict.fromkeys(["true_s", "claimed_s", "error_s"], float))
    both = pd.concat([crossings, crossings.assign(pair=ALL_PAIRS)], ignore_index=True)
    groups = both.assign(size_s=both.error_s.abs()).groupby(
        ["protocol", *ENTRANT, "pair"], sort=False
    )
    return groups.agg(
        labelled=("true_s", "count"),
        true_mean_s=("true_s", "mean"),
        true_sd_s=("true_s", "std"),
        claimed=("claimed_s", "count"),
        claimed_mean_s=("claimed_s", "mean"),
        claimed_sd_s=("claimed_s", "std"),
        found=("error_s", "count"),
        mean_absolute_error_s=("size_s", "mean"),
        bias_s=("error_s", "mean"),
    ).reset_index()


def wilcoxon_table(labelled: pd.DataFrame, walks: pd.DataFrame) -> pd.DataFrame:
    """Test OFF against ON from the labels, as the paper does, and from each localiser.

    Each fold has a localiser of its own, so states are compared within it, and a person's means
    are then averaged over the folds.
    """
    keys = ["protocol", *ENTRANT]
    sources = [(("", LABELS, ""), labelled), *walks.groupby(keys, sort=False)]
    tests = [
        wilcoxon.compare_states(means).assign(**dict(zip(keys, source, strict=True)))
        for source, rows in sources
        if len(rows) and len(means := wilcoxon.state_means(rows.assign(spell=rows.fold)))
    ]
    return pd.concat(tests or [pd.DataFrame()], ignore_index=True).reindex(columns=keys + _WILCOXON)
