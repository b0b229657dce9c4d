import io
import zipfile
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from benchmarks.states.durations import FIRST_DAY, Walker
from clinic import queries
from clinic.models import Study, Transition, Visit, Window, WindowFinding
from clinic.pipeline import marking

DAYS = 7
AWKWARD = 'a "quoted",\nline of ünicode'


@pytest.fixture
def study(nurse, run):
    """A week of two people's made-up walks, with findings, and something in every table."""
    study = Study.objects.get()
    study.participants.update(enrolled=FIRST_DAY, ended=FIRST_DAY + timedelta(DAYS - 1), age=70)
    for seed, person in enumerate(study.participants.order_by("code")):
        walker = Walker(DAYS, crossings=8, off_share=0.25, changes_on_day=3, lasting_slowdown=seed)
        history = walker.history(person.code, np.random.default_rng(seed), diary=True)
        _store(person, history)
    person.doses.create(time=history.states.start[0], drug="levodopa", dose_mg=100)
    person.changes.create(date=FIRST_DAY, note=AWKWARD)
    person.excluded.create(start=history.states.start[3], end=history.states.end[3], reason="Leeds")
    Window.objects.filter(day__participant=person, start=history.states.start[3]).update(
        fault="excluded", unusable_reason="Excluded: Leeds"
    )
    for name, first_day in (("Baseline", 0), ("Week 1", 3)):
        study.periods.create(name=name, first_day=first_day, last_day=first_day + 2)
    marking.mark_study(study)
    run("nightly")
    WindowFinding.objects.filter(window__day__participant=person).update(
        off_probability=0.12345, no_probability_reason=""
    )
    person.alerts.create(
        kind="no_data", first=FIRST_DAY, raised=FIRST_DAY, evidence="PD1", due_at=timezone.now()
    )
    Study.objects.get().jobs.update(state="done")
    return study


def _store(person, history):
    (spell,) = history.spells
    setup = person.home.setups.get()
    for day, windows in spell.windows.groupby("date"):
        stored = person.days.create(date=day, setup=setup, inputs={"signals": [["w", "x", 0, 1]]})
        windows = windows.drop(columns="date").assign(
            worn_s=[{f"{person}-left": 14400.0, f"{person}-right": n} for n in (0, 9e3, 9e3, 9e3)],
            gateways=[{"hall": {"status": "sound", "shift_db": 0.5}}] * 4,
            room_s=[{"kitchen": 14400.0}] * 4,
        )
        for model, rows in (
            (Window, windows),
            (Transition, spell.crossings[spell.crossings.start.dt.date == day]),
            (Visit, windows[["start", "end"]].assign(room="kitchen", confidence=0.9)),
        ):
            model.objects.bulk_create(model(day=stored, **row) for row in queries.records(rows))
    person.states.bulk_create(
        person.states.model(participant=person, **row) for row in queries.records(history.states)
    )


@pytest.fixture
def unzip():
    def unzip(response):
        assert response["Content-Type"] == "application/zip"
        with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    return unzip


@pytest.fixture
def download(client, unzip):
    def download(**query):
        return unzip(client.get(f"/studies/{Study.objects.get().pk}/exports/download/", query))

    return download
