"""Teaches a localiser from the approved labels of a set-up."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from clinic import queries, storage
from clinic.models import Labels, Localiser, Participant, Setup, Walk
from clinic.models.uploads import SegmentQuerySet
from clinic.pipeline import marking
from clinic.pipeline.stage import fingerprint_of
from localisation import catalogue, intervals, quality
from localisation import localiser as science
from localisation.grid import build_grid
from localisation.steps import STEP_MS, merged, step_at, steps_in, time_of
from localisation.track import label_steps, labelled_track

METHOD = "default"
_CONTEXT_STEPS = steps_in(60)


@dataclass(frozen=True)
class _Passage:
    """A stretch of one subject's labelled time, and the signals in it."""

    start: int
    stop: int
    intervals: list[list[Any]]
    signals: list[queries.Signal]


class Training:
    """What a set-up would be taught from now."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.home = setup, setup.describe()
        self.first, self.last = self._period()
        in_force = Labels.objects.in_force().filter(label_set__home=setup.home)
        self.labels = sorted(
            (
                one
                for one in in_force.select_related("label_set__participant", "label_set__walk")
                if one.span_ms[0] < self.last * STEP_MS and one.span_ms[1] > self.first * STEP_MS
            ),
            key=lambda one: (_whose(one), one.label_set.name, one.span_ms),
        )
        by_subject: dict[Participant | Walk, list[Labels]] = defaultdict(list)
        for labels in self.labels:
            by_subject[labels.label_set.subject].append(labels)
        self.passages = [*self._passages(theirs) for theirs in by_subject.values()]

    @cached_property
    def inputs(self) -> dict[str, Any]:
        return {
            "method": METHOD,
            "home": asdict(self.home) | {"pairs": None},  # they only choose what is reported
            "labels": [
                {
                    "participant": _whose(one),
                    "name": one.label_set.name,
                    "version": one.version,
                    "sha256": fingerprint_of(one.intervals),
                }
                for one in self.labels
            ],
            "signals": [passage.signals for passage in self.passages],
        }

    def made(self, localiser: Localiser) -> bool:
        return fingerprint_of(localiser.inputs) == fingerprint_of(self.inputs)

    @staticmethod
    def pieces_in(inputs: dict[str, Any]) -> set[str]:
        return {checksum for signals in inputs["signals"] for _, checksum, *_ in signals}

    @cached_property
    def lessons(self) -> list[science.Lesson]:
        return [self._lesson(passage) for passage in self.passages]

    def train(self) -> science.Localiser:
        if not self.labels:
            raise science.CannotLearn("it has no labels yet")
        return catalogue.train(self.home, self.lessons, METHOD)

    @transaction.atomic
    def store(self, trained: science.Localiser, *, accepted: bool) -> Localiser:
        """Keep a localiser. If it is accepted, mark the days that it changes."""
        data = trained.to_bytes()
        storage.store(checksum := storage.checksum_of(data), ContentFile(data))
        if accepted:
            marking.mark_days_of_home(self.setup.home)
        return self.setup.localisers.create(
            method=METHOD,
            checksum=checksum,
            inputs=self.inputs,
            labelled_s=trained.labelled_s,
            labelled_crossings=trained.calibration.crossings,
            accepted_at=timezone.now() if accepted else None,
        )

    def _lesson(self, one: _Passage) -> science.Lesson:
        recordings = queries.load_recordings(one.signals)
        grid = build_grid(recordings, self.home.gateways, one.start, one.stop)
        track = labelled_track(intervals.table_of(one.intervals), self.home, one.start, one.stop)
        return science.Lesson(grid.without(quality.not_worn(grid)), track)

    def _passages(self, theirs: list[Labels]) -> list[_Passage]:
        rows, segments = [*one.intervals for one in theirs], theirs[0].label_set.segments()
        return [
            _Passage(start, stop, rows, signals)
            for start, stop in self._spans(rows, segments)
            if (signals := queries.signals_in(segments, time_of(start), time_of(stop)))
        ]

    def _spans(self, rows: list[list[Any]], segments: SegmentQuerySet) -> list[tuple[int, int]]:
        """Return the labelled time, with some context, that is recorded and in this set-up."""
        starts, stops = label_steps(intervals.table_of(rows))
        labelled = _with_context(zip(starts.tolist(), stops.tolist(), strict=True))
        near = segments.overlapping(time_of(labelled[0][0]), time_of(labelled[-1][1]))
        recorded = _with_context((step_at(one.start), step_at(one.end)) for one in near)
        spans = [
            (max(a, c, self.first), min(b, d, self.last)) for a, b in labelled for c, d in recorded
        ]
        return [(start, stop) for start, stop in spans if start < stop]

    def _period(self) -> tuple[int, int]:
        following = self.setup.home.setups.filter(applies_from__gt=self.setup.applies_from).first()
        ends = following.begins if following else datetime(9000, 1, 1, tzinfo=UTC)
        return step_at(self.setup.begins), step_at(ends)


def _with_context(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    return merged((start - _CONTEXT_STEPS, stop + _CONTEXT_STEPS) for start, stop in spans)


def _whose(labels: Labels) -> str:
    """Return the participant's code. A walk is nobody's."""
    return labels.label_set.participant.code if labels.label_set.participant else ""
