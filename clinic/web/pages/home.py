"""What the page of one home shows, and how far it is from trusted results."""

from dataclasses import dataclass

from django.urls import reverse

from clinic import queries
from clinic.models import Assignment, Home, Job, Labels, Localiser, Walk
from clinic.web.charts.plan import plan_of


@dataclass(frozen=True)
class Step:
    words: str
    done: bool
    url: str


class HomePage:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.setups = [(one, one.localiser()) for one in home.setups.reverse()]
        self.setup, self.localiser = self.setups[0]
        self.candidate = self.setup.candidate()
        trained = self.localiser or self.candidate
        self.verdict = trained and trained.verdict()
        described = self.setup.describe()
        self.plan = plan_of(described, _gateway_rooms(trained, described.rooms) if trained else {})
        self.untimed = self.setup.why_untimed(self.localiser)
        self.residents = list(home.participants.order_by("code"))
        worn = Assignment.objects.filter(participant__home=home).select_related("participant")
        self.assignments = list(worn)
        self.walks = list(home.walks.select_related("author").order_by("-pk"))
        self.is_busy = Job.objects.for_teaching(home).unfinished().exists()
        self.steps = self._steps()
        self.next = next((step for step in self.steps if not step.done), None)

    def _steps(self) -> list[Step]:
        home, setup, taught = self.home, self.setup, bool(self.localiser)
        finished = (walk for walk in self.walks if walk.state == Walk.State.FINISHED)
        walks = [walk for walk in finished if walk.start and walk.start >= setup.begins]
        versions = Labels.objects.filter(label_set__home=home, status__in=Labels.STANDING)
        labels = [one for one in versions if one.span_ms[1] > 1000 * setup.begins.timestamp()]
        approved = any(one.status == Labels.Status.APPROVED for one in labels)
        walk_url = reverse("walk", args=[walks[0].pk]) if walks else "#walks"
        has_bands = bool(self.assignments) or any(one.segments.exists() for one in self.residents)
        return [
            Step("Describe the home", True, reverse("setup", args=[setup.pk])),
            Step("Enrol its participants", bool(self.residents), reverse("enrol", args=[home.pk])),
            Step("Assign their wearables", has_bands, reverse("assign", args=[home.pk])),
            Step("Walk through it", taught or bool(walks or labels), "#walks"),
            Step("Upload the walk's recording", taught or bool(labels), walk_url),
            Step("Have the labels approved", taught or approved, walk_url),
            Step("Accept the localiser", taught, reverse("acceptance", args=[setup.pk])),
        ]


def _gateway_rooms(trained: Localiser, rooms: tuple[str, ...]) -> dict[str, str]:
    """A candidate may have learnt other `rooms`, if the set-up has just been corrected."""
    try:
        learnt = queries.load_localiser(trained.checksum)
    except FileNotFoundError:  # a candidate is being replaced, or this page must start a new walk
        return {}
    loudest = zip(learnt.home.gateways, learnt.calibration.loudest_rooms(), strict=True)
    found = {name: learnt.home.rooms[room] for name, room in loudest if room is not None}
    return found if learnt.home.rooms == rooms else {}
