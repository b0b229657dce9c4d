"""Grows the demo into a large study by copying its analysed days, in SQLite."""

from datetime import timedelta
from itertools import cycle

from django.db import connection, transaction
from django.db.models import Max

from clinic import models
from clinic.pipeline import marking

HOUSEHOLDS = (("PD3", "HC1"), ("PD1", "PD2"))
_PARTS = (models.Visit, models.Gap, models.Transition, models.LongCrossing, models.Window)
_UPLOADS_FROM = 10_000
_SAME_DAY = "source.{} = plan.old_{} AND date(source.{}) = plan.old_date"


@transaction.atomic
def grow(demo: models.Study, people: int, days: int) -> models.Study:
    """Give each person a demo person's days, over and over. The nightly work does the rest."""
    study = models.Study.objects.create(name="large", simulated=True)
    for name, first in (("Baseline", 0), ("Last week", days - 7)):
        study.periods.create(name=name, first_day=first, last_day=first + 6)
    plan, day_id = [], models.Day.objects.aggregate(last=Max("pk"))["last"]
    for number, codes in zip(range(people // 2), cycle(HOUSEHOLDS)):
        sources = [demo.participants.get(code=code) for code in codes]
        home = twin(sources[0].home, study=study, name=f"home-{number}")
        setup = twin(sources[0].home.setups.get(), home=home)
        localiser = twin(sources[0].home.setups.get().localiser(), setup=setup)
        for source in sources:
            old_days = list(source.days.order_by("date").values_list("pk", "date"))
            last = old_days[-1][1]
            first = last - timedelta(days - 1)
            code = f"{source.code}-{number}"
            person = twin(source, study=study, home=home, code=code, partner=None, enrolled=first)
            person.changes.create(date=last - timedelta(20), note="Dose raised")
            twin(source.assignments.get(), participant=person, wearable=code)
            ids = person.pk, source.pk
            for offset, (old_id, old_date) in zip(range(days), cycle(old_days)):
                date, day_id = first + timedelta(offset), day_id + 1
                dates = str(date), str(old_date), f"{(date - old_date).days} days"
                plan.append((day_id, old_id, *ids, setup.pk, localiser.pk, *dates))
    _copy_days(study, plan)
    marking.mark_study(study)
    return study


def _copy_days(study: models.Study, plan: list[tuple]) -> None:
    columns = (
        "day_id, old_day_id, participant_id, old_participant_id, "
        "setup_id, localiser_id, date, old_date, shift"
    )
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMP TABLE plan ({columns})")
        cursor.executemany(f"INSERT INTO plan VALUES ({', '.join(['%s'] * len(plan[0]))})", plan)

    def copy(model: type, matching: str, **special: str) -> None:
        values = {}
        for field in model._meta.concrete_fields:
            name = field.column
            if name in columns.split(", "):
                values[name] = f"plan.{name}"
            elif name in ("start", "end", "time"):
                values[name] = f'date(source."{name}", shift) || substr(source."{name}", 11)'
            elif name != "id":
                values[name] = f'source."{name}"'
        values |= special
        table, names = model._meta.db_table, ", ".join(f'"{name}"' for name in values)
        with connection.cursor() as cursor:
            cursor.execute(f"CREATE TEMP TABLE source AS SELECT * FROM {table}")
            key = matching.split()[0].removeprefix("source.")
            cursor.execute(f"CREATE INDEX temp.by_owner ON source ({key})")
            cursor.execute(
                f"INSERT INTO {table} ({names}) SELECT {', '.join(values.values())} "
                f"FROM plan CROSS JOIN source ON {matching}"
            )
            cursor.execute("DROP TABLE source")

    copy(models.Day, "source.id = plan.old_day_id", id="plan.day_id")
    for model in _PARTS:
        copy(model, "source.day_id = plan.old_day_id")
    # Each day has an upload of its own, which takes the day's id.
    copy(
        models.Upload,
        "source.id = (SELECT min(upload_id) FROM clinic_segment "
        "WHERE participant_id = plan.old_participant_id)",
        id=f"plan.day_id + {_UPLOADS_FROM}",
        study_id=str(study.pk),
        participant_id="NULL",
        start="NULL",
    )
    copy(
        models.Segment,
        _SAME_DAY.format("participant_id", "participant_id", "start"),
        upload_id=f"plan.day_id + {_UPLOADS_FROM}",
    )
    for model, owner, time in (
        (models.RecordedState, "participant_id", "start"),
        (models.Dose, "participant_id", "time"),
    ):
        copy(model, _SAME_DAY.format(owner, owner, time))
    copy(
        models.Job,
        _SAME_DAY.format("participant_id", "participant_id", "date"),
        key="'day ' || plan.participant_id || ' ' || plan.date",
        study_id=str(study.pk),
        setup_id="NULL",
    )


def twin(row, **changes):
    fields = {one.attname: getattr(row, one.attname) for one in row._meta.concrete_fields}
    twin = type(row)(**fields | {"id": None})
    for name, value in changes.items():
        setattr(twin, name, value)
    twin.save()
    return twin
