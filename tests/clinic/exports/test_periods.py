import pandas as pd
import pytest
from django.core.management import CommandError

from clinic.exports.dataset import Dataset
from clinic.exports.tables import TABLE
from clinic.models import AnalysisPeriod, AuditEntry, Study
from clinic.pipeline import marking
from clinic.services import consent
from clinic.templatetags.links import walks_url
from medstate import reliability
from medstate.endpoints import NOT_ANALYSED, NOT_RECORDED, Period

WEEK = {"name": "Week 1", "first_day": 0, "last_day": 6, "min_valid_days": 4, "min_usable_h": 8}


def test_periods_are_checked_changed_and_removed(nurse, post, read):
    pk = Study.objects.get().pk
    assert "No period has a name yet" in read("endpoints", pk)
    assert "No date of enrolment" in post("new_period", pk, **WEEK)
    later = WEEK | {"name": "Week 2", "first_day": 7, "last_day": 13}
    for wrong, said in [
        ({"name": "week 1"}, "There is a period Week 1 already"),
        ({"first_day": 6}, "It overlaps Week 1"),
        ({"last_day": 5}, "at least 3 days"),
        ({"min_valid_days": 8}, "from 3 to the period's 7"),
        ({"min_usable_h": 17}, "from 1 to the 16"),
        ({"last_day": 10**9}, "within days -365 to 3650"),
    ]:
        assert said in post("new_period", pk, **later | wrong)
    period = AnalysisPeriod.objects.get()
    assert "7 to 13" in post("period", period.pk, **later, why="Amendment 2")
    assert "Week 2 was removed" in post("period", period.pk, remove="", why="Amendment 3")
    trail = AuditEntry.objects.filter(kind="analysis period").order_by("pk")
    assert [entry.reason for entry in trail[1:]] == ["Amendment 2", "Amendment 3"]


def test_a_study_folder_names_the_first_periods(folder, run):
    description = folder / "study.toml"
    original = description.read_text()

    def imported(days):
        description.write_text(f'{original}\n[[periods]]\nname = "Baseline"\n{days}\n')
        return run("import_study", folder)

    for days, said in [
        ("first_day = 0", "Baseline has no last_day"),
        ("first_day = 0\nlast_day = 2026-01-01", "last_day must be a number"),
        ("first_day = 0\nlast_day = 1", "the period Baseline: A period lasts at least 3"),
    ]:
        with pytest.raises(CommandError, match=said):
            imported(days)
    assert "1 period" in imported("first_day = 0\nlast_day = 6\nmin_usable_h = 7.5")
    assert "stored periods differ" in imported("first_day = 0\nlast_day = 13")
    assert AnalysisPeriod.objects.get().describe() == Period("Baseline", 0, 6, 3, 7.5)


def test_endpoints_follow_from_their_days_and_ignore_a_renewed_baseline(
    study, run, read, monkeypatch
):
    def table(name):
        return pd.concat(Dataset(study).parts(TABLE[name]))

    before, days = table("endpoints"), table("endpoint_days")
    keys = ["participant", "period", "measure"]
    found, means = before.set_index(keys), days.groupby(keys).value.mean()
    assert found.value.to_dict() == pytest.approx(means.to_dict(), abs=0.001)
    slower = found.loc["PD1", "Week 1", "walk_duration_s"]
    assert 0 < slower.change_low_percent < 110 < slower.change_high_percent
    assert f"{round(slower.change_percent):+}%" in read("endpoints", study.pk)
    behind = days.query("participant == 'PD1' and period == 'Week 1'").date
    walks = walks_url(study.participants.get(code="PD1").pk, behind.min(), behind.max())
    assert walks in read("endpoints", study.pk)

    study.participants.get(code="PD1").changes.update(date="2026-01-07", renews_baseline=True)
    marking.mark_study(study)
    run("nightly")
    assert table("days").baseline_from.nunique() == 2
    assert table("endpoints").equals(before)

    study.participants.filter(code="HC1").update(withdrawn="2026-01-09")
    assert "Withdrew" in read("endpoints", study.pk)

    study.participants.update(group="PD")
    monkeypatch.setattr(reliability, "MIN_PEOPLE", 2)
    assert "(at most" in read("reliability", study.pk)


def test_those_who_wait_for_an_analysis_are_not_said_to_have_no_recording(study, nurse):
    erased = study.participants.get(code="HC1")
    study.participants.create(code="PD2", group="PD", home=erased.home, enrolled=erased.enrolled)
    consent.withdraw(erased, erased.ended)
    consent.erase(erased, nurse, "They asked")
    found = pd.concat(Dataset(study).parts(TABLE["endpoints"]))
    reasons = set(zip(found.participant, found.missing_reason, strict=True))
    assert reasons == {("PD1", NOT_ANALYSED), ("PD2", NOT_RECORDED)}
