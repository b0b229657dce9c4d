"""One row for each thing that the nightly work keeps up to date."""

from typing import Self

from django.db import models

from clinic.models.exports import SnapshotRequest
from clinic.models.homes import Home, Setup
from clinic.models.participants import Participant
from clinic.models.studies import Study
from clinic.models.uploads import Upload
from clinic.models.walks import Walk

LANES = ("uploads", "training", "snapshots", "results")


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(state__in=[Job.State.WAITING, Job.State.QUEUED, Job.State.RUNNING])

    def failed(self) -> Self:
        return self.filter(state=Job.State.FAILED)

    def of_results(self) -> Self:
        return self.filter(stage__gte=Job.Stage.LOCALISER)

    def for_teaching(self, home: Home) -> Self:
        """Return what stands between a home's walk and its report."""
        own = models.Q(setup__home=home) | models.Q(walk__home=home)
        uploads = models.Q(upload__isnull=False) & (
            models.Q(upload__home=home) | models.Q(upload__home=None)
        )
        return self.filter(own | uploads, study=home.study_id, stage__lt=Job.Stage.LOCALISER)

    def hurried(self, lane: str) -> Self:
        """Return the work that does not wait for the night. Lanes do not wait for each other."""
        if lane == "results":
            return self.unfinished().filter(hurried=True)
        if lane == "uploads":
            return self.unfinished().filter(stage__lt=Job.Stage.CANDIDATE)
        stage = Job.Stage.CANDIDATE if lane == "training" else Job.Stage.SNAPSHOT
        return self.unfinished().filter(stage=stage)

    def out_of_date(self) -> Self:
        # Naming the states, and not excluding one, lets the index find them among years of jobs.
        return self.filter(state__in=[state for state in Job.State if state != Job.State.DONE])


class Job(models.Model):
    class Stage(models.IntegerChoices):
        """In the order in which they run, spaced so that others can come between."""

        UPLOAD = 4
        WEARERS = 8
        WALK = 12
        CANDIDATE = 16
        SNAPSHOT = 18
        LOCALISER = 20
        DAY = 40
        SILENCE = 50
        STUDY = 60

    class State(models.TextChoices):
        WAITING = "waiting"
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    study = models.ForeignKey(Study, models.CASCADE, related_name="jobs")
    stage = models.PositiveSmallIntegerField(choices=Stage)
    key = models.CharField(max_length=60, unique=True)
    setup = models.ForeignKey(Setup, models.CASCADE, null=True, related_name="jobs")
    participant = models.ForeignKey(Participant, models.CASCADE, null=True, related_name="jobs")
    date = models.DateField(null=True)
    upload = models.ForeignKey(Upload, models.CASCADE, null=True, related_name="jobs")
    walk = models.ForeignKey(Walk, models.CASCADE, null=True, related_name="jobs")
    snapshot = models.ForeignKey(SnapshotRequest, models.CASCADE, null=True, related_name="jobs")

    state = models.CharField(max_length=8, choices=State, default=State.WAITING)
    hurried = models.BooleanField(default=False, help_text="Someone at a page is waiting for it.")
    attempts = models.PositiveSmallIntegerField(default=0)
    message = models.TextField(blank=True)
    version = models.PositiveSmallIntegerField(default=0, help_text="Of the stage's method.")
    fingerprint = models.CharField(max_length=64, help_text="Of the stored result's inputs.")
    finished_at = models.DateTimeField(null=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["state", "study", "stage"]),
            models.Index(fields=["stage", "version"]),
            models.Index(fields=["study", "finished_at"]),
        ]

    def __str__(self) -> str:
        if subject := self.upload or self.walk or self.snapshot:
            return str(subject)
        if self.setup:
            return f"home {self.setup}"
        if self.participant:
            return f"{self.participant} on {self.date}"
        return "missing data" if self.stage == Job.Stage.SILENCE else "ON/OFF states"
