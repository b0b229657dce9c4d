from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from benchmarks.states import alerts as benchmark
from benchmarks.states.durations import FIRST_DAY, ZONE, Walker
from benchmarks.states.scoring import Scored
from medstate import usability
from medstate.alerts import episodes as kinds
from medstate.alerts.thresholds import Thresholds
from medstate.findings import analyse_study
from medstate.history import History
from medstate.rules import Rules, on_the_hour

SLOWER = Walker(days=40, changes_on_day=20, lasting_slowdown=0.4, day_spread=0.05)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def day(number):
    return FIRST_DAY + timedelta(number)


def episodes(history, *others, **thresholds):
    findings = analyse_study([history, *others], Rules(), Thresholds(**thresholds))
    return findings.people[history.participant].episodes


def with_windows(history, days, **values):
    (spell,) = history.spells
    windows = spell.windows.copy()
    struck = windows.date.isin(map(day, days))
    for name, value in values.items():
        windows[name] = [
            value if hit else old for hit, old in zip(struck, windows[name], strict=True)
        ]
    return replace(history, spells=[replace(spell, windows=windows)])


@pytest.mark.parametrize("walker", benchmark.CONDITIONS.values())
def test_stable_people_get_under_one_false_alert_in_90_days(walker, rng):
    found = benchmark.episodes_of(replace(walker, days=104), rng, people=30)
    assert sum(map(len, found)) <= 30


def test_a_lasting_slowdown_of_30_percent_is_mostly_caught_in_five_days(rng):
    walker = Walker(days=19, changes_on_day=14, lasting_slowdown=0.3)
    assert benchmark.caught(walker, kinds.SLOWDOWN, rng, 40)["caught within 5 days, %"] >= 90


def test_an_episode_is_one_alert_with_its_evidence_and_thresholds_can_be_set(rng):
    history = SLOWER.history("P", rng)
    (one,) = episodes(history)
    assert (one.kind, one.severity, one.last) == (kinds.SLOWDOWN, "high", day(39))
    assert day(22) <= one.raised <= day(24)
    assert "On 5 days from 9 Feb 2026 to 13 Feb 2026" in one.evidence
    assert "95% interval +" in one.evidence
    assert episodes(history, slowdown_percent=70, severe_slowdown_percent=90) == []


def test_two_very_bad_days_raise_nothing(rng):
    walker = replace(SLOWER, days=22, lasting_slowdown=1.5, lasting_activity=0.2, activity_spread=0)
    assert benchmark.episodes_of(walker, rng, people=3) == [[]] * 3


def test_off_like_windows_and_a_fall_in_activity_raise_their_own_alerts(rng):
    steady = replace(SLOWER, lasting_slowdown=0)
    ((less,),) = benchmark.episodes_of(replace(steady, lasting_activity=0.5), rng, people=1)
    assert less.kind == kinds.LESS_ACTIVE
    (off,) = benchmark.episodes_of(replace(steady, off_share=0.35, off_slowdown=0.5), rng, people=1)
    assert [one.kind for one in off].count(kinds.OFF_LIKE) == 1


@pytest.mark.parametrize(("theirs", "severity"), [(0.4, "low"), (0, "high")])
def test_a_change_that_the_control_shares_points_to_the_home(rng, theirs, severity):
    control = replace(SLOWER, lasting_slowdown=theirs).history("C", rng)
    control = replace(control, has_parkinsons=False)
    (one,) = episodes(replace(SLOWER.history("P", rng), control="C"), control)
    assert "For C, in the same home" in one.evidence
    assert (one.severity, "may come from the home" in one.evidence) == (severity, bool(theirs))
    assert episodes(control) == []


def test_a_new_localiser_starts_a_new_baseline_and_raises_nothing(rng):
    history = SLOWER.history("P", rng)
    (spell,) = history.spells
    spells = [replace(spell, windows=part) for part in (spell.windows[:80], spell.windows[80:])]
    assert episodes(replace(history, spells=spells)) == []


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (usability.GATEWAY, kinds.GATEWAY_FAULT),
        (usability.NOT_WORN, kinds.NOT_WORN),
        (usability.DRIFT, kinds.DRIFT),
        (usability.NO_LOCALISER, kinds.UNUSABLE),
        (usability.EXCLUDED, None),
    ],
)
def test_slow_days_with_a_fault_raise_only_its_technical_alert(rng, fault, kind):
    history = with_windows(
        SLOWER.history("P", rng), range(20, 40), fault=fault, unusable_reason="Why"
    )
    found = [(one.kind, one.first, one.last, "Why" in one.evidence) for one in episodes(history)]
    assert found == [(kind, day(20), day(39), True)] * bool(kind)


def test_small_drift_from_the_baseline_days_is_a_fault_and_not_a_slowdown(rng):
    history = with_windows(SLOWER.history("P", rng), range(20), gateways={"g": {"shift_db": -3}})
    history = with_windows(history, range(20, 40), gateways={"g": {"shift_db": 2}})
    (one,) = episodes(history)
    assert one.kind == kinds.DRIFT
    assert "Gateway g read 5 dB stronger than on the baseline days" in one.evidence
    assert "new labelled walk" in one.evidence


def test_drift_early_in_the_baseline_does_not_become_the_standard(rng):
    history = with_windows(
        Walker(days=16).history("P", rng), range(4), gateways={"g": {"shift_db": 0}}
    )
    (one,) = episodes(with_windows(history, range(4, 16), gateways={"g": {"shift_db": -7}}))
    assert (one.kind, one.first, one.last) == (kinds.DRIFT, day(4), day(15))


def test_losing_the_daytime_does_not_make_slow_quiet_evenings_a_change(rng):
    history = Walker(days=30, day_spread=0.03, activity_spread=0).history("P", rng)
    (spell,) = history.spells
    walks, windows = spell.crossings, spell.windows
    evening = walks.start.dt.hour >= 18
    walks = walks.assign(duration_s=walks.duration_s * (1 + 0.5 * evening))[
        ~evening | (walks.index % 3 == 0)
    ]
    lost = (windows.date >= day(20)) & (windows.start.dt.hour < 18)
    windows = windows.assign(fault=np.where(lost, usability.NOT_WORN, ""))
    found = episodes(replace(history, spells=[replace(spell, windows=windows, crossings=walks)]))
    assert [one.kind for one in found] == [kinds.NOT_WORN]


def test_missing_days_raise_an_alert_unless_they_are_excluded(rng):
    history = with_windows(Walker(days=12).history("P", rng), [2, 5, 6, 7], fault=usability.NO_DATA)
    history = replace(history, expected=(day(0), day(13)))
    found = [(one.kind, one.first, one.raised, one.last) for one in episodes(history)]
    assert found == [("no_data", day(5), day(6), day(7)), ("no_data", day(12), day(13), None)]
    holiday = on_the_hour(day(5), 9, ZONE), on_the_hour(day(7), 12, ZONE), "Holiday"
    assert [one.first for one in episodes(replace(history, excluded=[holiday]))] == [day(12)]
    (never,) = episodes(History("P", True, ZONE, [], expected=(day(0), day(9))))
    assert (never.severity, "since 5 Jan 2026" in never.evidence) == ("high", True)


def test_shuffled_states_show_nothing():
    ((_, figures),) = benchmark.shuffled_report(0, studies=6)
    assert figures["AUROC"] == pytest.approx(0.5, abs=0.08)
    assert figures["one person's rank-sum test rejects, %"] < 12


def test_a_study_with_nobody_in_it_has_no_findings():
    findings = Scored([]).findings
    assert (findings.people, findings.validation, findings.wilcoxon.empty) == ({}, None, True)
