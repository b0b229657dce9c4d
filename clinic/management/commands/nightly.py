import logging
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.utils import timezone

from clinic.management.base import HomegaitCommand, counted
from clinic.models import Job, Localiser, Study
from clinic.models.jobs import LANES
from clinic.pipeline import marking
from clinic.pipeline.night import finish, run_hurried, run_night
from clinic.pipeline.runner import MAX_ATTEMPTS
from clinic.services import nights
from medstate.history import ROOM_USE_ONLY

_NOUNS = {
    Job.Stage.UPLOAD: "upload",
    Job.Stage.DAY: "day",
    Job.Stage.SILENCE: "missing-data check",
    Job.Stage.STUDY: "study result",
}


class Command(HomegaitCommand):
    help = "Do all the work that is out of date, in this process. -v 2 shows why a job failed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--only", choices=LANES, help="only this kind of what pages asked for, with no email"
        )
        parser.add_argument("--retry", action="store_true", help="also what has used up its tries")

    def handle(
        self, *args: Any, verbosity: int, only: str | None, retry: bool, **options: Any
    ) -> None:
        if verbosity > 1:
            logging.basicConfig(level=logging.INFO)
        if retry:
            marking.reopen(Job.objects.failed())
        if only:
            run_hurried(only)
            return
        began = timezone.now()
        stored = run_night()
        for localiser in Localiser.objects.filter(accepted_at__gte=began).order_by("pk"):
            self._report_training(localiser)
        for job in (
            Job.objects.of_results().filter(state=Job.State.DONE).exclude(message="").order_by("pk")
        ):
            self.note(f"{job.study}: {job}: {job.message}")
        done = counted({noun: stored[stage] for stage, noun in _NOUNS.items()})
        failed = Job.objects.failed().order_by("pk")
        if done or not failed:
            self.stdout.write(
                f"Brought up to date: {done}." if done else "Nothing was out of date."
            )
        causes = [f"{job.study}: {job}: {job.message}" for job in failed]
        causes += [f"{one}: {why}" for one in Study.objects.all() for why in finish(one.pk)]
        nights.close_finished()
        if causes:
            summary = f"{counted({'job': len(causes)})} failed; the rest is done."
            if failed.filter(attempts__gte=MAX_ATTEMPTS):
                summary += " What has used up its tries waits for `homegait nightly --retry`."
            raise CommandError("\n  ".join([summary, *causes]))

    def _report_training(self, localiser: Localiser) -> None:
        home = f"{localiser.setup.home.study}: home {localiser.setup}"
        minutes = counted({"minute": max(1, round(sum(localiser.labelled_s.values()) / 60))})
        self.stdout.write(f"{home}: learnt from {minutes} of labels.")
        if unseen := sorted(room for room, seconds in localiser.labelled_s.items() if not seconds):
            self.note(
                f"{home}: {', '.join(unseen)} had no labels, so may pass for other rooms, "
                "and spoil the timing of walks to those"
            )
        if why := localiser.setup.why_untimed(localiser):
            self.note(f"{home}: {why}. {ROOM_USE_ONLY}")
