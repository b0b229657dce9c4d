"""Endpoints and their reliability, from made-up durations."""

import json
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import f_oneway

from benchmarks.states.durations import FIRST_DAY, Walker
from medstate import endpoints as e
from medstate import reliability as r
from medstate.course import Course
from medstate.measures import measure
from medstate.rules import Rules

PERIODS = [e.Period("first", 0, 4, 4, 8), e.Period("second", 5, 9, 4, 8)]


def day(number):
    return FIRST_DAY + timedelta(number)


@pytest.fixture(scope="module")
def course():
    walker = Walker(10, day_spread=0.02, changes_on_day=5, lasting_slowdown=0.3)
    return Course.of(list(measure(walker.history("P", np.random.default_rng(0)), Rules())))


def found(course, **dates):
    """Return the first duration and rate, and then the second."""
    return e.endpoints_of(e.Subject(course, **{"enrolled": FIRST_DAY} | dates), PERIODS)


def spoiled(course, numbers, fault):
    lost = [day(n) for n in numbers]
    windows = course.windows.assign(fault=np.where(course.windows.date.isin(lost), fault, ""))
    return replace(course, windows=windows, days=course.days.drop(lost))


def relocalised(course, number):
    return replace(
        course, windows=course.windows.assign(spell=1 * (course.windows.date >= day(number)))
    )


def test_a_slowdown_is_found_and_the_number_of_walks_is_not_called_changed(course):
    first, rate, later, later_rate = found(course)
    assert 20 < later.effect.low < 30 < later.effect.high < 45
    assert later.change == pytest.approx(first.value * later.effect.percent / 100)
    assert rate.value == pytest.approx((course.walks.date < day(5)).sum() / 5 / 16)
    assert not later_rate.effect.is_clear
    assert (first.change, first.no_change_reason) == (None, e.IS_REFERENCE)


def test_taking_longer_ways_is_not_slowing(course):
    walks = course.walks.assign(duration_s=np.where(course.walks.origin == "kitchen", 20.0, 5.0))
    walks = walks[(walks.date < day(5)) | (walks.origin == "kitchen")]
    assert found(replace(course, walks=walks))[2].change == pytest.approx(0, abs=1e-9)


def test_two_localisers_are_neither_compared_nor_mixed(course):
    for one in found(relocalised(course, 5))[2:]:
        assert (one.value > 0, one.change, one.no_change_reason) == (True, None, e.OTHER_LOCALISER)
    assert found(relocalised(course, 7))[2].missing_reason == e.SPLIT
    mostly_old = found(relocalised(course, 9))[2]
    assert (max(mostly_old.daily), bool(mostly_old.effect)) == (day(8), True)


def test_each_missing_value_has_its_reason(course):
    short = course.days.assign(observed_s=7.9 * 3600)
    for why, changed, dates in [
        (e.NOT_ENROLLED, course, {"enrolled": None}),
        (e.WITHDREW, course, {"withdrawn": day(8)}),
        (e.LEFT, course, {"ended": day(7)}),
        (e.NOT_RECORDED, None, {}),
        (e.NOT_RECORDED, course.between(day(0), day(4)), {}),
        (e.UNTIMED, replace(course, days=course.days.assign(walks=np.nan)), {}),
        (e.TOO_FEW_DAYS, replace(course, days=short), {}),
        (f"{e.TOO_FEW_DAYS}; commonest cause: excluded", spoiled(course, (6, 7), "excluded"), {}),
        (f"{e.TOO_FEW_DAYS}; commonest cause: no data", course.between(day(0), day(6)), {}),
        (e.TOO_FEW_WALKS, replace(course, walks=course.walks[course.walks.date < day(7)]), {}),
    ]:
        one = found(changed, **dates)[2]
        assert (one.missing_reason, one.value, one.change) == (why, None, None)
    assert [one.interim for one in found(course.between(day(0), day(8)))[1:3]] == [False, True]
    assert max(found(course, withdrawn=day(9))[2].daily) == day(8)
    assert found(spoiled(course, (0, 1), "not worn"))[2].no_change_reason == e.NO_REFERENCE


def test_no_walks_is_a_rate_of_zero_but_no_duration_or_percentage(course):
    days = course.days.assign(walks=course.days.walks * (course.days.index < day(5)))
    *_, duration, rate = found(
        replace(course, days=days, walks=course.walks[course.walks.date < day(5)])
    )
    assert (duration.value, rate.value, rate.effect, rate.no_change_reason) == (
        None,
        0,
        None,
        e.ZERO,
    )


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.sets(st.integers(0, 9), max_size=4), st.integers(0, 10))
def test_there_is_always_a_value_or_a_reason_and_lost_days_never_enter(course, lost, changes_on):
    for one in found(relocalised(spoiled(course, lost, "excluded"), changes_on)):
        assert e.Endpoint.from_json(json.loads(json.dumps(one.to_json()))) == one
        assert (one.value is None) == bool(one.missing_reason)
        assert (one.effect is None) == bool(one.no_change_reason)
        assert not {day(n) for n in lost} & set(one.daily)
        assert len({date >= day(changes_on) for date in one.daily}) <= 1


def test_the_icc_follows_from_the_analysis_of_variance():
    people = np.random.default_rng(0).normal(np.arange(6)[:, None], 2, (6, 4))
    f = f_oneway(*people).statistic
    assert r.intraclass_correlation(people)[0] == pytest.approx((f - 1) / (f + 3))
    assert [r.days_needed(icc) for icc in (-0.1, 0.2, 0.5, 0.8, 0.99)] == [None, 16, 4, 1, 1]


def test_the_iccs_interval_holds_the_truth_with_unequal_days():
    rng = np.random.default_rng(1)
    studies = ([rng.normal(rng.normal(), 1, n) for n in rng.integers(2, 8, 12)] for _ in range(400))
    _, low, high = np.array([r.intraclass_correlation(one) for one in studies]).T
    assert 0.92 < np.mean((low < 0.5) & (high > 0.5)) < 0.98


def test_unlike_homes_raise_the_icc_but_not_the_detectable_change():
    def of(people):
        daily = ({day(n): value for n, value in enumerate(one)} for one in people)
        return r.reliability_of([e.Endpoint(PERIODS[0], e.DURATION, one) for one in daily])

    days = np.random.default_rng(2).lognormal(2, 0.1, (20, 5))
    alike, unlike = of(days), of(days * np.linspace(1, 3, 20)[:, None])
    assert alike.icc_high < 0.5 < unlike.icc_low
    assert (alike.days_needed_at_most, unlike.days_needed) == (None, 1)
    assert unlike.detectable_change_percent == pytest.approx(alike.detectable_change_percent)
    assert unlike.detectable_change_percent == pytest.approx(196 * 0.1 * (2 / 4) ** 0.5, rel=0.2)
    assert of(days[:4]) == r.Reliability(4, 20, note=r.TOO_FEW_PEOPLE)
    assert of(np.ones((5, 3))).note == r.NO_VARIATION
