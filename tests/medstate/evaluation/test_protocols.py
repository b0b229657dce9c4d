from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from localisation import catalogue
from localisation.errors import InputError
from localisation.track import UNKNOWN
from medstate.evaluation.entrants import Entrant
from medstate.evaluation.protocols import folds_of
from medstate.evaluation.trial import Trial
from medstate.rules import Rules


def codes(people):
    return " ".join(one.code for one in people)


@pytest.mark.parametrize(
    ("protocol", "expected"),
    [
        ("all-hc", {"HC1 HC2": "PD1 PD2"}),
        ("loo-hc", {"HC1": "PD1 PD2", "HC2": "PD1 PD2"}),
        ("4m-hc", {"HC1": "PD1 PD2", "HC2": "PD1 PD2"}),
        ("loo-pd", {"PD1": "PD2", "PD2": "PD1"}),
        ("4m-pd", {"PD1": "PD2", "PD2": "PD1"}),
        (
            "all-but-one",
            {
                "HC2 PD1 PD2": "HC1",
                "HC1 PD1 PD2": "HC2",
                "HC1 HC2 PD2": "PD1",
                "HC1 HC2 PD1": "PD2",
            },
        ),
    ],
)
def test_who_teaches_and_who_is_tested(residents, protocol, expected):
    assert {codes(f.teachers): codes(f.tested) for f in folds_of(protocol, residents)} == expected


def test_four_minutes_are_shared_among_the_rooms(residents):
    (brief,), (whole,) = (folds_of(name, residents)[0].lessons() for name in ("4m-hc", "loo-hc"))
    kept = brief.room != UNKNOWN
    assert np.bincount(brief.room[kept]).tolist() == [200] * 6
    assert (brief.room[kept] == whole.room[kept]).all()


@pytest.mark.parametrize(
    ("protocol", "present", "reason"),
    [
        ("all-hc", "HC1 HC2", "a control and a person with Parkinson's.* 2 HC and 0 PD"),
        ("4m-hc", "HC1 PD3", "in the same home"),
        ("loo-pd", "HC1 PD1 PD3", "two people with Parkinson's in the same home"),
        ("all-but-one", "HC1", "two participants"),
    ],
)
def test_a_protocol_that_the_data_cannot_support_is_refused(residents, protocol, present, reason):
    with pytest.raises(InputError, match=f"{protocol} cannot be run: .*{reason}"):
        folds_of(protocol, [one for one in residents if one.code in present])


def test_excluded_time_is_not_used_and_a_changed_home_is_another(editable, residents_of):
    (editable / "excluded.csv").write_text(
        "participant,start,end,reason\nHC2,2025-06-02 10:10,2025-06-02 10:20,lent\n"
    )
    with (editable / "study.toml").open("a") as file:
        file.write('[[homes.flat.changes]]\nfrom = 2025-06-01\ngateways = ["kitchen-1"]\n')
    people = {one.code: one for one in residents_of(editable)}
    minutes = [(lesson.room != UNKNOWN).sum() / 300 for lesson in people["HC2"].lessons()]
    assert minutes == pytest.approx([10, 10], abs=0.1)
    assert (people["PD3"].site, people["PD3"].home.gateways) == (
        "flat from 2025-06-01",
        ("kitchen-1",),
    )


@pytest.mark.parametrize("protocol", ["all-but-one", "4m-hc"])
def test_changing_a_test_folds_labels_changes_nothing_that_is_fitted(
    editable, residents, residents_of, monkeypatch, protocol
):
    brief = {"epochs": 1, "widths": (8,), "trees": 3, "folds": 2}
    brief |= {"shortcut_batches": 3, "whole_batches": 1}

    def shortened(method):
        vars(method).update({key: brief[key] for key in brief.keys() & vars(method).keys()})
        return method

    names = ["default", "mdcsa", "ga-lda", "stack-gbm-rf"]
    for name in names:
        make = catalogue.METHODS[name]
        monkeypatch.setitem(catalogue.METHODS, name, lambda make=make: shortened(make()))

    def fitted(people):
        fold = next(f for f in folds_of(protocol, people) if "PD1" in codes(f.tested))
        probe = next(residents[0].lessons()).grid
        for entrant in [*map(Entrant, names), Entrant("rssi-lda", gateways=2)]:
            localiser = Trial(fold, entrant, Rules()).train()
            track = localiser.locate(probe)
            stored = b"" if entrant.ablation else localiser.to_bytes()
            yield stored, localiser.method.choices(), track.confidence.tobytes()

    def scramble(code):
        (file,) = (editable / "labels" / code).iterdir()
        labels = pd.read_csv(file)
        labels.assign(room=np.roll(labels.room, 1))[2:].to_csv(file, index=False)
        return residents_of(editable)

    before = list(fitted(residents))
    assert list(fitted(scramble("PD1"))) == before
    assert all(one != other for one, other in zip(fitted(scramble("HC1")), before, strict=True))


def test_a_fold_that_cannot_be_learnt_says_why(residents):
    fold = folds_of("loo-hc", residents)[0]
    teacher = replace(fold.teachers[0], labels=fold.teachers[0].labels.assign(room="hall"))
    tables = Trial(replace(fold, teachers=[teacher]), Entrant("rssi-lda"), Rules()).run()
    assert list(tables) == ["trials"]
    assert "only hall is labelled" in tables["trials"].refused.item()
