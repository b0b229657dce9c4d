"""The results as one HTML page, with no scripts and nothing to fetch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

import pandas as pd
from jinja2 import Environment, StrictUndefined

from localisation.fusion import CLASSIFIERS, FUSIONS
from medstate.evaluation.protocols import PROTOCOLS
from medstate.evaluation.ranking import Ranking, label
from medstate.evaluation.states import SCORES
from medstate.evaluation.trial import NO_ROOM
from medstate.study_description import Description
from medstate.wilcoxon import ALL_PAIRS, ALPHA

NOT_MEASURED = "\N{EN DASH}"
_MOST_PAIRS = 4
_TITLES = {
    "precision": "Precision",
    "f1": "F1",
    "accuracy": "Accuracy",
    "weighted_f1": "ON/OFF weighted F1",
    "macro_f1": "ON/OFF macro F1",
    "auroc": "ON/OFF AUROC",
    "average_precision": "ON/OFF average precision",
}

type Tables = Mapping[str, pd.DataFrame]


@dataclass(frozen=True)
class Matrix:
    name: str
    share: pd.DataFrame  # of each labelled room's time, by inferred room
    margins: pd.DataFrame  # for each labelled room, as text


def render(
    study: Description,
    tables: Tables,
    ranked: Mapping[str, Ranking],
    notes: Sequence[str],
    **settings: object,
) -> str:
    named = {key: t.assign(entrant=label(t)) for key, t in tables.items() if "ablation" in t}
    protocols = {  # rows of the labels have no protocol, and stand beside those of each
        name: _protocol({key: t[t.protocol.isin([name, ""])] for key, t in named.items()})
        for name in named["rooms"].protocol.unique()
    }
    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    jinja.filters |= {"number": _number, "p": _p}
    return jinja.from_string(files(__package__).joinpath("report.html").read_text()).render(
        study=study,
        protocols=protocols,
        explained=PROTOCOLS,
        from_labels=_wilcoxon(named["wilcoxon"].query("protocol == ''")),
        ranked=ranked,
        alpha=ALPHA,
        notes=notes,
        **settings,
    )


def _protocol(tables: Tables) -> dict[str, object]:
    rooms, states, tests = tables["rooms"], tables["states"], tables["wilcoxon"]
    main = _spread(rooms, ["precision", "f1", "accuracy"])
    if len(scored := states.dropna(subset="auroc")):
        main = pd.concat([main, _spread(states, SCORES)], axis=1).fillna(NOT_MEASURED)
    return {
        "folds": rooms.fold.nunique(),
        "main": main,
        "off_windows": scored.off_windows.agg(["min", "max"]) if len(scored) else None,
        "hallway": _spread(tables["hallway"], ["precision", "f1"]),
        "durations": _durations(tables["durations"]),
        "wilcoxon": _wilcoxon(tests if (tests.protocol != "").any() else tests[:0]),
        "fusions": dict(_fusions(rooms)),
        "matrices": list(_matrices(tables["confusion"], tables["room_scores"])),
    }


def _number(value: float, decimals: int = 1) -> str:
    return NOT_MEASURED if pd.isna(value) else f"{value:z.{decimals}f}"


def _p(value: float) -> str:
    return "<0.001" if value < 0.001 else _number(value, 3)


def _with_spread(mean: pd.Series, deviation: pd.Series) -> pd.Series:
    return mean.map(_number) + deviation.map(lambda sd: "" if pd.isna(sd) else f" ({sd:.1f})")


def _spread(table: pd.DataFrame, scores: Sequence[str]) -> pd.DataFrame:
    """Return each entrant's mean percentages over the folds, with their standard deviations."""
    if table.empty:
        return pd.DataFrame()
    folds = (100 * table[list(scores)]).groupby(table.entrant, sort=False)
    mean, deviation = folds.mean(), folds.std()
    return pd.DataFrame({_TITLES[s]: _with_spread(mean[s], deviation[s]) for s in scores})


def _durations(table: pd.DataFrame) -> pd.DataFrame:
    if not table.labelled.sum():
        return pd.DataFrame()
    table = table.set_index("entrant")
    truth = table.sort_values("labelled", ascending=False, kind="stable").drop_duplicates("pair")
    truth = truth[truth.labelled > 0].set_index("pair")
    pairs = truth.index.drop(ALL_PAIRS)[:_MOST_PAIRS]
    claimed = table.assign(text=_with_spread(table.claimed_mean_s, table.claimed_sd_s))
    overall = table[table.pair == ALL_PAIRS]
    shown = claimed.pivot(columns="pair", values="text").reindex(overall.index, columns=pairs)
    shown["Found"] = overall.found.astype(str) + " of " + overall.labelled.astype(str)
    shown["False"] = (overall.claimed - overall.found).astype(str)
    shown["Error, s"] = overall.mean_absolute_error_s.map(_number)
    shown["Bias, s"] = overall.bias_s.map(_number)
    labelled = _with_spread(truth.true_mean_s, truth.true_sd_s)[pairs].to_frame("Labels").T
    return pd.concat([labelled.reindex(columns=shown.columns, fill_value=""), shown]).fillna(
        NOT_MEASURED
    )


def _wilcoxon(table: pd.DataFrame) -> pd.DataFrame:
    if table.empty:
        return pd.DataFrame()
    people = table.groupby("pair").n.transform("sum")
    table = table.assign(people=-people).sort_values(["people", "pair"], kind="stable")
    table = table.set_index("entrant")
    numbers = table.drop(columns=["pair", "note"]).apply(pd.to_numeric, errors="coerce")
    return pd.DataFrame(
        {
            "Pair": table.pair,
            "OFF, s": numbers.mean_off_s.map(_number),
            "ON, s": numbers.mean_on_s.map(_number),
            "People": numbers.n.map(_number, decimals=0),
            "W": numbers.w.map(_number),
            "z": numbers.z.map(_number, decimals=3),
            "p": numbers.p.map(_p),
            "Two-sided p": numbers.p_two_sided.map(_p),
            "Holm's p": numbers.p_holm.map(_p),
            "Note": table.note,
        }
    )


def _fusions(rooms: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Lay accuracies out as Tsanousa et al. 2021 do: a table for each choice of gateways."""
    parts = rooms.method.str.extract(f"^({'|'.join(FUSIONS)})-({'|'.join(CLASSIFIERS)})$")
    fused = rooms.assign(fusion=parts[0], classifier=parts[1]).dropna(subset="fusion")
    for ablation, rows in fused.groupby("ablation", sort=False):
        mean = 100 * rows.pivot_table("accuracy", "classifier", "fusion", sort=False)
        yield ablation or "all gateways", mean.map(_number)


def _matrices(confusion: pd.DataFrame, scores: pd.DataFrame) -> Iterator[Matrix]:
    for name, cells in confusion.groupby("entrant", sort=False):
        time_s = cells.pivot_table("time_s", "room", "predicted", "sum", 0, sort=False)
        time_s = time_s[[*time_s.index, *[NO_ROOM] * bool(time_s[NO_ROOM].any())]]
        own = scores[scores.entrant == name].groupby("room")
        margins = {
            "Sensitivity": 100 * own.sensitivity.mean(),
            "Specificity": 100 * own.specificity.mean(),
            "Minutes": own.labelled_s.sum() / 60,
        }
        share = time_s.div(time_s.sum(axis=1), axis=0).dropna()
        yield Matrix(name, share, pd.DataFrame(margins).map(_number))
