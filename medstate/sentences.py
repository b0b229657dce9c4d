"""A summary in plain words. No difference is named unless its interval leaves out zero."""

from medstate.alerts.change import RECENT_DAYS
from medstate.alerts.episodes import dates_text, day_text
from medstate.comparison import MIN_DAYS
from medstate.patterns import EARLY_H, SINCE_DOSE
from medstate.summary import Change, Rhythm, Summary

NOTABLE, QUIET, UNKNOWN = "notable", "quiet", "unknown"
_NOTABLE_PERCENT = 10  # the usual variation between days


def three_sentences(summary: Summary, housemate: str, usable: int, due: int) -> list[str]:
    """Say what changed and what the pattern is, how sure that is, and what it rests on.

    Of the windows that were `due` in the summary's dates, some were `usable`.
    """
    share = f"{usable} of the {due} windows in these dates could be used"
    if not (change := summary.change):
        return [
            "Nothing can be said about walking in these dates, because no window is usable.",
            "That does not show that all is well.",
            f"{share.capitalize()}.",
        ]
    return [
        f"{_what_changed(change)}; {_what_pattern(summary)}.",
        f"{_how_sure(summary, change, housemate)}.",
        f"{_rests_on(summary, change)}; {share}.",
    ]


def headline(summary: Summary) -> tuple[str, str]:
    """Return a verdict, and the reason in a few words, for a list of many people."""
    if not (change := summary.change):
        return UNKNOWN, "No usable data in the latest weeks"
    said, worse = [], [0.0]
    if (pace := change.lately or change.pace) and pace.is_clear:
        said.append(f"walks took {pace.worded('longer', 'less time')} than in the baseline")
        worse.append(pace.percent)
    if change.activity and change.activity.is_clear:
        said.append(f"{change.activity.worded('more', 'fewer')} walks")
        worse.append(-change.activity.percent)
    if rhythm := summary.rhythm:
        when = "late after a dose" if rhythm.by == SINCE_DOSE else _clock(rhythm)
        said.append(f"{rhythm.effect.percent:.0f}% slower {when}")
        worse.append(rhythm.effect.percent)
    if not change.pace:
        said.append(_why_no_change(change))
    verdict = NOTABLE if max(worse) >= _NOTABLE_PERCENT else QUIET if change.pace else UNKNOWN
    return verdict, _upper("; ".join(said) or "no clear change from the baseline")


def _what_changed(change: Change) -> str:
    if not change.pace:
        return f"A change cannot be judged: {_why_no_change(change)}"
    text = f"On {len(change.recent)} days to {day_text(change.recent.index[-1])}, "
    if change.pace.is_clear:
        text += f"walks took {change.pace.worded('longer', 'less time')} than in the baseline"
    else:
        text += "the time that walks took shows no clear change from the baseline"
    if change.lately:
        text += f" (but {change.lately.worded('longer', 'less')} in the last {RECENT_DAYS} days)"
    if change.activity and change.activity.is_clear:
        text += f", and there were {change.activity.worded('more', 'fewer')} walks"
    return text


def _why_no_change(change: Change) -> str:
    if why := change.recent.why_no_baseline.iloc[-1]:
        return str(why[0].lower() + why[1:])
    if change.recent.pace.count() < MIN_DAYS:
        return f"fewer than {MIN_DAYS} of the latest days have timed walks"
    return f"the baseline needs {MIN_DAYS} days with walks before the last {RECENT_DAYS}"


def _what_pattern(summary: Summary) -> str:
    if not (rhythm := summary.rhythm):
        if summary.slowest or summary.wearing_off:
            return "no daily pattern stands out"
        return "there are too few days with measured walks to look for a daily pattern"
    slower = f"within the day, they take {rhythm.effect.percent:.0f}% longer"
    if rhythm.by != SINCE_DOSE:
        return f"{slower} {_clock(rhythm)} than at other hours"
    late, early = ("{} to {} hours".format(*hours) for hours in (rhythm.hours, EARLY_H))
    text = f"{slower} {late} after a dose than {early} after"
    return text if rhythm.is_shared else f"{text}, as happens in wearing-off"


def _how_sure(summary: Summary, change: Change, housemate: str) -> str:
    rhythm = summary.rhythm or summary.wearing_off
    ranges = {
        "the change in walking time": change.pace,
        f"that of the last {RECENT_DAYS} days": change.lately,
        "the change in the number of walks": (
            change.activity if change.activity and change.activity.is_clear else None
        ),
        (
            "the slowing late after a dose"
            if rhythm and rhythm.by == SINCE_DOSE
            else "the slowing at those hours"
        ): rhythm.effect if rhythm else None,
    }
    known = [f"{effect.interval} for {what}" for what, effect in ranges.items() if effect]
    if not known:
        return "There is too little to be sure of anything, which does not show that all is well"
    *most, last = known
    listed = f"{', '.join(most)}, and {last}" if most else last
    doubts = [f"The data fit anything from {listed} (95% interval{'s' * bool(most)})"]
    own, theirs = change.pace, summary.housemate_pace
    if own and own.is_clear and theirs and theirs.is_clear and own.percent * theirs.percent > 0:
        doubts.append(f"{housemate} changed too, so the cause may be in the home")
    if summary.rhythm and summary.rhythm.is_shared:
        doubts.append(f"{housemate} shows the same pattern, so it may be the household's routine")
    if summary.wearing_off and summary.patterns[SINCE_DOSE].assumed.any():
        doubts.append("some or all dose times are assumed from the usual schedule")
    return "; ".join(doubts)


def _rests_on(summary: Summary, change: Change) -> str:
    recent, reference = change.recent, change.reference
    text = f"This rests on {recent.walks.sum():.0f} walks on {_days(len(recent))}"
    if change.pace:
        text += f", against {len(reference)} baseline days {dates_text(*reference.index[[0, -1]])}"
    if summary.slowest or summary.wearing_off:
        text += f", and the pattern on {_days(len(summary.pattern_days))}"
    return text


def _clock(rhythm: Rhythm) -> str:
    return "from {:02}:00 to {:02}:00".format(*rhythm.hours)


def _days(count: int) -> str:
    return f"{count} day{'s' * (count != 1)}"


def _upper(text: str) -> str:
    return text[0].upper() + text[1:]
