import re
from dataclasses import replace

import pandas as pd
import pytest

from localisation.errors import InputError
from medstate.evaluation import entrants
from medstate.evaluation.bench import evaluate, homes_of
from medstate.evaluation.entrants import Entrant
from medstate.evaluation.trial import Trial
from medstate.study_folder import read_study_folder

LDA = Entrant("rssi-lda")


def run(folder, out, *tried, protocol="loo-hc"):
    return evaluate(read_study_folder(folder), [protocol], tried or [LDA], out, jobs=1)


def test_an_interrupted_run_resumes_and_a_changed_study_does_not(editable, tmp_path, monkeypatch):
    whole = Trial.run

    def interrupted(trial):
        if trial.fold.name == "HC2":
            raise KeyboardInterrupt
        return whole(trial)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trial, "run", interrupted)
        run(editable, tmp_path / "resumed")
    assert [run(editable, tmp_path / name).resumed for name in ("resumed", "fresh")] == [1, 0]
    for file in ("rooms.csv", "crossings.csv", "report.html"):
        assert (tmp_path / "resumed" / file).read_text() == (tmp_path / "fresh" / file).read_text()

    next((tmp_path / "resumed" / "progress").glob("*.json")).write_text("")
    assert run(editable, tmp_path / "resumed").resumed == 1

    (labels,) = (editable / "labels" / "HC2").iterdir()
    labels.write_text(labels.read_text().replace("dining", "kitchen"))
    assert run(editable, tmp_path / "resumed").resumed == 1


def test_recorded_states_reach_the_tables(editable, tmp_path):
    toml = editable / "study.toml"
    toml.write_text(toml.read_text() + "[settings]\nmin_usable_share = 0.05\n")
    halves = [("10:00", "10:15", "OFF"), ("10:15", "14:00", "ON")]
    rows = [f"{p},2025-06-02 {a},2025-06-02 {b},{s}" for p in ("PD1", "PD2") for a, b, s in halves]
    (editable / "medication.csv").write_text("\n".join(["participant,start,end,state", *rows]))
    results = run(editable, tmp_path, protocol="all-hc")
    windows, walks, tests = (results.tables[name] for name in ("windows", "walks", "wilcoxon"))
    assert windows.window.tolist() == [f"PD{n} 2025-06-02T09:00:00.000+00:00" for n in "12"]
    assert set(walks.window) == set(windows.window)
    assert set(walks.recorded_state) == {"ON", "OFF"}
    assert set(tests.method) == {"labels", "rssi-lda"}
    assert results.tables["states"].auroc.isna().all()  # no window is OFF
    assert results.notes == ["In no fold, so left out: PD3"]


def test_names_stay_text_and_the_report_fetches_nothing(editable, tmp_path):
    name = "=<img src=x>"
    for file in [editable / "study.toml", *editable.glob("labels/**/*.csv")]:
        file.write_text(re.sub(r"dining(?!-)", name, file.read_text()))
    tables = run(editable, tmp_path, LDA, replace(LDA, gateways=1)).tables
    page = (tmp_path / "report.html").read_text()
    assert "=&lt;img src=x&gt;" in page
    assert not re.search(r'<(img|script|link)|href="[^#]|url\(|://', page)
    assert "Simulated data" in page
    assert "Too few to tell any pair apart" in page
    assert f"'{name}" in set(pd.read_csv(tmp_path / "confusion.csv").predicted)

    whole, one_gateway = tables["rooms"].groupby("ablation").f1.mean()
    assert whole > 0.8 > one_gateway
    assert tables["rooms"].labelled_s.tolist() == pytest.approx([3600] * 4)
    assert tables["hallway"].f1.between(0, whole).all()


def test_the_papers_ablations(filmed):
    homes = homes_of(read_study_folder(filmed))
    assert [one.ablation for one in entrants.ablations(LDA, homes)] == [
        "best 4 of the gateways",
        "no acceleration",
        "best 4 of the gateways, no acceleration",
    ]
    small = [replace(homes[0], gateways=("a", "b"))]
    assert [one.ablation for one in entrants.ablations(LDA, small)] == ["no acceleration"]
    assert [one.ablation for one in entrants.each_gateway(LDA, small)] == ["a", "b"]
    some = replace(LDA, gateways=homes[0].gateways[:2])
    assert entrants.ablations(some, homes) == [replace(some, acceleration=False)]
    assert [one.ablation for one in entrants.each_gateway(some, homes)] == [*some.gateways]
    assert len(entrants.named(["fusion-paper", "MDCSA-paper"])) == 36 + 5


@pytest.mark.parametrize(
    ("entrant", "source", "cause"),
    [
        (Entrant("forest"), "", "no method 'forest'"),
        (Entrant("rf", ("attic",)), "", "no gateway 'attic'"),
        (Entrant("rf", 0), "", "at least one gateway"),
        (Entrant("rf", 99), "", "99 gateways cannot be kept"),
        (Entrant("accel-rf", acceleration=False), "", "nothing to learn from"),
        (Entrant("absent.py"), "", "absent.py: could not be read"),
        (Entrant("own.py"), "x = (", "own.py: SyntaxError"),
        (Entrant("own.py"), "x = 1", "defines 0"),
        (Entrant("own.py"), "from localisation.localiser import *\nclass M(Method): ...", "'fit'"),
    ],
)
def test_a_bad_entrant_is_refused_before_any_work(
    filmed, tmp_path, monkeypatch, entrant, source, cause
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(source)
    with pytest.raises(InputError, match=cause):
        run(filmed, tmp_path / "out", entrant)
    assert not (tmp_path / "out").exists()


def test_a_room_that_the_home_lacks_is_refused_and_not_scored_as_another(filmed, tmp_path):
    (file := tmp_path / "own.py").write_text(
        "from localisation.localiser import *\n"
        "class M(Method):\n"
        "    def fit(self, *_): ...\n"
        "    def predict(self, home, grid): return np.full(len(grid), -2), np.ones(len(grid))"
    )
    with pytest.raises(InputError, match=r"own\.py gave the room -2"):
        run(filmed, tmp_path / "out", Entrant(str(file)))
