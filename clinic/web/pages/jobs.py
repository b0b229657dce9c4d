"""Jobs, in words."""

from collections.abc import Iterable
from dataclasses import dataclass

from clinic.models import Job

NOT_BEGUN = (Job.State.WAITING, Job.State.QUEUED)
_STAGES = {
    Job.Stage.UPLOAD: ("Check the file {}", "file to check", "files to check"),
    Job.Stage.WEARERS: ("Find whose {} is", "file to share out", "files to share out"),
    Job.Stage.WALK: ("Match to its recording: {}", "walk to match", "walks to match"),
    Job.Stage.CANDIDATE: (
        "Train and test a localiser for the {}",
        "home to train",
        "homes to train",
    ),
    Job.Stage.SNAPSHOT: ("Lock a snapshot", "snapshot to lock", "snapshots to lock"),
    Job.Stage.LOCALISER: ("See that the {} has a localiser", "home to look at", "homes to look at"),
    Job.Stage.DAY: ("Find the rooms and walks of {}", "day to analyse", "days to analyse"),
    Job.Stage.SILENCE: ("Look for data that has not come", "check for missing data", ""),
    Job.Stage.STUDY: ("Bring measures, states and alerts up to date", "study to sum up", ""),
}
_CAUSES = {
    "FileNotFoundError": "A stored file is missing. Tell whoever runs the server.",
    "MemoryError": "The server ran out of memory.",
    "OSError": "A file could not be read or written. The server's disk may be full.",
    "OperationalError": "The database could not be reached, or was busy.",
    "its process died": "Its process died each time. The server may be short of memory.",
}


@dataclass(frozen=True)
class Line:
    job: Job
    task: str
    status: str


def line(job: Job, hurried: bool) -> Line:
    task = _STAGES[Job.Stage(job.stage)][0].format(job)
    cause = next((words for start, words in _CAUSES.items() if job.message.startswith(start)), "")
    if job.state == Job.State.FAILED:
        return Line(job, task, cause or "It met an error in the software.")
    if job.state == Job.State.QUEUED and cause:
        return Line(job, task, f"In line for another try. {cause}")
    if job.state in NOT_BEGUN:
        soon = hurried or job.state == Job.State.QUEUED or job.stage < Job.Stage.LOCALISER
        return Line(job, task, "In line" if soon else "Tonight")
    return Line(job, task, job.message if job.state == Job.State.DONE else "Under way")


def summary(counts: Iterable[tuple[int, str, int]]) -> dict[str, list[str]]:
    """Word the numbers of jobs of each stage and state."""
    said: dict[str, list[str]] = {}
    for stage, state, count in counts:
        noun = _STAGES[Job.Stage(stage)][1 if count == 1 else 2]
        said.setdefault("waiting" if state in NOT_BEGUN else state, []).append(f"{count} {noun}")
    return said
