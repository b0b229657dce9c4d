"""What is shown of uploads: a line for each, and one's whole report."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from django.db.models import Max, Min

from clinic.models import Job, Localiser, Segment, Upload, Walk
from clinic.pipeline.training import Training
from clinic.services.upload_notes import notes_on, setups_of
from clinic.web.charts.style import Figure
from clinic.web.charts.survey import survey_figure
from localisation.home import find_name
from localisation.survey import Survey


@dataclass(frozen=True)
class Share:
    """The part of a wearable's recording that is one person's, or nobody's."""

    source: str
    pk: int | None
    code: str | None
    start: datetime
    end: datetime
    walk: bool  # the band was worn for one then


@dataclass(frozen=True)
class Line:
    upload: Upload
    shares: list[Share]
    job_state: str

    @property
    def status(self) -> tuple[str, str]:
        """Its style and its words."""
        upload, states = self.upload, Upload.State
        if self.job_state == Job.State.FAILED:
            return "attention", "Could not be checked"
        if self.job_state and upload.state in (states.CHECKING, states.STORED):
            return "in-hand", "Being checked"
        if upload.state == states.STORED:
            if upload.problem:
                return "attention", "Not used"
            owned = [bool(share.pk or share.walk) for share in self.shares]
            return ("quiet", "Stored") if all(owned) else ("look", _UNOWNED[any(owned)])
        styles = {states.REFUSED: "attention", states.RECEIVING: "look"}
        return styles.get(states(upload.state), "unknown"), upload.get_state_display()

    @property
    def people(self) -> list[str]:
        return sorted({one.code or "A walk" for one in self.shares if one.code or one.walk})

    @property
    def first(self) -> datetime | None:
        zone = ZoneInfo(self.upload.timezone)
        return min((share.start.astimezone(zone) for share in self.shares), default=None)


_UNOWNED = {True: "Stored, partly nobody's", False: "Stored, nobody's"}


def listed(uploads: Sequence[Upload]) -> list[Line]:
    shares = defaultdict(list)
    theirs = Walk.objects.filter(home__study__in={one.study_id for one in uploads}).defer("taps")
    walks = [(*walk.period, walk.wearables) for walk in theirs if walk.period]
    fields = "upload", "source", "wearable", "participant", "participant__code"
    rows = Segment.objects.filter(upload__in=uploads).values_list(*fields)
    spans = rows.annotate(first=Min("start"), last=Max("end")).order_by("first")
    for pk, source, wearable, owner, code, start, end in spans:
        walked = any(
            first < end and last > start and find_name(wearable, worn)
            for first, last, worn in walks
        )
        shares[pk].append(Share(source, owner, code, start, end, walked))
    behind = dict(
        Job.objects.out_of_date().filter(upload__in=uploads).values_list("upload", "state")
    )
    return [Line(one, shares[one.pk], behind.get(one.pk, "")) for one in uploads]


@dataclass(frozen=True)
class Wearable:
    source: str
    survey: Survey
    shares: list[Share]
    heard: list[tuple[str, float, bool]]  # a gateway, its share of the time, and if it is listed
    figure: Figure

    @property
    def recorded_s(self) -> int:
        return sum(self.survey.recorded_s)

    @property
    def acceleration_share(self) -> float:
        return sum(self.survey.acceleration_s) / self.recorded_s


class UploadPage:
    def __init__(self, upload: Upload) -> None:
        self.upload, (self.line,) = upload, listed([upload])
        self.is_busy = self.line.job_state not in ("", Job.State.FAILED)
        self.is_whole = upload.received == upload.size
        self.notes = notes_on(upload) if upload.surveys else []
        self.wearables = [self._wearable(*one) for one in upload.surveyed().items()]
        self.history = [(datetime.fromisoformat(time), *rest) for time, *rest in upload.history]
        people = {share.pk for share in self.line.shares}
        days = Job.objects.unfinished().filter(study=upload.study, participant__in=people - {None})
        self.is_waiting = days.exists()
        pieces = set(upload.segments.values_list("checksum", flat=True))
        accepted = Localiser.objects.filter(setup__home__study=upload.study, withdrawn="")
        taught = accepted.exclude(accepted_at=None).values_list("setup__home__name", "inputs")
        self.taught = sorted({name for name, one in taught if pieces & Training.pieces_in(one)})

    def _wearable(self, source: str, survey: Survey) -> Wearable:
        known = [*one.gateways for one in setups_of(self.upload, source)]
        silent = [name for name in known if survey.heard_s and not find_name(name, survey.heard_s)]
        spelt = {find_name(name, known) or name: own for name, own in survey.heard_s.items()}
        heard_s = spelt | {name: [0] * len(survey.recorded_s) for name in silent}
        heard = [
            (name, sum(seconds) / sum(survey.recorded_s), not known or bool(find_name(name, known)))
            for name, seconds in sorted(heard_s.items())
        ]
        shares = [share for share in self.line.shares if share.source == source]
        figure = survey_figure(survey, heard_s, ZoneInfo(self.upload.timezone))
        return Wearable(source, survey, shares, heard, figure)
