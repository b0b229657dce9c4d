"""Measures and ON/OFF estimates, from made-up durations."""

from dataclasses import replace
from datetime import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.states.durations import ZONE, Walker
from benchmarks.states.scoring import Scored
from medstate.classifier import TOO_FEW_STATES
from medstate.doses import since_last_dose
from medstate.findings import NOT_SCORED
from medstate.history import History
from medstate.measures import NO_WALKS
from medstate.patterns import SINCE_DOSE, TIME_OF_DAY

FLUCTUATING = Walker(off_share=0.25, off_slowdown=0.4, day_spread=0.03)
USUAL_DOSES = [time(hour) for hour in (6, 10, 14, 18)]


def person(code="P", walker=FLUCTUATING, seed=9, diary=True):
    return walker.history(code, np.random.default_rng(seed), diary=diary)


def changed(history, windows=lambda same: same, crossings=lambda same: same, **more):
    (spell,) = history.spells
    spell = replace(spell, windows=windows(spell.windows), crossings=crossings(spell.crossings))
    return replace(history, spells=[replace(spell, **more)])


def found(history, others=()):
    return Scored([*others, history]).findings.people[history.participant]


@pytest.fixture(scope="module")
def teachers():
    return [person(f"T{n}", seed=n) for n in range(3)]


def test_off_windows_score_higher_with_no_diary_and_only_one_pair(teachers):
    walker = replace(FLUCTUATING, crossings=45)
    scored = Scored([*teachers, changed(person(walker=walker), pairs=["dining-kitchen"])], ["P"])
    theirs = scored.windows[scored.windows.participant == "P"].groupby("true_state")
    assert theirs.off_probability.min()["OFF"] > theirs.off_probability.max()["ON"]
    assert theirs.pace_log_odds.median()["OFF"] > 0 > theirs.pace_log_odds.median()["ON"]
    checked = scored.findings.validation
    assert (checked.people, checked.on_windows, checked.off_windows) == (3, 54, 18)
    assert min(checked.auroc, checked.sensitivity, checked.specificity) > 0.8
    assert checked.positive_predictive_value > 0.8


def test_estimates_are_calibrated_when_off_is_rare_and_walks_are_few():
    walker = Walker(days=14, crossings=6, off_share=0.1)
    windows = Scored([person(f"P{n}", walker, n) for n in range(24)]).windows
    windows = windows.assign(off=windows.true_state == "OFF")
    bins = windows.groupby(pd.cut(windows.off_probability, [0, 0.05, 0.2, 1]))
    assert bins.off.mean().to_numpy() == pytest.approx(bins.off_probability.mean(), abs=0.05)


def test_own_recorded_states_do_not_change_own_estimates(teachers):
    first, *others = teachers
    flipped = replace(first, states=first.states.replace({"ON": "OFF", "OFF": "ON"}))
    before, after = (Scored([one, *others]).findings.people for one in (first, flipped))
    assert before["T0"].windows.off_probability.equals(after["T0"].windows.off_probability)
    assert not before["T1"].windows.off_probability.equals(after["T1"].windows.off_probability)


def test_too_few_recorded_states_give_a_reason_and_still_a_slowdown(teachers):
    findings = Scored(teachers[:2]).findings
    windows = findings.people["T0"].windows
    assert windows.off_probability.isna().all()
    assert windows.slowdown.notna().all()
    assert set(windows.no_probability_reason) == {TOO_FEW_STATES}
    assert findings.validation is None


@pytest.mark.parametrize(
    ("history", "reason"),
    [
        (person(walker=Walker(days=2)), "needs 3 usable days"),
        (changed(person(), crossings=lambda walks: walks[:0]), "too few walks"),
        (changed(person(), untimed="No hall"), "No hall"),
        (replace(person(), has_parkinsons=False), NOT_SCORED),
    ],
)
def test_window_with_no_estimate_says_why(teachers, history, reason):
    windows = found(history, teachers).windows
    assert windows.off_probability.isna().all()
    assert windows.no_probability_reason.str.contains(reason).all()


def test_a_quiet_window_is_not_taken_for_off(teachers):
    history = person(walker=Walker())
    third = history.spells[0].windows.start.iloc[2]
    quiet = changed(history, crossings=lambda walks: walks[(walks.start < third).sum() - 1 :])
    none, one = found(quiet, teachers).windows[:2].itertuples()
    assert (none.no_probability_reason, none.walks) == (NO_WALKS, 0)
    assert one.walks == 1
    assert one.off_probability < 0.8


def test_unusable_windows_enter_nothing(teachers):
    def spoilt(one):
        fault = one.states.state.replace("ON", "").to_numpy()
        return changed(one, lambda windows: windows.assign(fault=fault, unusable_reason=fault))

    findings = Scored([spoilt(one) for one in teachers]).findings
    unusable = findings.people["T0"].windows.query("fault != ''")
    assert len(unusable) == 6
    assert unusable[["walks", "slowdown", "off_probability"]].isna().all(axis=None)
    assert findings.wilcoxon.empty
    assert findings.people["T0"].rank_sum is None


def test_baseline_freezes_so_that_decline_does_not_become_normal():
    walker = Walker(days=60, changes_on_day=14, lasting_slowdown=0.4, day_spread=0)
    late = found(person(walker=walker)).windows.slowdown[-80:]
    assert np.expm1(late.mean()) == pytest.approx(0.4, abs=0.05)


@pytest.mark.parametrize(("crossings", "spread"), [(15, 0.25), (3, 0.25), (5, 0.58)])
def test_intervals_cover_the_truth_and_widen_with_fewer_walks(crossings, spread):
    walker = Walker(days=30, crossings=crossings, spread=spread, day_spread=0)
    windows = Scored([person(f"P{n}", walker, n) for n in range(6)]).windows.dropna(subset="low")
    assert 0.93 < ((windows.low < 0) & (windows.high > 0)).mean() < 0.995
    assert (windows.high - windows.low).corr(windows.walks, "spearman") < -0.7


@settings(max_examples=8, deadline=None)
@given(st.floats(0.3, 2))
def test_a_localiser_that_scales_all_durations_changes_nothing(factor):
    history = person()
    scaled = changed(history, crossings=lambda w: w.assign(duration_s=w.duration_s * factor))
    assert found(scaled).windows.slowdown.to_numpy() == pytest.approx(
        found(history).windows.slowdown.to_numpy(), abs=1e-6
    )


def test_crossings_over_the_cap_are_counted_and_make_the_window_slow():
    history = person(walker=Walker(days=15))
    last = history.spells[0].windows.start.iloc[-1]

    def frozen(walks):
        return walks.assign(duration_s=walks.duration_s.mask(walks.start >= last, 61))

    window = found(changed(history, crossings=frozen)).windows.iloc[-1]
    assert window.over_cap == window.walks > 5
    assert window.low > np.log(2)


def test_short_wearing_off_shows_by_time_since_dose_and_not_in_the_control():
    def wearing_off(walks):
        late = walks.start.dt.tz_convert(ZONE).dt.hour % 4 == 1
        return walks.assign(duration_s=walks.duration_s * np.where(late, 1.3, 1))

    walker = Walker(days=20, day_spread=0.03)
    history = changed(person(walker=walker), crossings=wearing_off)
    control = replace(person("C", walker, 1), has_parkinsons=False)
    patterns = found(replace(history, usual_doses=USUAL_DOSES, control="C"), [control]).patterns
    by_dose = patterns[patterns.by == SINCE_DOSE]
    assert by_dose.from_h.tolist() == [0, 1, 2, 3]
    assert (by_dose.slowdown_low_percent > 10).tolist() == [False, False, False, True]
    assert by_dose.control_slowdown_percent.abs().max() < 6
    assert by_dose.assumed_walks.equals(by_dose.walks)
    assert patterns[patterns.by == TIME_OF_DAY].from_h.tolist() == list(range(6, 22, 2))


def test_recorded_levodopa_replaces_the_usual_schedule_on_its_own_day():
    def times(*texts):
        return pd.Series(pd.to_datetime([f"2026-01-{text}Z" for text in texts]))

    doses = pd.DataFrame(
        {
            "time": times("05 09:00", "05 10:00", "06 10:30"),
            "drug": ["Sinemet", "ropinirole", "aspirin"],
        }
    )
    history = History("P", True, ZONE, [], doses=doses, usual_doses=USUAL_DOSES)
    asked = times("05 11:00", "06 11:00", "06 05:00")
    since = since_last_dose(asked, history)
    assert since.hours.tolist() == pytest.approx([2, 1, np.nan], nan_ok=True)
    assert since.assumed[:2].tolist() == [False, True]


def test_one_person_is_tested_on_episodes_and_not_on_walks():
    test = found(person()).rank_sum
    assert test.off_episodes <= 6 < test.on_episodes <= 18
    assert test.p < 0.01
    assert test.slowdown_low_percent < 40 < test.slowdown_high_percent
    lone = found(person(walker=replace(FLUCTUATING, off_share=0.04))).rank_sum
    assert (lone.off_episodes, lone.slowdown_low_percent) == (1, None)
    assert lone.note == "Too few to reach significance"
