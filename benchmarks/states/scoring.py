"""Findings against the truth, and the plain classifiers that ours is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from benchmarks.seeds import Figures
from medstate import classifier
from medstate.alerts.thresholds import Thresholds
from medstate.evaluation import states
from medstate.findings import Findings, analyse_study
from medstate.history import History
from medstate.recorded_states import OFF, ON, recorded_state
from medstate.rules import Rules


@dataclass(frozen=True)
class Scored:
    """A study whose true states are known. It is not told those of the `undisclosed`."""

    histories: Sequence[History]
    undisclosed: Sequence[str] = ()

    @cached_property
    def findings(self) -> Findings:
        told = [
            replace(one, states=one.states[:0]) if one.participant in self.undisclosed else one
            for one in self.histories
        ]
        return analyse_study(told, Rules(), Thresholds())

    @cached_property
    def windows(self) -> pd.DataFrame:
        """The patients' usable windows, with their `true_state`."""
        windows = self._with_truth("windows", "end")
        return windows[windows.fault == ""]

    @cached_property
    def walks(self) -> pd.DataFrame:
        walks = self._with_truth("walks", "start")
        return walks[~walks.over_cap]

    def ours(self) -> Figures:
        """A window with no estimate counts as a guess at the share of OFF windows."""
        return self.judge(self.windows.off_probability)

    def judge(self, probability: pd.Series) -> Figures:
        state = self.windows.true_state[self.windows.true_state.isin([ON, OFF])]
        off = state == OFF
        probability = probability.reindex(off.index).fillna(off.mean())
        called = probability >= classifier.FLAGGED
        scores = states.scores(off, probability)
        return {
            "AUROC": scores.pop("auroc"),
            **scores,
            "sensitivity": called[off].mean(),
            "PPV": off[called].mean(),
            "mean estimate where called OFF": probability[called].mean(),
            "Brier skill": 1 - ((probability - off) ** 2).mean() / off.var(ddof=0),
        }

    def plain(self, features: pd.DataFrame) -> Figures:
        """Judge a logistic regression on other features of the windows, each person left out."""
        known = self.windows[self.windows.true_state.isin([ON, OFF])]
        off, features = known.true_state == OFF, features.reindex(known.index)
        return self.judge(states.left_out_probability(features, off, known.participant))

    def paper_features(self, *, relative: bool) -> pd.DataFrame:
        return states.gait_features(self.windows, self.walks, relative=relative)

    def off_minus_on_s(self) -> float:
        """Return the mean over people and pairs, each pair weighted by its walks."""
        by_state = self.walks.groupby(["participant", "pair", "true_state"]).duration_s
        means, counts = by_state.mean().unstack(), by_state.size().unstack()
        difference = (means[OFF] - means[ON]).dropna()
        return float(np.average(difference, weights=counts[OFF][difference.index]))

    def _with_truth(self, table: str, end: str) -> pd.DataFrame:
        parts = []
        for one in self.histories:
            for spell in self.findings.people[one.participant].periods * one.has_parkinsons:
                rows = getattr(spell, table)
                truth = recorded_state(rows.start, rows[end] + pd.Timedelta("1ms"), one.states)
                parts.append(rows.assign(participant=one.participant, true_state=truth))
        return pd.concat(parts)
