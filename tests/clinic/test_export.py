import hashlib
import io
import json

import pandas as pd
import pytest
from django.core.management import CommandError

from clinic.models import Participant, Study, Transition


def tables_in(files):
    return {n[:-4]: pd.read_csv(io.StringIO(t)) for n, t in files.items() if n.endswith(".csv")}


def test_empty_study_still_has_every_table_with_its_header(export):
    Study.objects.create(name="trial")
    required = {
        "visits": "participant start end room",
        "transitions": "participant start origin destination duration_s",
        "windows": "participant start end recorded_state off_probability unusable_reason",
        "window_pairs": "participant start pair count mean_duration_s",
        "wilcoxon": "pair n w z p",
        "alerts": "participant raised kind status",
    }
    tables = tables_in(export())
    assert tables.keys() >= required.keys()
    for name, columns in required.items():
        assert tables[name].empty
        assert set(columns.split()) <= set(tables[name].columns)


@pytest.mark.usefixtures("analysed")
def test_tables_agree_with_each_other_and_with_the_manifest(export):
    files = export()
    tables, manifest = tables_in(files), json.loads(files["manifest.json"])
    for name, output in manifest["outputs"].items():
        assert output["sha256"] == hashlib.sha256(files[name].encode()).hexdigest()
        assert [column["name"] for column in output["columns"]] == list(tables[name[:-4]])
    assert (manifest["simulated"], len(manifest["inputs"]), manifest["out_of_date"]) == (
        True,
        8,
        [],
    )

    windows, pairs, walks = tables["windows"], tables["window_pairs"], tables["transitions"]
    assert windows.start[0] == "2025-06-02T06:00:00.000+01:00"
    assert len(windows) == 16
    assert windows.simulated.all()
    assert walks.equals(walks.sort_values(["participant", "start"]))
    usable = windows[windows.unusable_reason.isna()]
    assert len(pairs) == len(usable) * pairs.pair.nunique()
    assert pairs["count"].sum() == len(walks)
    assert (pairs["count"] * pairs.mean_duration_s).sum() == pytest.approx(
        walks.duration_s.sum(), abs=0.1
    )
    assert pairs.mean_duration_s.isna().equals(pairs["count"] == 0)
    assert usable.off_probability.isna().all()
    assert usable.no_probability_reason.notna().all()


@pytest.mark.usefixtures("analysed")
def test_names_never_become_spreadsheet_formulas(export):
    Participant.objects.filter(code="PD1").update(code="=1+1")
    Transition.objects.update(origin="@cmd")
    walks = tables_in(export())["transitions"]
    assert (set(walks.participant), set(walks.origin)) == ({"'=1+1", "HC1"}, {"'@cmd"})


def test_unknown_study_is_refused_with_those_that_exist(run, tmp_path):
    Study.objects.create(name="trial")
    with pytest.raises(CommandError, match="Studies here: trial"):
        run("export", "trail", "--out", tmp_path / "out")
