"""ON/OFF estimates from made-up walks, in which every fifth window is OFF and 40% slower."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from medstate.classifier import TOO_FEW_STATES
from medstate.findings import NO_WALKS, History, analyse_study
from medstate.rules import Rules


def history(number, days=6, diary=True, slower_after_day=np.inf):
    rng = np.random.default_rng(number)
    index = np.arange(days * 4)
    start = pd.Timestamp("2026-01-05 06:00Z") + pd.to_timedelta(
        index // 4 * 24 + index % 4 * 4, "h"
    )
    off = index % 5 == 2
    windows = pd.DataFrame(
        {"start": start, "end": start + pd.Timedelta("4h"), "date": start.date},
        index + 1000 * number,
    ).assign(observed_s=14_400.0, unusable_reason="")
    pace = (4 + 3 * number) * np.where(off | (index // 4 >= slower_after_day), 1.4, 1)
    walks = pd.DataFrame(
        {
            "start": start.repeat(12) + pd.to_timedelta(np.tile(np.arange(12), len(index)), "min"),
            "origin": np.resize(["bed", "kitchen"], 12 * len(index)),
            "destination": np.resize(["kitchen", "bed"], 12 * len(index)),
            "duration_s": pace.repeat(12) * rng.lognormal(0, 0.2, 12 * len(index)),
        }
    )
    states = windows[["start", "end"]].assign(state=np.where(off, "OFF", "ON"))
    return History(
        f"P{number}", "one", windows, walks, states if diary else states[:0], ["bed-kitchen"]
    )


@pytest.fixture
def teachers():
    return [history(number) for number in (1, 2, 3)]


def estimates(histories, person):
    return analyse_study(histories, Rules()).estimates.loc[person.windows.index]


def test_off_windows_score_higher_whatever_the_pace_and_with_no_diary(teachers):
    person = history(4, diary=False)
    findings = analyse_study([*teachers, person], Rules())
    probability = findings.estimates.off_probability[person.windows.index]
    off = np.arange(len(probability)) % 5 == 2
    assert probability[off].min() > probability[~off].max()
    assert (findings.validation.people, findings.validation.off_windows) == (3, 15)
    assert findings.validation.auroc > 0.95
    assert (findings.wilcoxon["bed-kitchen"].n, findings.wilcoxon["all"].p) == (3, 1 / 8)


def test_own_recorded_states_do_not_change_own_estimates(teachers):
    person, *others = teachers
    flipped = replace(person, states=person.states.replace({"ON": "OFF", "OFF": "ON"}))
    pd.testing.assert_frame_equal(
        estimates([flipped, *others], person), estimates(teachers, person)
    )
    assert not estimates([flipped, *others], others[0]).equals(estimates(teachers, others[0]))


def test_baseline_freezes_so_that_decline_does_not_become_normal(teachers):
    person = history(4, days=60, diary=False, slower_after_day=14)
    assert estimates([*teachers, person], person).off_probability[-40:].median() > 0.5


def test_too_few_recorded_states_give_a_reason_and_no_probability(teachers):
    found = analyse_study(teachers[:2], Rules())
    assert found.estimates.off_probability.isna().all()
    assert set(found.estimates.reason) == {TOO_FEW_STATES}
    assert found.validation is None


def test_too_few_days_or_walks_give_a_reason_and_no_probability(teachers):
    new, still = history(4, days=2), history(5)
    still = replace(still, transitions=still.transitions[:0])
    for person, reason in [(new, "needs 3 usable days"), (still, "too few walks")]:
        found = estimates([*teachers, person], person)
        assert found.off_probability.isna().all()
        assert found.reason.str.contains(reason).all()


def test_a_quiet_window_is_not_taken_for_off(teachers):
    def thinned(one, keep):
        return replace(one, transitions=one.transitions[keep(np.arange(len(one.transitions)))])

    fewer_when_off = [thinned(one, lambda n: (n // 12 % 5 != 2) | (n % 12 < 8)) for one in teachers]
    person = thinned(history(4), lambda n: n >= 23)  # no walk in the first window, and then one
    none, one = estimates([*fewer_when_off, person], person)[:2].itertuples()
    assert (none.reason, np.isnan(none.off_probability)) == (NO_WALKS, True)
    assert one.off_probability < 0.8


def test_unusable_windows_enter_nothing(teachers):
    spoilt = [
        replace(one, windows=one.windows.assign(unusable_reason=one.states.state.replace("ON", "")))
        for one in teachers
    ]
    found = analyse_study(spoilt, Rules())
    assert len(found.estimates) == 3 * 19
    assert found.wilcoxon == {}
