"""Imports a study folder: all of it or none, adding what is new and changing nothing else."""

from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import pandas as pd
from django.conf import settings
from django.db import transaction

from clinic import queries
from clinic.database import lock
from clinic.endpoints import periods_of
from clinic.models import (
    ROLES,
    AnalysisPeriod,
    Dose,
    ExcludedPeriod,
    Home,
    Participant,
    RecordedState,
    Segment,
    Study,
    Upload,
    User,
)
from clinic.pipeline import marking
from clinic.services import (
    audit,
    folder_labels,
    folder_recordings,
    intake,
    ownership,
    periods,
    records,
    sheets,
)
from localisation.errors import InputError, naming
from localisation.home import find_name, fold
from medstate.history import ROOM_USE_ONLY
from medstate.study_description import ALWAYS
from medstate.study_folder import StudyFolder, read_study_folder

_UPDATED = ("ended", "usual_doses")  # these are not known when someone enrols


@dataclass
class Outcome:
    study: Study
    added: Counter[str] = field(default_factory=Counter)  # by singular noun
    notes: list[str] = field(default_factory=list)  # what was left out or kept, and why


def import_study(path: Path, owner: User | None = None) -> Outcome:
    """Import a folder, or raise InputError with nothing stored."""
    folder = read_study_folder(path)
    with lock("import"), intake.scratch_folder(settings.DATA / "importing") as scratch:
        staged = folder_recordings.stage_all(folder, Study.named(folder.description.name), scratch)
        with transaction.atomic():
            outcome = _Import(folder, owner).run(staged)
            for file in staged.values():
                file.keep_files()
    return outcome


class _Import:
    def __init__(self, folder: StudyFolder, owner: User | None) -> None:
        self.folder, self.owner = folder, owner
        description = folder.description
        chosen = asdict(description.rules)
        study = Study.named(description.name) or Study.objects.create(
            name=description.name, simulated=description.simulated, settings=chosen
        )
        if study.simulated != description.simulated:
            kind = "simulated" if study.simulated else "real"
            raise InputError(f"study.toml: a study of {kind} people is already named {study}")
        self.study, self.outcome = study, Outcome(study)
        self.outcome.notes += [f"study.toml: {key} is ignored" for key in description.ignored]
        if study.rules != description.rules:
            self.outcome.notes.append("study.toml: the stored settings differ, and were kept")
        if study.thresholds != description.thresholds:  # they change no stored measure
            study.alert_settings = asdict(description.thresholds)
            study.save(update_fields=["alert_settings"])
            self.outcome.added["threshold list"] = 1
        self.changed_homes: set[Home] = set()

    def run(self, staged: folder_recordings.Staged) -> Outcome:
        if self.owner:
            self.study.members.update_or_create(
                user=self.owner, defaults=dict.fromkeys(ROLES, True)
            )
        people = self._add_participants(self._add_homes())
        stored = folder_recordings.store_all(self.folder, staged, people, self.owner)
        self.outcome.added["recording"] = len(stored.segments)
        self.outcome.notes += [*stored.notes, *self.folder.notes]
        taught = self._add_labels(people, stored.labels)
        self._add_rows(RecordedState, "medication.csv", self.folder.states, people)
        self._add_rows(Dose, "doses.csv", self.folder.doses, people)
        self._correct_excluded(people)
        self._add_rows(ExcludedPeriod, "excluded.csv", self.folder.excluded, people)
        if self.outcome.added["excluded period"] or self.outcome.added["correction"]:
            self.changed_homes |= {people[code].home for code in self.folder.excluded.participant}
        if +self.outcome.added:
            self._mark(stored.segments, taught)
        self._add_periods()
        return self.outcome

    def _add_periods(self) -> None:
        """Once a study has periods they are amended on its page, which asks for the reason."""
        described, stored = self.folder.description.periods, periods_of(self.study)
        if not stored:
            for one in described:
                with naming(f"study.toml: the period {one.name}"):
                    periods.save(AnalysisPeriod(study=self.study, **asdict(one)))
            self.outcome.added["period"] = len(described)
        elif described and described != stored:
            self.outcome.notes.append("study.toml: the stored periods differ, and were kept")

    def _add_homes(self) -> dict[str, Home]:
        known, homes = {fold(home.name): home for home in self.study.homes.all()}, {}
        for name, setups in self.folder.description.homes.items():
            timezone = setups[ALWAYS].timezone
            home = known.get(fold(name)) or self.study.homes.create(name=name, timezone=timezone)
            if home.timezone != timezone:
                raise InputError(f"study.toml: the home {name} is stored in {home.timezone}")
            for applies_from, described in setups.items():
                fields = {k: v for k, v in asdict(described).items() if k != "timezone"}
                setup, new = home.setups.get_or_create(applies_from=applies_from, defaults=fields)
                if new:
                    self.outcome.added["home set-up"] += 1
                    self.changed_homes.add(home)
                    if why := setup.why_untimed(None):
                        self.outcome.notes.append(f"home {setup}: {why}. {ROOM_USE_ONLY}")
                    if setup.is_a_change:
                        self.outcome.notes.append(f"the home {setup} needs labels of its own")
                elif setup.describe().pairs != described.pairs and described == replace(
                    setup.describe(), pairs=described.pairs
                ):  # pairs only choose what is reported, so nothing is lost
                    home.setups.filter(pk=setup.pk).update(pairs=described.pairs)
                    self.outcome.added["pair list"] += 1
                    self.changed_homes.add(home)
                elif setup.describe() != described:
                    self.outcome.notes.append(
                        f"study.toml: the stored set-up of {setup} differs, and was kept; "
                        f"to change it from a date, add [[homes.{name}.changes]]"
                    )
            homes[name] = home
        return homes

    def _add_participants(self, homes: dict[str, Home]) -> dict[str, Participant]:
        known = {fold(person.code): person for person in self.study.participants.all()}
        table, people = self.folder.participants, {}
        for code in audit.erased_codes(self.study):
            if find_name(code, table.index):
                raise InputError(
                    f"participants.csv: {code} has been erased; take them, and their files, "
                    "out of the folder"
                )
        for code, row in zip(
            table.index, queries.records(table.drop(columns="partner")), strict=True
        ):
            row["home"] = homes[row["home"]]
            person = known.get(fold(code)) or self.study.participants.create(code=code, **row)
            if person.home != row["home"]:
                raise InputError(f"participants.csv: {code} is stored in the home {person.home}")
            differing = [name for name, value in row.items() if getattr(person, name) != value]
            if news := {name: row[name] for name in differing if name in _UPDATED}:
                Participant.objects.filter(pk=person.pk).update(**news)
                self.outcome.added["participant update"] += 1
            if differing := [name for name in differing if name not in _UPDATED]:
                self.outcome.notes.append(
                    f"participants.csv: {code} keeps the stored {', '.join(differing)}"
                )
            self.outcome.added["participant"] += fold(code) not in known
            people[code] = person
        for code, partner in table.partner[table.partner != ""].items():
            unpartnered = Participant.objects.filter(pk=people[code].pk, partner=None)
            unpartnered.update(partner=people[partner])
        return people

    def _add_labels(
        self, people: dict[str, Participant], inside_recordings: list[folder_labels.Labelled]
    ) -> set[Home]:
        """Return the homes that have new labels."""
        files = [(people[code], name, t, None) for (code, name), t in self.folder.labels.items()]
        labelled = [*files, *inside_recordings]
        added = [new for one in labelled if (new := folder_labels.add(one, self.owner))]
        self.outcome.added["label set"] = len(added)
        self.outcome.notes += folder_labels.withdraw_replaced(self.folder, people, added)
        self.outcome.notes += folder_labels.faults(added)
        homes = {new.label_set.home for new in added}
        for home in sorted(homes - self.changed_homes, key=str):
            if all(setup.localiser() for setup in home.setups.all()):
                self.outcome.notes.append(
                    f"the home {home} keeps its localiser; `homegait retrain` uses the new labels"
                )
        return homes

    def _correct_excluded(self, people: dict[str, Participant]) -> None:
        """A mistyped end would hide alerts, so a row with a stored start replaces that period."""
        rows = self.folder.excluded.sort_values("end").drop_duplicates(
            ["participant", "start"], keep="last"
        )
        for row in rows.itertuples():
            same = people[row.participant].excluded.filter(start=row.start)
            listed = ExcludedPeriod(start=row.start, end=row.end, reason=row.reason)
            if records.is_corrected(listed, records.corrected(people[row.participant])):
                continue
            if not same.filter(end=row.end, reason=row.reason).exists():
                self.outcome.added["correction"] += same.update(end=row.end, reason=row.reason)

    def _add_rows(
        self,
        model: type[RecordedState | Dose | ExcludedPeriod],
        file: str,
        table: pd.DataFrame,
        people: dict[str, Participant],
    ) -> None:
        merge = records.merge(model, table.assign(participant=table.participant.map(people)))
        if merge.corrected:
            self.outcome.notes.append(f"{file}: {merge.corrected_note}")
        self.outcome.added[str(model._meta.verbose_name)] = len(merge.new)
        if merge.unlisted:
            self.outcome.notes.append(
                f"{file}: {merge.unlisted} stored rows are not in it, and were kept"
            )
        if model is not ExcludedPeriod:  # the folder has them too, so they outlast any sheet
            sheets.release(model, merge.known)

    def _mark(self, segments: dict[Upload, list[Segment]], taught: set[Home]) -> None:
        new = [*own for own in segments.values()]
        ownership.mark_signals(self.study, new, self.changed_homes | taught)
        for home in self.changed_homes:
            marking.mark_days_of_home(home)
        marking.mark_study(self.study)
