"""The reports, by name. Worker processes could not import them from __main__."""

from functools import partial

from benchmarks.localiser import folds
from benchmarks.localiser.advice import followed
from benchmarks.localiser.trials import Trial
from benchmarks.seeds import Rows
from localisation import catalogue
from localisation.clips import Variation
from localisation.compact import CompactMethod
from localisation.route import Routing

DATA = {
    "sphere": folds.sphere,
    "shib": folds.shib,
    "simulated": folds.simulated,
    "ten-gateways": partial(folds.simulated, gateways=10),
}
LEFT_OUT_OF_LOCATING = {
    "scoring at two paces": {"paces": (1, -1)},
    "the cost of a door": {"routing": Routing(door_cost=0)},
    "the rules for hubs": {
        "routing": Routing(
            shortest_hub_s=1, hub_weight=1, shortest_crossing_s=0, beyond_doubt=0, resting_g=0
        )
    },
    "the discount on stillness": {"routing": Routing(stillness_weight=1)},
    "expected door times": {"routing": Routing(timing_weight=100)},
}
LEFT_OUT_OF_TRAINING = {
    "context beyond 3 s": {"dilations_s": (1, 1, 1)},
    "slower hubs": {"variation": Variation(hub_slowdowns=(1,))},
    "any change of pace": {"variation": Variation(log_pace=0, hub_slowdowns=(1,))},
    "changes of gain": {"variation": Variation(band_db=0, gateway_db=0, posture_db=0)},
    "the attention": {"shortcut_batches": 1250, "whole_batches": 0, "sure_lead": 0},
}


def figures(data: str, method: str, seed: int) -> Rows:
    trial = Trial.train(catalogue.METHODS[method], DATA[data](), seed)
    yield "as recorded", trial.headline() | {"training, s": trial.training_s}
    yield from trial.daily_life()


def ablation(data: str, method: str, seed: int) -> Rows:
    trial = Trial.train(CompactMethod, DATA[data](), seed)
    yield "everything", trial.headline()
    for name, settings in LEFT_OUT_OF_LOCATING.items():
        yield f"without {name}", trial.locating_with(**settings).headline()
    for name, settings in LEFT_OUT_OF_TRAINING.items():
        reduced = Trial.train(partial(CompactMethod, **settings), trial.folds, seed)
        yield f"without {name}", reduced.headline()


def advice(data: str, method: str, seed: int) -> Rows:
    return followed(DATA[data](), seed)


REPORTS = {"figures": figures, "ablation": ablation, "advice": advice}
