"""A study folder in; tables and a report out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from localisation.errors import InputError
from localisation.home import Home
from localisation.tidy import write_tables
from medstate.evaluation import durations, ranking, states
from medstate.evaluation.entrants import Entrant
from medstate.evaluation.progress import run_trials
from medstate.evaluation.protocols import Fold, folds_of
from medstate.evaluation.report import render
from medstate.evaluation.residents import Resident, read_residents
from medstate.evaluation.trial import Trial, has_states, labelled_walks
from medstate.study_folder import StudyFolder


@dataclass(frozen=True)
class Results:
    tables: dict[str, pd.DataFrame]  # by the names of their files
    notes: list[str]
    resumed: int  # trials that an earlier run had done


def homes_of(study: StudyFolder) -> list[Home]:
    return [home for setups in study.description.homes.values() for home in setups.values()]


def evaluate(
    study: StudyFolder,
    protocols: Sequence[str],
    entrants: Sequence[Entrant],
    out: Path,
    *,
    seed: int = 0,
    jobs: int = 0,
) -> Results:
    """Try each entrant on each fold, and write the results to `out`. 0 jobs uses every core."""
    entrants, rules = [*dict.fromkeys(entrants)], study.description.rules
    for entrant in entrants:
        entrant.check(homes_of(study))
    if len({(one.name, one.ablation) for one in entrants}) < len(entrants):
        raise InputError("two methods have the same name, and could not be told apart")
    with TemporaryDirectory() as scratch:
        residents = read_residents(study, Path(scratch))
        folds = [fold for name in dict.fromkeys(protocols) for fold in folds_of(name, residents)]
        trials = [Trial(f, e, rules, seed) for f in folds for e in entrants if e.kept_in(f.home)]
        if not trials:
            raise InputError("no home that can be tested has those gateways")
        tables, resumed = run_trials(trials, out / "progress", jobs)
        labelled = [
            walks.assign(fold=person.site)
            for person in filter(has_states, residents)
            for walks in labelled_walks(person, rules)
        ]
        notes = [*study.notes, *_unused(residents, folds), *_refusals(tables["trials"])]
    if tables["rooms"].empty:
        raise InputError(f"no fold could be learnt: {notes[-1]}")

    ranked = ranking.rankings(tables["rooms"])
    tables |= ranking.ranking_tables(ranked) | {
        "durations": durations.duration_table(tables["crossings"]),
        "states": states.state_table(tables["windows"], tables["walks"], study.participants),
        "wilcoxon": durations.wilcoxon_table(
            pd.concat(labelled or [pd.DataFrame()]), tables["walks"]
        ),
    }
    write_tables(
        {k: t.assign(simulated=study.description.simulated) for k, t in tables.items()}, out
    )
    settings = {"seed": seed, "published": any(one.published for one in entrants)}
    page = render(study.description, tables, ranked, notes, **settings)
    (out / "report.html").write_text(page, encoding="utf-8")
    return Results(tables, notes, resumed)


def _unused(residents: Sequence[Resident], folds: Sequence[Fold]) -> Iterator[str]:
    used = {one for fold in folds for one in (*fold.teachers, *fold.tested)}
    left_out = [one for one in residents if one not in used]
    for labelled, why in ((False, "No labels cover their signals"), (True, "In no fold")):
        if codes := dict.fromkeys(one.code for one in left_out if one.is_labelled == labelled):
            yield f"{why}, so left out: {', '.join(codes)}"


def _refusals(trials: pd.DataFrame) -> Iterator[str]:
    refused = trials[trials.refused != ""].drop_duplicates(["protocol", "fold", "refused"])
    for one in refused.itertuples():
        yield f"{one.protocol}, fold {one.fold}, was left out: {one.refused}"
