"""Labels beside the signals and the model's track, for up to an hour at a time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clinic import queries
from clinic.models import Labels, LabelSet, Localiser
from clinic.web.charts.review import Signals, review_figure
from clinic.web.charts.style import Figure
from localisation import features, intervals
from localisation.features import SECOND
from localisation.grid import SignalGrid, build_grid
from localisation.home import find_name
from localisation.intervals import Interval
from localisation.steps import STEP_MS, merged, time_of
from localisation.track import RoomTrack

_LONGEST_MS, _CONTEXT_MS = 3_600_000, 60_000
_AROUND_MS = 25_000


@dataclass(frozen=True)
class Row:
    position: int
    start_ms: int
    start_s: float
    end_s: float
    room: str
    model_agrees: float | None
    loudest: str


@dataclass(frozen=True)
class Timeline:
    figure: Figure
    rows: list[Row]
    model: Localiser | None
    model_is_hidden: bool
    has_signals: bool
    start_s: int  # from the first label, as are the next two
    earlier_s: int | None
    later_s: int | None

    @classmethod
    def of(
        cls,
        labels: Labels,
        start_s: int | None,
        around: Interval | None = None,
        other: Labels | None = None,
        *,
        blinded: bool,
    ) -> Self:
        """Show the hour from `start_s`, or one that holds what it is zoomed `around`.

        The model's track of a participant would time their walks, so it is kept from the `blinded`.
        """
        label_set, rows = labels.label_set, intervals.tidied(labels.intervals)
        first_ms, last_ms = labels.span_ms
        start_ms = min(first_ms + 1000 * (start_s or 0), last_ms - 1)
        if around and not start_ms <= around[0] < start_ms + _LONGEST_MS:
            start_ms = max(first_ms, around[0] - _LONGEST_MS // 2)
        end_ms = min(last_ms, start_ms + _LONGEST_MS)
        grid, model, track = _observed(label_set, start_ms - _CONTEXT_MS, end_ms + _CONTEXT_MS)
        if is_hidden := blinded and bool(label_set.participant_id):
            model = track = None
        signals = Signals(
            grid.start * STEP_MS,
            grid.gateways,
            np.where((heard := features.hearing(grid.rssi_dbm))[1] > 0, heard[0], np.nan),
            features.mean_movement_g(features.movement_g(grid), np.nan),
        )
        numbered = [(n, one) for n, one in enumerate(rows) if one[0] < end_ms and one[1] > start_ms]
        tracks = [(str(label_set) if other else "labels", [one for _, one in numbered])]
        if other:
            tracks.append(
                (str(other.label_set), intervals.within(other.intervals, start_ms, end_ms))
            )
        if track:
            tracks.append(("model", intervals.intervals_of(track.visits())))
        start_s = (start_ms - first_ms) // 1000
        figure = review_figure(
            tracks,
            [] if other else [f"?from={start_s}&edit={n}#timeline" for n, _ in numbered],
            signals,
            label_set,
            around and (around[0], around[1], _AROUND_MS),
        )
        following = (max(start, end_ms) for start, end, _ in rows if end > end_ms)
        later_ms = min(following, default=None)
        earlier_ms = max((min(end, start_ms) for s, end, _ in rows if s < start_ms), default=None)
        return cls(
            figure,
            [_row(n, one, label_set, signals, track) for n, one in numbered],
            model,
            is_hidden,
            bool(grid.heard.any()),
            start_s,
            earlier_ms and max(0, earlier_ms - _LONGEST_MS - first_ms) // 1000,
            later_ms and (later_ms - first_ms) // 1000,
        )


def predicted(labels: Labels) -> list[Interval]:
    """Return the model's track over the labelled time."""
    spans = merged(((start, end) for start, end, _ in labels.intervals), _CONTEXT_MS)
    rows = []
    for first_ms, last_ms in spans:
        for start_ms in range(first_ms, last_ms, 6 * _LONGEST_MS):
            end_ms = min(last_ms, start_ms + 6 * _LONGEST_MS)
            *_, track = _observed(labels.label_set, start_ms - _CONTEXT_MS, end_ms + _CONTEXT_MS)
            visits = intervals.intervals_of(track.visits()) if track else []
            rows += intervals.within(visits, start_ms, end_ms)
    return intervals.joined(rows)


def _observed(
    label_set: LabelSet, start_ms: int, end_ms: int
) -> tuple[SignalGrid, Localiser | None, RoomTrack | None]:
    start, stop = (ms // 1000 * SECOND for ms in (start_ms, end_ms))
    home = label_set.home
    setup = home.setup_at(time_of((start + stop) // 2))
    signals = queries.signals_in(label_set.segments(), time_of(start), time_of(stop))
    grid = build_grid(queries.load_recordings(signals), setup.gateways, start, stop)
    model = setup.localiser() or setup.candidate()
    localiser = queries.load_localiser(model.checksum) if model else None
    if not localiser or localiser.home.gateways != grid.gateways:
        return grid, None, None
    return grid, model, localiser.locate(grid)


def _row(
    position: int,
    interval: Interval,
    label_set: LabelSet,
    signals: Signals,
    track: RoomTrack | None,
) -> Row:
    start_ms, end_ms, room = interval
    first = max(0, (start_ms - signals.start_ms) // 1000)
    last = max(first + 1, (end_ms - signals.start_ms) // 1000)
    level_dbm, agrees, loudest = signals.level_dbm[first:last], None, ""
    if not np.isnan(level_dbm).all():
        heard_dbm = np.nan_to_num(level_dbm, nan=features.SILENCE_DBM).mean(axis=0)
        loudest = f"{signals.gateways[heard_dbm.argmax()]}, {heard_dbm.max():.0f} dBm"
        if track and (known := find_name(room, track.rooms)):
            steps = track.room[first * SECOND : last * SECOND]
            agrees = float((steps == track.rooms.index(known)).mean())
    start_s, end_s = ((ms - label_set.zero_ms) / 1000 for ms in (start_ms, end_ms))
    return Row(position, start_ms, start_s, end_s, room, agrees, loudest)
