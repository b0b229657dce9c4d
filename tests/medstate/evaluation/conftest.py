import shutil
from dataclasses import replace

import pytest

from medstate.evaluation.residents import read_residents
from medstate.simulation import Cohort, Person, bungalow, flat, write_study
from medstate.study_folder import read_study_folder


@pytest.fixture(scope="session")
def filmed(tmp_path_factory):
    """Half an hour of busy people, all labelled. PD3 has a home to themselves."""
    one = Person("HC1", bungalow(), group="HC", crossings_per_window=80)
    people = [
        one,
        replace(one, code="HC2"),
        *(replace(one, code=f"PD{n}", group="PD") for n in "12"),
    ]
    people.append(replace(people[-1], code="PD3", plan=flat()))
    folder = tmp_path_factory.mktemp("filmed")
    hours = (10, 10.5)
    write_study(folder, Cohort("filmed", tuple(people), 1, hours=hours, filmed_hours=(hours,)))
    (folder / "medication.csv").unlink()
    return folder


@pytest.fixture
def editable(filmed, tmp_path):
    return shutil.copytree(filmed, tmp_path / "study")


@pytest.fixture(scope="session")
def residents_of(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("signals")
    return lambda folder: read_residents(read_study_folder(folder), scratch)


@pytest.fixture(scope="session")
def residents(filmed, residents_of):
    return residents_of(filmed)
