"""Cuts one person out of a study's uploads, and leaves everyone else's signals as they were."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from django.core.files.base import ContentFile
from django.db.models import Q
from django.utils import timezone

from clinic import storage
from clinic.models import LabelSet, Participant, Segment, Upload, User
from clinic.pipeline import marking
from clinic.services import chunks, ownership
from localisation import intervals
from localisation.home import find_name
from localisation.recording import Recording
from localisation.steps import STEP_MS, merged, step_at, time_of
from localisation.survey import Survey, each_minute

_READ = (Upload.State.STORED, Upload.State.RETRACTED)


@dataclass
class Cut:
    """The uploads that held them, and the files that are to go once the rows have."""

    uploads: set[int] = field(default_factory=set)
    shared: set[int] = field(default_factory=set)  # those of them that stay, for others
    originals: set[str] = field(default_factory=set)
    pieces: set[str] = field(default_factory=set)


def cut_out(person: Participant, user: User) -> Cut:
    cut, uploads = Cut(), person.study.uploads.order_by("pk")
    for pk in _suspects(person):
        _cut_upload(uploads.get(pk=pk), person, user, cut)
    # A file that was retracted, and sent again for the right person, is theirs under both names.
    twins = uploads.filter(checksum__in=cut.originals, state=Upload.State.RETRACTED)
    unread = uploads.filter(participant=person).exclude(state__in=_READ)
    for upload in [*twins.exclude(pk__in=cut.uploads), *unread]:
        _remove(upload, cut)
    others = Upload.objects.filter(checksum__in=cut.originals, state__in=_READ)
    cut.originals -= set(others.exclude(pk__in=cut.shared).values_list("checksum", flat=True))
    kept = Segment.objects.filter(checksum__in=cut.pieces)
    cut.pieces -= set(kept.values_list("checksum", flat=True))
    return cut


def _suspects(person: Participant) -> Iterator[int]:
    """Yield the uploads that have time which is, or may be, theirs."""
    segments = Segment.objects.filter(Q(participant=person) | Q(participant=None))
    timed = set(segments.filter(upload__study=person.study).values_list("upload", flat=True))
    uploads = person.study.uploads.filter(state__in=_READ).order_by("pk")
    for pk, owners, report in list(uploads.values_list("pk", "owners", "report")):
        named = any(owner.get("participant") == person.pk for owner in owners.values())
        if pk in timed or named or set(report["wearables"]) - set(owners):
            yield pk


def _cut_upload(upload: Upload, person: Participant, user: User, cut: Cut) -> None:
    """Go by whose each part would be: one that is retracted or contested is stored as nobody's."""
    theirs = _unread_wearables(upload, person)
    for name in theirs:
        upload.report["wearables"].remove(name)
    for source, pieces in ownership.pieces_of(upload).items():
        shares = ownership.share_out(upload, source, pieces)
        by_name = person if find_name(source, [person.code]) else None
        rest = [one for one in shares if (one.participant or by_name) != person]
        if len(rest) < len(shares):
            theirs.append(source)
            mixed = {one.checksum for one in shares if (one.participant or by_name) == person}
            cut.pieces |= mixed
            _keep_only(upload, source, rest, mixed)
    moving = upload.segments.filter(participant=person).update(participant=None)
    if theirs:
        cut.uploads.add(upload.pk)
        cut.originals.add(upload.checksum)
        if not upload.segments.exists():
            _remove(upload, cut)
            return
        cut.shared.add(upload.pk)
        _remove_repeats(upload, cut)
        words = "erased someone's part of it, and destroyed the file as it came"
        upload.history.append([timezone.now().isoformat(), user.username, words])
        upload.save()
    if theirs or moving:
        marking.mark_wearers(upload)


def _unread_wearables(upload: Upload, person: Participant) -> list[str]:
    """An import reads only the wearables that are listed, but the file has the others too."""
    surveys = upload.surveyed().values()
    edges = min(one.start_ms for one in surveys), max(one.end_ms for one in surveys)
    period = time_of(edges[0] // STEP_MS), time_of(edges[1] // STEP_MS)
    return [
        name
        for name in upload.report["wearables"]
        if name not in upload.surveys
        if find_name(name, [person.code])
        or person in [a.participant for a in ownership.assignments_of(upload, name, period, None)]
    ]


def _keep_only(upload: Upload, source: str, rest: Sequence[Segment], mixed: set[str]) -> None:
    """Replace a wearable's segments. Those that shared a piece with the person get their own."""
    in_use = upload.state == Upload.State.STORED and not upload.problem
    upload.segments.filter(source=source).delete()
    kept, minutes = [], []
    for segment in sorted(rest, key=lambda one: one.start):
        whole = Recording.from_bytes(storage.read(segment.checksum))
        recording = whole.between(step_at(segment.start), step_at(segment.end))
        if recording.is_empty:
            continue
        if segment.checksum in mixed:
            data = recording.to_bytes()
            segment.checksum = storage.checksum_of(data)
            storage.store(segment.checksum, ContentFile(data))
        segment.participant = segment.participant if in_use else None
        kept.append(segment)
        minutes.append(each_minute(recording))
    Segment.objects.bulk_create(kept)
    labels = upload.labels.pop(source, [])
    if not kept:
        del upload.surveys[source]
        upload.owners.pop(source, None)
        upload.report["wearables"].remove(source)
        return
    spans = merged((step_at(one.start), step_at(one.end)) for one in kept)
    upload.surveys[source] = asdict(Survey.of(minutes, spans[0][0], spans[-1][1]))
    if rows := [*intervals.within(labels, a * STEP_MS, b * STEP_MS) for a, b in spans]:
        upload.labels[source] = rows


def _remove(upload: Upload, cut: Cut) -> None:
    cut.uploads.add(upload.pk)
    chunks.remove(upload.pk)
    cut.pieces |= set(upload.segments.values_list("checksum", flat=True))
    LabelSet.objects.filter(versions__upload=upload).delete()
    _remove_repeats(upload, cut)
    upload.delete()


def _remove_repeats(upload: Upload, cut: Cut) -> None:
    for repeat in Upload.objects.filter(original=upload):
        _remove(repeat, cut)
