"""Stores staged recordings as someone's, and checks that they can be."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime

from clinic.models import Assignment, Participant, Segment, Upload, Wearable
from clinic.services.intake import StagedSegment
from localisation.errors import InputError
from localisation.home import find_name
from localisation.recording import Recording


def add_segments(
    upload: Upload,
    source: str,
    participant: Participant,
    name: str,
    staged: Sequence[StagedSegment],
) -> list[Segment]:
    """Give one of an upload's wearables to a participant, under `name`. A repeat adds nothing."""
    if earlier := upload.segments.filter(source=source).first():
        wearer = earlier.assignment.participant
        if wearer != participant:
            what = f"the wearable {source}" if source else "this recording"
            raise InputError(f"gives {participant} {what}, which is {wearer}'s in {upload}")
        return []
    assignment = _assign(participant, name, staged[0].start, staged[-1].end)
    return Segment.objects.bulk_create(
        Segment(upload=upload, source=source, assignment=assignment, **vars(one)) for one in staged
    )


def _assign(participant: Participant, name: str, start: datetime, end: datetime) -> Assignment:
    """Return the participant's assignment of a wearable, stretched to cover a period."""
    wearables = Wearable.objects.filter(study=participant.study)
    name = find_name(name, wearables.values_list("name", flat=True)) or name
    wearable, _ = wearables.get_or_create(study=participant.study, name=name)
    side = re.search(r"(?<![a-z])(left|right)(?![a-z])", name.lower())
    assignment, _ = participant.assignments.get_or_create(
        wearable=wearable, defaults={"start": start, "end": end, "wrist": side[0] if side else ""}
    )
    assignment.start = min(assignment.start, start)
    assignment.end = assignment.end and max(assignment.end, end)
    assignment.save()
    return assignment


def check_one_wrist(segment: Segment, read: Callable[[str], bytes]) -> None:
    """Refuse two wrists, or two people, passing as one wearable: their mixture would be neither."""
    others = segment.assignment.segments.overlapping(segment.start, segment.end)
    others = others.filter(pk__lt=segment.pk).exclude(checksum=segment.checksum)
    for other in others.select_related("upload"):
        both = segment, other
        if not (
            all(one.has_acceleration for one in both)
            or all(one.upload.report["has_strengths"] for one in both)
        ):
            continue
        mine, theirs = (Recording.from_bytes(read(one.checksum)) for one in both)
        if mine.samples.contradicts(theirs.samples) or mine.strengths.contradicts(theirs.strengths):
            raise InputError(
                "disagrees with the stored file of this name, which an import cannot replace"
                if other.upload.name == segment.upload.name
                else f"disagrees with {other.upload} on the signals of one wearable; "
                "if they are two wrists, name each in the column wearable of recordings.csv"
            )
