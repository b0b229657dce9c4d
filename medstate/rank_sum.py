"""Whether one person walks more slowly in their OFF episodes: the Wilcoxon rank-sum test."""

from dataclasses import dataclass
from math import comb

import numpy as np
import pandas as pd
lazy from scipy.stats import mannwhitneyu

from medstate.baseline import as_percent, mean_slowdown
from medstate.measures import Z_95
from medstate.recorded_states import OFF, ON
from medstate.wilcoxon import ALPHA, TOO_FEW


@dataclass(frozen=True)
class RankSum:
    on_episodes: int
    off_episodes: int
    u: float  # the pairs of an OFF and an ON episode in which the OFF one is slower
    p: float  # one-sided
    p_two_sided: float
    slowdown_percent: float  # the median over those pairs
    slowdown_low_percent: float | None  # its 95% interval
    slowdown_high_percent: float | None
    note: str


def compare_episodes(walks: pd.DataFrame) -> RankSum | None:
    """Compare episodes, and not walks, because the walks of one episode share its pace.

    `walks` are in order, with a date, recorded_state and slowdown. An episode is a run of them
    with one state on one day.
    """
    walks = walks.dropna(subset="slowdown")
    keys = walks[["date", "recorded_state"]]
    episode = (keys != keys.shift()).any(axis=1).cumsum()
    means = mean_slowdown(walks, episode).slowdown.round(9)
    state = walks.recorded_state.groupby(episode).first()
    on, off = means[state == ON].to_numpy(), means[state == OFF].to_numpy()
    if not len(on) or not len(off):
        return None
    one_sided = mannwhitneyu(off, on, alternative="greater")
    shifts = np.sort(np.subtract.outer(off, on), axis=None)
    deviation = np.sqrt(len(shifts) * (len(on) + len(off) + 1) / 12)
    outside = int(len(shifts) / 2 - Z_95 * deviation)
    ends = shifts[[outside - 1, -outside]] if outside > 0 else shifts[:0]
    effect, *interval = as_percent(pd.Series([np.median(shifts), *ends])).tolist()
    low, high = interval or (None, None)
    return RankSum(
        len(on),
        len(off),
        float(one_sided.statistic),
        float(one_sided.pvalue),
        float(mannwhitneyu(off, on).pvalue),
        effect,
        low,
        high,
        "" if comb(len(on) + len(off), len(on)) > 1 / ALPHA else TOO_FEW,
    )
