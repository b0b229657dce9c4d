"""The tables of an export, with each column defined once."""

from clinic import queries
from clinic.exports import rows
from clinic.exports.rows import each_person
from clinic.exports.schema import (
    AGAINST_BASELINE,
    PARTICIPANT,
    WINDOW_START,
    Column,
    Table,
    slowdown_columns,
)
from clinic.models import TreatmentChange

_CONFIDENCE = Column("confidence", "number", "A score from 0 to 1, higher if surer.", decimals=2)
_PAIR = Column("pair", "string", "The two rooms, in alphabetical order.")
_TWO_SIDED = Column("p_two_sided", "number", "Two-sided, and not adjusted.")
_TOO_FEW = Column("note", "string", "Says so if no result could have reached significance.")

TABLES = (
    Table(
        "visits",
        "A stay in a room or hub, at any hour.",
        (
            PARTICIPANT,
            Column("start", "datetime", "When the stay starts."),
            Column("end", "datetime", "When it ends."),
            Column("room", "string", "The room that the localiser inferred."),
            _CONFIDENCE,
        ),
        each_person(rows.visits),
    ),
    Table(
        "transitions",
        "Unbroken time in hubs between two different rooms, in usable windows or not.",
        (
            PARTICIPANT,
            Column("start", "datetime", "When the person entered the hub."),
            Column("origin", "string", "The room that they left."),
            Column("destination", "string", "The room that they reached."),
            Column("duration_s", "number", "Their time in hubs.", "s", 3),
            _CONFIDENCE,
        ),
        each_person(queries.transitions_of),
    ),
    Table(
        "windows",
        "A window of a day that has a recording, usable or not.",
        (
            PARTICIPANT,
            WINDOW_START,
            Column("end", "datetime", "When it ends."),
            Column("recorded_state", "string", "ON, OFF or mixed, as recorded; empty if unknown."),
            Column("off_probability", "number", "The estimated probability of OFF.", decimals=3),
            Column("unusable_reason", "string", "Why the window is unusable; empty if usable."),
            Column("no_probability_reason", "string", "Why a usable window has no probability."),
            Column("observed_s", "number", "The time in which the room is known.", "s", 1),
            *AGAINST_BASELINE,
            Column("pace_log_odds", "number", "What durations add to the odds of OFF.", None, 2),
            Column("activity_log_odds", "number", "What the number of walks adds.", None, 2),
            Column("note", "string", "Says so if one of two wearables carried on alone."),
        ),
        each_person(queries.windows_of),
    ),
    Table(
        "window_pairs",
        "A usable window and a pair of rooms.",
        (
            PARTICIPANT,
            WINDOW_START,
            _PAIR,
            Column("count", "integer", "Transitions between them, in either direction."),
            Column("mean_duration_s", "number", "Their mean duration; empty if none.", "s", 3),
        ),
        rows.window_pairs,
    ),
    Table(
        "window_rooms",
        "A usable window and a room.",
        (
            PARTICIPANT,
            WINDOW_START,
            Column("room", "string", "A room or hub."),
            Column("room_s", "number", "The time observed there.", "s", 1),
        ),
        each_person(rows.unpacked("room_s", "room")),
    ),
    Table(
        "window_wearables",
        "A window, and a wearable that was heard that day.",
        (
            PARTICIPANT,
            WINDOW_START,
            Column("wearable", "string", "The wearable's name."),
            Column(
                "worn_s", "number", "The time in which it was heard and not lying still.", "s", 1
            ),
        ),
        each_person(rows.unpacked("worn_s", "wearable")),
    ),
    Table(
        "window_gateways",
        "A window and a gateway, in a home that has a localiser.",
        (
            PARTICIPANT,
            WINDOW_START,
            Column("gateway", "string", "The gateway's name."),
            Column("status", "string", "sound, untested, silent, lossy, stuck or shifted."),
            Column("shift_db", "number", "Its strengths against the labelled walk's.", "dB", 1),
        ),
        each_person(rows.unpacked("gateways", "gateway")),
    ),
    Table(
        "days",
        "A local day that has a recording. All but the night is of its usable windows.",
        (
            PARTICIPANT,
            Column("date", "date", "The day."),
            Column("usable_s", "number", "The time observed in usable windows.", "s", 1),
            Column("in_baseline", "boolean", "Whether it is one of the baseline's days."),
            Column("baseline_from", "date", "Only days that share this date can be compared."),
            *AGAINST_BASELINE,
            Column("longest_stay_s", "number", "The longest unbroken stay in one room.", "s", 1),
            Column("night_toilet_visits", "integer", "Trips from 00:00 to 06:00."),
        ),
        each_person(queries.days_of),
    ),
    Table(
        "patterns",
        "A span of hours, pooled over a person's latest 28 days with walks.",
        (
            PARTICIPANT,
            Column("by", "string", "time of day, or time since dose of levodopa."),
            Column("from_h", "integer", "Where the span starts.", "h"),
            Column("to_h", "integer", "Where it ends.", "h"),
            Column("days", "integer", "The days with a walk in it."),
            Column("walks", "integer", "Those walks."),
            Column("assumed_walks", "integer", "Those whose dose is only the usual schedule's."),
            *slowdown_columns(),
            Column("control", "string", "A control in the same home, sorted by the same doses."),
            *slowdown_columns("control_", "the control's"),
        ),
        each_person(rows.patterns),
    ),
    Table(
        "wilcoxon",
        "A signed-rank test of each person's mean OFF minus mean ON duration, by recorded state.",
        (
            Column("pair", "string", "A pair of rooms, or all, which pools log ratios."),
            Column("n", "integer", "People with both states and a difference that is not zero."),
            Column("w", "number", "The sum of the positive ranks."),
            Column("z", "number", "W standardised, with no continuity correction.", decimals=3),
            Column("p", "number", "Exact, one-sided (OFF is slower), and not adjusted."),
            _TWO_SIDED,
            Column("p_holm", "number", "The one-sided p, adjusted over pairs. all stands alone."),
            Column("mean_on_s", "number", "The mean of people's mean ON durations.", "s", 3),
            Column("mean_off_s", "number", "The same for OFF.", "s", 3),
            Column("effect", "number", "The Hodges-Lehmann estimate of OFF minus ON.", decimals=3),
            Column("effect_low", "number", "The lower end of its 95% interval.", decimals=3),
            Column("effect_high", "number", "The upper end.", decimals=3),
            Column("effect_unit", "string", "s for a pair, and % for all."),
            _TOO_FEW,
        ),
        rows.wilcoxon,
    ),
    Table(
        "rank_sum",
        "A Wilcoxon rank-sum test of one person's recorded OFF episodes against their ON ones.",
        (
            PARTICIPANT,
            Column("on_episodes", "integer", "Recorded ON episodes with a walk."),
            Column("off_episodes", "integer", "The same for OFF."),
            Column("u", "number", "The pairs of episodes in which the OFF one is slower."),
            Column("p", "number", "One-sided (OFF is slower), and not adjusted."),
            _TWO_SIDED,
            Column("slowdown_percent", "number", "The median over those pairs.", "%", 1),
            *slowdown_columns()[1:],
            _TOO_FEW,
        ),
        each_person(rows.rank_sum),
    ),
    Table(
        "treatment_changes",
        "A change of treatment that a clinician recorded.",
        (
            PARTICIPANT,
            Column("date", "date", "The day of the change."),
            Column("note", "string", "What changed."),
            Column("usual_doses", "string", "The new times of levodopa; empty if unchanged."),
            Column("renews_baseline", "boolean", "Whether a new baseline starts the next day."),
        ),
        each_person(lambda person: queries.frame(person.changes.all(), *TreatmentChange.FACTS)),
    ),
    Table(
        "alerts",
        "An episode that raised an alert. No rows does not mean that all is well.",
        (
            PARTICIPANT,
            Column("raised", "datetime", "The end of the day whose evidence raised it."),
            Column("kind", "string", "What the alert is about."),
            Column("status", "string", "open, acknowledged, snoozed, resolved or withdrawn."),
            Column("audience", "string", "clinical or technical."),
            Column("severity", "string", "low, medium or high."),
            Column("first_date", "date", "The first day of its evidence."),
            Column("last_date", "date", "The latest; empty while data is still missing."),
            Column("evidence", "string", "The evidence, in words."),
        ),
        each_person(rows.alerts),
    ),
)
