"""Teaches a localiser from the approved labels of a set-up."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

import numpy as np
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from clinic import queries, storage
from clinic.models import Labels, Localiser, Participant, Segment, Setup
from clinic.pipeline import marking
from clinic.pipeline.stage import fingerprint_of
from localisation import catalogue, quality
from localisation import localiser as science
from localisation.grid import build_grid
from localisation.steps import step_at, steps_in, time_of
from localisation.track import label_steps, labelled_track
from medstate.rules import on_the_hour

METHOD = "default"
_CONTEXT_STEPS = steps_in(60)


@dataclass(frozen=True)
class _Passage:
    """A stretch of one person's labelled time, and the signals in it."""

    start: int
    stop: int
    intervals: list[list[Any]]
    signals: list[tuple[str, str]]


class Training:
    """What a set-up would be taught from now."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.home = setup, setup.describe()
        in_force = Labels.objects.in_force().filter(participant__home=setup.home)
        self.labels = sorted(
            in_force.select_related("participant"), key=lambda one: (one.participant.code, one.name)
        )
        by_person: dict[Participant, list[list[Any]]] = defaultdict(list)
        for labels in self.labels:
            by_person[labels.participant] += labels.intervals
        self.passages = [
            _Passage(start, stop, intervals, queries.signals_in(segments))
            for person, intervals in by_person.items()
            for start, stop in self._spans(intervals, Segment.objects.of(person))
            if (segments := Segment.objects.of(person).overlapping(time_of(start), time_of(stop)))
        ]

    def inputs(self) -> dict[str, Any]:
        return {
            "method": METHOD,
            "home": asdict(self.home),
            "labels": [
                {
                    "participant": one.participant.code,
                    "name": one.name,
                    "version": one.version,
                    "sha256": fingerprint_of(one.intervals),
                }
                for one in self.labels
            ],
            "signals": [passage.signals for passage in self.passages],
        }

    def train(self) -> science.Localiser:
        if not self.labels:
            raise science.CannotLearn("it has no labels yet")
        return catalogue.train(self.home, list(self._lessons()), METHOD)

    @transaction.atomic
    def accept(self, trained: science.Localiser) -> Localiser:
        """Store a localiser as the set-up's own, and mark the days that it changes."""
        data = trained.to_bytes()
        storage.store(checksum := storage.checksum_of(data), ContentFile(data))
        marking.mark_days_of_home(self.setup.home)
        return self.setup.localisers.create(
            method=METHOD,
            checksum=checksum,
            inputs=self.inputs(),
            labelled_s=trained.labelled_s,
            labelled_crossings=trained.calibration.crossings,
            accepted_at=timezone.now(),
        )

    def _lessons(self) -> Iterator[science.Lesson]:
        for one in self.passages:
            recordings = queries.load_recordings(one.signals)
            grid = build_grid(recordings, self.home.gateways, one.start, one.stop)
            labels = queries.labels_table(one.intervals)
            track = labelled_track(labels, self.home, one.start, one.stop)
            yield science.Lesson(grid.without(quality.not_worn(grid)), track)

    def _spans(
        self, intervals: list[list[Any]], segments: QuerySet[Segment]
    ) -> list[tuple[int, int]]:
        """Return the labelled time, with some context, that is recorded and in this set-up."""
        starts, stops = label_steps(queries.labels_table(intervals))
        labelled = _merged(starts - _CONTEXT_STEPS, stops + _CONTEXT_STEPS)
        times = segments.values_list("start", "end")
        edges = np.array([[step_at(t) for t in pair] for pair in times], np.int64).reshape(-1, 2)
        recorded = _merged(edges[:, 0] - _CONTEXT_STEPS, edges[:, 1] + _CONTEXT_STEPS)
        first, last = self._period()
        spans = [(max(a, c, first), min(b, d, last)) for a, b in labelled for c, d in recorded]
        return [(start, stop) for start, stop in spans if start < stop]

    def _period(self) -> tuple[int, int]:
        following = self.setup.home.setups.filter(applies_from__gt=self.setup.applies_from).first()
        zone = self.home.zone
        first = on_the_hour(self.setup.applies_from, 0, zone) if self.setup.is_a_change else None
        last = on_the_hour(following.applies_from, 0, zone) if following else None
        return step_at(first) if first else 0, step_at(last or datetime(9000, 1, 1, tzinfo=UTC))


def _merged(starts: np.ndarray, stops: np.ndarray) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, stop in sorted(zip(starts.tolist(), stops.tolist(), strict=True)):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(stop, merged[-1][1]))
        else:
            merged.append((start, stop))
    return merged
