"""The two stages of a file that was sent on a page: reading it, and finding whose it is."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.conf import settings

from clinic import storage
from clinic.models import Assignment, Job, Segment, Study, Upload, Walk
from clinic.pipeline import marking
from clinic.pipeline.stage import Stage
from clinic.services import chunks, intake, labels, localisers, ownership
from localisation.errors import InputError
from localisation.home import find_name
from medstate.wearables import MAX_WEARABLES


class UploadStage(Stage[intake.StagedFile | InputError | None]):
    version = 1

    def __init__(self, job: Job) -> None:
        assert job.upload
        self.upload = job.upload

    def inputs(self) -> dict[str, Any]:
        upload = self.upload
        said = upload.timezone, upload.start, upload.home_id, upload.participant_id, upload.wearable
        return {"state": upload.state, "said": said}

    def compute(self) -> intake.StagedFile | InputError | None:
        upload = self.upload
        if upload.state != Upload.State.CHECKING:
            return None
        homes = [upload.home] if upload.home else [*upload.study.homes.prefetch_related("setups")]
        gateways = {*home.gateways for home in homes}
        _remove_abandoned_scratch()
        try:
            with intake.scratch_folder(_scratch() / str(upload.pk)) as scratch:
                file = chunks.join(upload, scratch / "file")
                request = intake.Request(file, upload.timezone, upload.start, gateways, None)
                staged = intake.stage(request, upload.study, scratch)
                ownership.check_heard_in(homes, staged.report["gateways"])
                staged.keep_files()
        except InputError as error:
            return error
        return staged

    def store(self, result: intake.StagedFile | InputError | None) -> str:
        upload = self.upload
        if isinstance(result, InputError):
            upload.state, upload.problem = Upload.State.REFUSED, str(result)
        elif result:
            Study.objects.select_for_update().get(pk=upload.study_id)  # against a twin in flight
            stored = upload.study.uploads.filter(state=Upload.State.STORED)
            upload.original = stored.filter(
                checksum=result.checksum, timezone=upload.timezone, start=upload.start
            ).first()
            upload.state = Upload.State.REPEAT if upload.original else Upload.State.STORED
            upload.checksum, upload.report = result.checksum, result.report
            self._keep(upload.original or upload, result)
            chunks.remove(upload.pk)
        upload.save()
        return ""

    def _keep(self, holder: Upload, staged: intake.StagedFile) -> None:
        """An import may have left some wearables of the same file unread."""
        for source in sorted(staged.sources.keys() - holder.surveys.keys()):
            staged.describe(source, holder)
            holder.owners[source] = self._owner(source, staged)
            pieces = staged.sources[source].pieces
            Segment.objects.bulk_create(ownership.segments_of(holder, source, pieces))
            marking.mark_wearers(holder)
        holder.save()

    def _owner(self, source: str, staged: intake.StagedFile) -> dict[str, Any]:
        """A file that was sent for someone is theirs, but for bands that are known not to be."""
        upload, person = self.upload, self.upload.participant
        owner: dict[str, Any] = {} if source else {"wearable": upload.wearable}
        if not person or len(staged.sources) > MAX_WEARABLES:
            return owner
        name, period = source or upload.wearable, staged.sources[source].period
        worn_by = {one.participant for one in ownership.assignments_of(upload, name, period, None)}
        others = upload.study.participants.exclude(pk=person.pk).values_list("code", flat=True)
        walks = Walk.objects.filter(home=person.home).values_list("wearables", flat=True)
        spare = len(staged.sources) > 1 and not worn_by and find_name(source, [*w for w in walks])
        if worn_by - {person} or find_name(source, others) or spare:
            return owner
        return owner | {"participant": person.pk}


class WearersStage(Stage[tuple[list[Segment], str]]):
    """Gives each part of a stored upload to its owner, or to whoever was assigned the wearable."""

    version = 1

    def __init__(self, job: Job) -> None:
        assert job.upload
        self.upload = job.upload
        assignments = Assignment.objects.filter(participant__study=job.study_id)
        self.assignments = list(assignments.order_by("pk").values_list())

    def inputs(self) -> dict[str, Any]:
        upload = self.upload
        return {"upload": [upload.state, upload.owners], "assignments": self.assignments}

    def compute(self) -> tuple[list[Segment], str]:
        upload, segments, problems = self.upload, list[Segment](), []
        stored = upload.state == Upload.State.STORED
        for source, pieces in ownership.pieces_of(upload).items() if stored else ():
            shares = ownership.share_out(upload, source, pieces)
            try:
                ownership.check(upload, shares, storage.read, beside=segments)
            except InputError as error:
                shares = ownership.segments_of(upload, source, pieces)
                problems.append(f"{source or 'It'} {error}.")
            segments += shares
        return segments, " ".join(problems)

    def store(self, result: tuple[list[Segment], str]) -> str:
        upload, (segments, problem) = self.upload, result
        if upload.state != Upload.State.STORED:
            return ""
        Upload.objects.filter(pk=upload.pk).update(problem=problem)
        before = list(upload.segments.select_related("participant__home"))
        gone = _shares(before) - _shares(segments)
        with localisers.following(upload, f"{upload} went to someone else"):
            upload.segments.all().delete()
            Segment.objects.bulk_create(segments)
            labels.follow_upload(upload)
        ownership.mark_signals(upload.study, [*before, *segments])
        if any(person for person, *_ in gone):  # someone's pages show what is not theirs
            marking.mark_contested(upload)
            marking.hurry(upload.study)
        return ""


def _scratch() -> Path:
    return settings.DATA / "checking"


def _remove_abandoned_scratch() -> None:
    """A worker was killed here, and its upload has since been checked elsewhere, or discarded."""
    for folder in _scratch().glob("[0-9]*"):
        if not Upload.objects.filter(pk=folder.name, state=Upload.State.CHECKING).exists():
            shutil.rmtree(folder, ignore_errors=True)


def _shares(segments: Iterable[Segment]) -> set[tuple[Any, ...]]:
    return {(one.participant_id, one.wearable, one.start, one.end) for one in segments}
