"""What the pages say of one person, and of groups, from made-up durations."""

from dataclasses import replace
from datetime import date, time, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.states.durations import FIRST_DAY, ZONE, Walker
from benchmarks.states.scoring import Scored
from medstate.before_after import BeforeAfter, CannotCompare
from medstate.comparison import compare, usual_range
from medstate.course import Course
from medstate.doses import assumed_doses
from medstate.history import Treatment
from medstate.measures import measure
from medstate.overview import Glance, Overview
from medstate.rules import Rules
from medstate.sentences import NOTABLE, QUIET, UNKNOWN, headline, three_sentences
from medstate.summary import Summary
from medstate.trend import trend

USUAL_DOSES = [time(hour) for hour in (6, 10, 14, 18)]


def day(number):
    return FIRST_DAY + timedelta(number)


def person(slower=lambda days, hours: 1, *, days=28, seed=0, code="P", **fields):
    """Multiply each duration by `slower`, given the walk's day and its hour."""
    history = Walker(days=days, day_spread=0.05).history(code, np.random.default_rng(seed))
    (spell,) = history.spells
    since = spell.crossings.start - pd.Timestamp(FIRST_DAY, tz=ZONE)
    factor = slower(since.dt.days, since.dt.seconds / 3600)
    crossings = spell.crossings.assign(duration_s=spell.crossings.duration_s * factor)
    return replace(history, spells=[replace(spell, crossings=crossings)], **fields)


def course_of(history):
    return Course.of(list(measure(history, Rules())))


def said(history, housemate=None, last=27):
    beside = housemate and course_of(housemate)
    summary = Summary.of(course_of(history), beside, history, day(0), day(last))
    return headline(summary)[0], " ".join(three_sentences(summary, "HC1", 1, 1)), summary


def declining(days, hours):
    return 1 + 0.3 * (days >= 14)


def wearing_off(days, hours):
    return 1 + 0.3 * ((hours - 6) % 4 >= 3)


def test_a_stable_person_is_said_to_show_no_clear_change_or_pattern():
    verdict, text, _ = said(person(usual_doses=USUAL_DOSES))
    assert verdict == QUIET
    assert "no clear change from the baseline; no daily pattern stands out" in text


def test_a_decline_is_named_with_its_interval_and_doubted_if_the_control_shares_it():
    verdict, text, summary = said(person(declining), person(seed=1))
    assert verdict == NOTABLE
    assert summary.change.pace.low < 30 < summary.change.pace.high
    assert summary.change.pace.interval in text
    assert "HC1" not in text
    assert "HC1 changed too" in said(person(declining), person(declining, seed=1))[1]


def test_wearing_off_is_named_unless_the_control_shares_it():
    history = person(wearing_off, usual_doses=USUAL_DOSES)
    verdict, text, summary = said(history)
    assert (verdict, summary.wearing_off.effect.percent) == (NOTABLE, pytest.approx(30, abs=5))
    assert "as happens in wearing-off" in text
    assert "assumed from the usual schedule" in text
    assert "wearing-off" not in said(history, person(wearing_off, seed=1))[1]
    assert "dose times assumed" in headline(summary)[1]


def test_wearing_off_stands_after_a_change_of_treatment_until_the_data_rule_it_out():
    def after_change(slower, number):
        return said(person(slower, usual_doses=USUAL_DOSES, changes=[Treatment(day(number))]))

    for number in (25, 27):
        verdict, text, _ = after_change(wearing_off, number)
        assert (verdict, "not yet shown that this has stopped" in text) == (NOTABLE, True)
    verdict, text, _ = after_change(lambda d, hours: wearing_off(d, hours) ** (d < 12), 12)
    assert (verdict, "no daily pattern stands out since treatment" in text) == (QUIET, True)


def test_a_renewal_does_not_hide_the_decline_that_it_makes_normal():
    history = person(declining, days=24, changes=[Treatment(day(13))], renewals=[day(14)])
    verdict, text, _ = said(history)
    assert (verdict, "the new baseline from 19 Jan" in text) == (UNKNOWN, True)
    glance = Glance.of(course_of(history), None, history)
    assert (glance.verdict, "longer after the change" in glance.headline) == (NOTABLE, True)


def test_someone_who_stops_walking_is_said_to():
    history = person()
    (spell,) = history.spells
    early = spell.crossings[spell.crossings.start < pd.Timestamp(day(14), tz=ZONE)]
    history = replace(history, spells=[replace(spell, crossings=early)])
    verdict, text, _ = said(history)
    assert (verdict, "% fewer walks" in text.split(";")[0]) == (NOTABLE, True)
    assert "% fewer walks" in BeforeAfter.of(course_of(history), day(13), history).verdict()


def test_too_few_days_never_read_as_no_change():
    for days in (1, 4, 7):
        verdict, text, _ = said(person(days=days))
        assert (verdict, text.startswith("A change cannot be judged")) == (UNKNOWN, True)
    assert "does not show that all is well" in said(person(days=1), last=-1)[1]


def test_a_renewal_starts_a_baseline_and_keeps_the_days_before():
    kept = person(declining, days=42)
    renewed = replace(kept, renewals=[day(20)])
    before, after = (course_of(one).days for one in (kept, renewed))
    assert after.slowdown[: day(13)].to_numpy() == pytest.approx(
        before.slowdown[: day(13)], abs=0.02
    )
    assert list(after.index[after.in_baseline]) == [*map(day, [*range(14), *range(20, 34)])]
    assert [said(one, last=41)[0] for one in (kept, renewed)] == [NOTABLE, QUIET]
    rows = trend(course_of(renewed), day(-200), day(41))
    assert not ((rows["first"] < day(20)) & (rows["last"] >= day(20))).any()


def test_new_usual_times_apply_from_their_date():
    changes = [Treatment(day(1), [time(7)]), Treatment(day(2))]
    history = person(days=1, usual_doses=[time(9)], changes=changes)
    assert [at.hour for at in assumed_doses({*map(day, range(3))}, history)] == [9, 7, 7]


def test_intervals_and_the_usual_range_hold_about_95_in_100():
    rng, clear, inside = np.random.default_rng(0), [], []
    for _ in range(600):
        days = pd.DataFrame({"pace": rng.normal(0, 0.1, 20), "pace_variance": 0.01})
        clear.append(compare(days[14:], days[:14], "pace").is_clear)
        low, high = usual_range(days.pace[:5].to_numpy())
        inside.append(low < days.pace[5] < high)
    assert np.mean(clear) < 0.06
    assert np.mean(inside) == pytest.approx(0.95, abs=0.025)


def test_a_return_from_a_bad_week_is_told_from_a_lasting_gain():
    def verdict(slower):
        history = person(slower, days=50)
        return BeforeAfter.of(course_of(history), day(35), history).verdict()

    bad_week = verdict(lambda days, _: 1 + 0.3 * days.between(28, 35))
    assert "less time afterwards" in bad_week
    assert "only a return to the usual" in bad_week
    assert "Against the long run, they took" in verdict(lambda days, _: 1 - 0.25 * (days > 35))


def test_before_and_after_ignores_a_renewal_and_needs_days_before():
    kept = person(declining)
    renewed = replace(kept, renewals=[day(14)])
    one, other = (BeforeAfter.of(course_of(h), day(13), h).effects("pace") for h in (kept, renewed))
    assert one == other
    assert one[0].low < 30 < one[0].high
    with pytest.raises(CannotCompare, match="Fewer than 3 days"):
        BeforeAfter.of(course_of(kept), day(2), kept)


@pytest.fixture(scope="module")
def course():
    return Course.from_parquet(*course_of(person(days=20)).to_parquet().values())


@given(first=st.integers(-900, 30), length=st.integers(0, 1000), pair=st.sampled_from(["", "x"]))
def test_a_trend_counts_each_walk_of_its_dates_once(course, first, length, pair):
    pair = pair and "dining-kitchen"
    dates = day(first), day(first + length)
    walks = course.walks[course.walks.date.between(*dates)]
    expected = (walks.pair == pair).sum() if pair else len(walks)
    assert trend(course, *dates, pair).walks.sum() == expected
    assert len(course.between(*dates).walks) == len(walks)


def test_patients_are_tested_only_against_the_control_in_their_home():
    people = [person(lambda *_: 5, days=3, code="alone")]
    for home in range(6):
        people += [
            person(lambda *_: 1.2, days=3, seed=home, code=f"PD{home}", control=f"HC{home}"),
            person(days=3, seed=home, code=f"HC{home}", has_parkinsons=False),
        ]
    overview = Overview.of(Scored(people).findings, people)
    duration = overview.groups.iloc[0]
    assert (duration.pd_people, duration.hc_people, duration.homes) == (7, 6, 6)
    assert (duration.percent, duration.p) == (pytest.approx(20), pytest.approx(2 / 64))
    glance = overview.glances["PD0"]
    assert (glance.last, glance.windows) == (date(2026, 1, 7), {"": 12})
    assert [value is None for value in glance.slowdown_percent] == [True] * 11 + [False] * 3
