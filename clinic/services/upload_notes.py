"""What someone who sent a recording should know of it, on a page or at the command line."""

from collections.abc import Iterator

from clinic.models import Setup, Upload
from localisation.home import find_name
from localisation.readers.text import set_aside
from localisation.steps import STEP_MS, time_of
from localisation.survey import Survey
from localisation.verdict import SILENT_SHARE

_SHORTEST_JUDGED_S = 600  # in less, someone may not have come within a gateway's range
_WHOLE_ENOUGH = 0.9


def notes_on(upload: Upload) -> list[str]:
    notes = [set_aside(rows, cause) for cause, rows in upload.report["set_aside"].items()]
    units = set(upload.report["acceleration_units"]) - {"g"}
    notes += [f"acceleration converted from {unit} to g" for unit in sorted(units)]
    for source, survey in upload.surveyed().items():
        which = f"{source}: " if len(upload.surveys) > 1 else ""
        notes += [which + note for note in _signals(survey, setups_of(upload, source))]
    others = upload.study.uploads.filter(state=Upload.State.STORED, pk__lt=upload.pk)
    if other := others.filter(checksum=upload.checksum).first():
        notes.append(f"is the same file as {other}, with another start or zone; both are kept")
    elif not upload.stamp and others.filter(name=upload.name).exists():
        notes.append("was imported before with other rows; those are kept too")
    return notes


def setups_of(upload: Upload, source: str) -> list[Setup]:
    """Return the set-ups of the homes in which a wearable was recorded, as far as that is known."""
    worn = upload.segments.filter(source=source).exclude(participant=None)
    homes = set(worn.values_list("participant__home", flat=True))
    survey, setups = upload.surveyed()[source], []
    homes = homes or ({upload.home_id} if upload.home_id else _heard_in(upload, survey))
    for home in upload.study.homes.filter(pk__in=homes):
        times = (time_of(ms // STEP_MS) for ms in (survey.start_ms, survey.end_ms - 1))
        setups += [home.setup_on(time.astimezone(home.zone).date()) for time in times]
    return list(dict.fromkeys(setups))


def _heard_in(upload: Upload, survey: Survey) -> set[int]:
    """Return the home that lists the gateways which heard it, if only one does."""
    every = upload.study.homes.prefetch_related("setups")
    homes = {home.pk for home in every if home.lists_any(survey.heard_s)}
    return homes if len(homes) == 1 else set()


def _signals(survey: Survey, setups: list[Setup]) -> Iterator[str]:
    listed, recorded_s = [*one.gateways for one in setups], sum(survey.recorded_s)
    if listed and (unknown := [name for name in survey.heard_s if not find_name(name, listed)]):
        yield f"gateways that the home does not list are not used: {', '.join(unknown)}"
    if recorded_s < _SHORTEST_JUDGED_S:
        return
    heard = [name for name, s in survey.heard_s.items() if sum(s) >= SILENT_SHARE * recorded_s]
    for name in dict.fromkeys(listed) if survey.heard_s else ():
        if not find_name(name, heard):
            how = "next to nothing" if find_name(name, survey.heard_s) else "nothing"
            yield f"the gateway {name} heard {how} in this file, and may be dead"
    if survey.coverage < _WHOLE_ENOUGH:
        yield f"{1 - survey.coverage:.0%} of the time from its first row to its last has no rows"
