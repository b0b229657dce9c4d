"""A summary in plain words. No difference is named unless its interval leaves out zero."""

from medstate.alerts.change import RECENT_DAYS
from medstate.alerts.episodes import dates_text, day_text
from medstate.comparison import MIN_DAYS
from medstate.patterns import EARLY_H, SINCE_DOSE
from medstate.summary import NOTABLE_PERCENT, Change, Rhythm, Summary

NOTABLE, QUIET, UNKNOWN = "notable", "quiet", "unknown"
_UNSETTLED_PERCENT = 25  # while the data fit a slowdown like that of OFF, all is not quiet
_SETTLED_BASELINE_DAYS = 7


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
        said.append(f"walks took {pace.worded('longer', 'less time')} than in {_baseline(change)}")
        worse.append(pace.percent)
    if change.activity and change.activity.is_clear:
        said.append(f"{change.activity.worded('more', 'fewer')} walks")
        worse.append(-change.activity.percent)
    if rhythm := summary.rhythm:
        said.append(_briefly(rhythm))
        worse.append(rhythm.effect.percent)
    if summary.earlier and summary.changed:
        said.append(
            f"{_briefly(summary.earlier)} until treatment changed on {day_text(summary.changed)}, "
            "and not yet shown to have stopped"
        )
        worse.append(summary.earlier.effect.percent)
    if doubt := _why_unsettled(change):
        said.append(doubt)
    verdict = NOTABLE if max(worse) >= NOTABLE_PERCENT else UNKNOWN if doubt else QUIET
    return verdict, _upper("; ".join(said) or f"no clear change from {_baseline(change)}")


def _briefly(rhythm: Rhythm) -> str:
    when = "late after a dose" if rhythm.by == SINCE_DOSE else _clock(rhythm)
    caveats = ["dose times assumed"] * rhythm.is_assumed + ["so is the control"] * rhythm.is_shared
    return f"{rhythm.effect.percent:.0f}% slower {when}" + f" ({', '.join(caveats)})" * bool(
        caveats
    )


def _why_unsettled(change: Change) -> str:
    """Say why the lack of a clear change is no reassurance, if it is not."""
    if not change.pace:
        return _why_no_change(change)
    if change.pace.is_clear:
        return ""
    if len(change.reference) < _SETTLED_BASELINE_DAYS:
        return f"{_baseline(change)} has only {_days(len(change.reference))} to compare with"
    if change.pace.high >= _UNSETTLED_PERCENT:
        return f"the change in walking time is too uncertain ({change.pace.interval})"
    return ""


def _baseline(change: Change) -> str:
    return f"the new baseline from {day_text(change.renewed)}" if change.renewed else "the baseline"


def _what_changed(change: Change) -> str:
    days = f"On {_days(len(change.recent))} to {day_text(change.recent.index[-1])}"
    count = change.activity.worded("more", "fewer") if change.activity else ""
    count *= bool(change.activity and change.activity.is_clear)
    if not change.pace:
        why = f"cannot be judged: {_why_no_change(change)}"
        if count:
            fewer = f"there were {count} walks than in {_baseline(change)}"
            return f"{days}, {fewer}, and their time {why}"
        return f"A change {why}"
    if change.pace.is_clear:
        text = f"{days}, walks took {change.pace.worded('longer', 'less time')} than in "
    else:
        text = f"{days}, the time that walks took shows no clear change from "
    text += _baseline(change)
    if change.lately:
        text += f" (but {change.lately.worded('longer', 'less')} in the last {RECENT_DAYS} days)"
    return f"{text}, and there were {count} walks" if count else text


def _why_no_change(change: Change) -> str:
    if why := change.recent.why_no_baseline.iloc[-1]:
        since = f" since {day_text(change.renewed)}" if change.renewed else ""
        return str(why[0].lower() + why[1:] + since)
    if change.recent.pace.count() < MIN_DAYS:
        return f"fewer than {MIN_DAYS} of the latest days have timed walks"
    return (
        f"{_baseline(change)} is too young: that takes about {MIN_DAYS + RECENT_DAYS} usable days"
    )


def _what_pattern(summary: Summary) -> str:
    since = f" since treatment changed on {day_text(summary.changed)}" if summary.changed else ""
    if summary.earlier and summary.changed:
        return (
            f"until treatment changed on {day_text(summary.changed)}, walks were "
            f"{_briefly(summary.earlier)}, and it is not yet shown that this has stopped"
        )
    if not (rhythm := summary.rhythm):
        if summary.slowest or summary.wearing_off:
            return f"no daily pattern stands out{since}"
        return f"there are too few days with timed walks{since} to look for a daily pattern"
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
        "the slowing before the change": summary.earlier.effect if summary.earlier else None,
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
    if any(one and one.is_assumed for one in (summary.wearing_off, summary.earlier)):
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
