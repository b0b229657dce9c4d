"""A study's participants, with signals that wait on disk so that memory holds a day at most."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import pandas as pd
from scipy.ndimage import maximum_filter1d
from tqdm import tqdm

from localisation import quality
from localisation.errors import naming
from localisation.grid import build_grid
from localisation.home import Home
from localisation.localiser import Lesson
from localisation.readers.recordings import open_recording
from localisation.recording import Recording
from localisation.steps import step_at, steps_in, time_of, true_runs
from localisation.track import UNKNOWN, labelled_track
from medstate.rules import day_bounds
from medstate.study_description import ALWAYS
from medstate.study_folder import StudyFolder
from medstate.wearables import sources_of

_CONTEXT_STEPS = steps_in(60)


@dataclass(frozen=True)
class Segment:
    start: int
    stop: int
    path: Path  # named by its checksum


@dataclass(frozen=True, eq=False)
class Resident:
    """One participant, on the days of one set-up of their home."""

    code: str
    group: str
    site: str  # the home's name, and the set-up's date if it is a change
    home: Home
    days: Sequence[date]
    segments: Sequence[Segment]
    labels: pd.DataFrame  # start, end, room
    states: pd.DataFrame  # start, end, state
    excluded: pd.DataFrame  # start, end, reason

    def recordings(self, start: int, stop: int) -> list[Recording]:
        near = (one for one in self.segments if one.start < stop and one.stop > start)
        return [Recording.from_bytes(one.path.read_bytes()) for one in near]

    def lessons(self) -> Iterator[Lesson]:
        """Yield each stretch of labelled time, with a minute on each side."""
        # A label that names no room makes excluded time UNKNOWN.
        labels = pd.concat([self.labels, self.excluded[["start", "end"]].assign(room="")])
        for day in self.days if len(self.labels) else ():
            bounds = day_bounds(day, self.home.zone)
            today = labels[(labels.start < bounds[1]) & (labels.end > bounds[0])]
            track = labelled_track(today, self.home, *map(step_at, bounds))
            for span in true_runs(maximum_filter1d(track.room != UNKNOWN, 2 * _CONTEXT_STEPS + 1)):
                start, stop = (track.start + step for step in span)
                grid = build_grid(self.recordings(start, stop), self.home.gateways, start, stop)
                lesson = Lesson(grid.without(quality.not_worn(grid)), track.between(start, stop))
                if (lesson.room != UNKNOWN).any():
                    yield lesson

    @cached_property
    def is_labelled(self) -> bool:
        return any(self.lessons())

    @cached_property
    def fingerprint(self) -> str:
        tables = [table.to_csv(index=False) for table in (self.labels, self.states, self.excluded)]
        signals = sorted(one.path.name for one in self.segments)
        return checksum(repr((self.code, self.group, self.home, self.days, signals, tables)))


def checksum(data: str | bytes) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()


def read_residents(folder: StudyFolder, scratch: Path) -> list[Resident]:
    """Read every recording into `scratch`, which must outlast the residents."""
    segments, labels = _read_recordings(folder, scratch)
    for (code, _), table in folder.labels.items():
        labels[code].append(table)
    residents = []
    for code, person in folder.participants.iterrows():
        setups = folder.description.homes[person.home]
        by_setup = defaultdict(list)
        for day in sorted(set(_days(segments[code], setups[ALWAYS]))):
            by_setup[max(since for since in setups if since <= day)].append(day)
        residents += [
            Resident(
                code,
                person.group,
                person.home if since == ALWAYS else f"{person.home} from {since}",
                setups[since],
                days,
                segments[code],
                pd.concat(labels[code], ignore_index=True),
                folder.states[folder.states.participant == code],
                folder.excluded[folder.excluded.participant == code],
            )
            for since, days in by_setup.items()
        ]
    return residents


def _read_recordings(
    folder: StudyFolder, scratch: Path
) -> tuple[dict[str, list[Segment]], dict[str, list[pd.DataFrame]]]:
    """Read each file once, however many people it holds. Return both by participant."""
    homes, listings = folder.description.homes, defaultdict(list)
    for row in folder.recordings:
        listings[row.file, folder.participants.home[row.participant], row.start].append(row)
    segments, labels = defaultdict(list), defaultdict(list)
    for (name, home, start), rows in tqdm(listings.items(), "Reading", leave=False, disable=None):
        gateways = {gateway for setup in homes[home].values() for gateway in setup.gateways}
        zone = homes[home][ALWAYS].zone
        with naming(name), open_recording(folder.path / name, zone, gateways, start) as file:
            for row in rows:
                for source in sources_of(row.wearable, file.report.wearables):
                    labels[row.participant].append(file.labels(source))
                    for part in file.recordings(source):
                        wearable = source or row.wearable or row.participant
                        data = Recording(wearable, part.strengths, part.samples).to_bytes()
                        (path := scratch / checksum(data)).write_bytes(data)
                        segments[row.participant].append(Segment(*part.span, path))
    return segments, labels


def _days(segments: Sequence[Segment], home: Home) -> Iterator[date]:
    """A segment lasts a few hours, so its two ends name all of its days."""
    for segment in segments:
        for step in (segment.start, segment.stop - 1):
            yield time_of(step).astimezone(home.zone).date()
