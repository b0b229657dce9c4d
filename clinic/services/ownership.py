"""Whose each part of an upload is, and all that follows when that changes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from datetime import datetime
from functools import lru_cache
from typing import Any

from clinic.models import Assignment, Home, Participant, Segment, Study, Upload
from clinic.pipeline import marking
from clinic.services.intake import Piece
from localisation.errors import InputError
from localisation.home import find_name, fold
from localisation.recording import Recording
from localisation.steps import merged, outside

UNNAMED_BAND = "unnamed"
_OPEN_PIECES = 3

type _Span = tuple[datetime, datetime]


def segments_of(upload: Upload, source: str, pieces: Iterable[Piece]) -> list[Segment]:
    """Return unsaved segments that are nobody's."""
    return [
        Segment(
            upload=upload,
            source=source,
            wearable=source or UNNAMED_BAND,
            checksum=piece.checksum,
            start=start,
            end=end,
            has_strengths=piece.has_strengths,
            has_acceleration=piece.has_acceleration,
        )
        for piece in pieces
        for start, end in piece.spans
    ]


def pieces_of(upload: Upload) -> dict[str, list[Piece]]:
    """Return the stored pieces of each source, however they are shared out now."""
    spans = defaultdict(list)
    fields = "source", "checksum", "has_strengths", "has_acceleration", "start", "end"
    for *piece, start, end in upload.segments.order_by("start").values_list(*fields):
        spans[tuple(piece)].append((start, end))
    pieces = defaultdict(list)
    for (source, checksum, *has), own in spans.items():
        pieces[source].append(Piece(checksum, merged(own), *has))
    return pieces


def share_out(upload: Upload, source: str, pieces: Sequence[Piece]) -> list[Segment]:
    """Return unsaved segments: the named owner's, or else of whoever was assigned the wearable."""
    owner: dict[str, Any] = upload.owners.get(source, {})
    name, whole = owner.get("wearable") or source, segments_of(upload, source, pieces)
    if not whole:
        return []
    period = whole[0].start, max(one.end for one in whole)
    wearers: list[tuple[_Span, Participant]] = []
    if owner.get("participant"):
        person = upload.study.participants.get(pk=owner["participant"])
        worn = {one.wearable for one in _during(person.assignments.all(), period)}
        name = name or (worn.pop() if len(worn) == 1 else person.code)
        wearers = [(period, person)]
    elif "participant" not in owner:
        assigned = assignments_of(upload, name, period, upload.home)
        wearers = [(one.period, one.participant) for one in assigned]
    spelt = {person: _spelling(person, name) for _, person in wearers}
    return [
        _part(segment, span, person, spelt[person] if person else name or UNNAMED_BAND)
        for segment in whole
        for span, person in _shares((segment.start, segment.end), wearers)
    ]


def assignments_of(
    upload: Upload, wearable: str, period: _Span, home: Home | None
) -> list[Assignment]:
    rows = Assignment.objects.filter(participant__study=upload.study_id)
    rows = rows.filter(participant__home=home) if home else rows
    during = _during(rows.select_related("participant"), period)
    return [one for one in during if fold(one.wearable) == fold(wearable)]


def check(
    upload: Upload,
    segments: Sequence[Segment],
    read: Callable[[str], bytes],
    beside: Sequence[Segment] = (),
) -> None:
    """Refuse unsaved segments that cannot be their participants'."""
    for source, person in dict.fromkeys((one.source, one.participant) for one in segments):
        if not person:
            continue
        check_heard_in([person.home], upload.surveyed()[source].heard_s)
        if person.home.timezone != upload.timezone:
            raise InputError(
                f"was read in the zone {upload.timezone}, and {person} lives in "
                f"{person.home.timezone}; retract it, and upload it again for {person}"
            )
    # Segments come in order, and each meets few pieces.
    piece = lru_cache(_OPEN_PIECES)(lambda checksum: Recording.from_bytes(read(checksum)))
    for position, segment in enumerate(segments):
        if segment.participant:
            _check_one_wrist(segment, [*beside, *segments[:position]], piece)


def check_heard_in(homes: Sequence[Home], heard: Collection[str]) -> None:
    if heard and not any(home.lists_any(heard) for home in homes):
        where = f"the home {homes[0]}" if len(homes) == 1 else "any home of the study"
        raise InputError(f"has no gateway of {where}, only {', '.join(heard)}")


def mark_signals(study: Study, segments: Iterable[Segment], homes: Iterable[Home] = ()) -> None:
    """Mark all that reads these segments, which have come or gone, and any more `homes`."""
    periods = defaultdict(list)
    for segment in segments:
        periods[segment.participant].append((segment.start, segment.end))
    marking.mark_walks(study, merged(span for own in periods.values() for span in own))
    for home in {*homes, *(person.home for person in periods if person)}:
        marking.mark_candidates(home, only_assessed=True)
        marking.mark_localisers(home)
    for person, recorded in periods.items():
        if person:
            marking.mark_days(person, recorded)


def _during(assignments: Iterable[Assignment], period: _Span) -> list[Assignment]:
    return [one for one in assignments if one.period[0] < period[1] and one.period[1] > period[0]]


def _spelling(person: Participant, name: str) -> str:
    """Files that differ in a name's case still hold one wrist."""
    known = Segment.objects.of(person).values_list("wearable", flat=True).distinct()
    return find_name(name, known) or name


def _shares(
    span: _Span, wearers: Sequence[tuple[_Span, Participant]]
) -> Iterator[tuple[_Span, Participant | None]]:
    for (start, end), person in wearers:
        if max(start, span[0]) < min(end, span[1]):
            yield (max(start, span[0]), min(end, span[1])), person
    for rest in outside(*span, [period for period, _ in wearers]):
        yield rest, None


def _part(whole: Segment, span: _Span, person: Participant | None, wearable: str) -> Segment:
    part = copy(whole)
    part.start, part.end = span
    part.participant, part.wearable = person, wearable
    return part


def _check_one_wrist(
    segment: Segment, unsaved: Sequence[Segment], piece: Callable[[str], Recording]
) -> None:
    """Refuse two wrists, or two people, passing as one wearable: their mixture would be neither."""
    stored = Segment.objects.filter(participant=segment.participant, wearable=segment.wearable)
    stored = stored.overlapping(segment.start, segment.end).exclude(upload=segment.upload)
    beside = [
        one
        for one in unsaved
        if one.source != segment.source
        and (one.participant_id, fold(one.wearable))
        == (segment.participant_id, fold(segment.wearable))
        and one.start < segment.end
        and one.end > segment.start
    ]
    for other in [*stored.exclude(checksum=segment.checksum), *beside]:
        if segment.contradicts(other, piece):
            raise InputError(
                "disagrees with the stored file of this name; if that one is wrong, retract it"
                if other.upload.name == segment.upload.name
                else f"disagrees with {other.upload} on the signals of one wearable; "
                "if they are two wrists, give each its own wearable's name"
            )
