"""The localisers by name. Those that need a large library are imported only when asked for."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from localisation import bundle
from localisation.calibration import Calibration
from localisation.compact import CompactMethod
from localisation.fusion import CLASSIFIERS, FUSIONS
from localisation.home import Home
from localisation.localiser import CALIBRATION, Lesson, Localiser, Method
lazy from localisation.forest import ForestMethod
lazy from localisation.fusion.method import FusionMethod
lazy from localisation.networks.published import PublishedMethod

_NETWORKS = ("tener", "dtml", "alt-dtml", "mdcsa")

# Naming a lazy class here, outside a lambda, would import it.
MDCSA_PAPER: dict[str, Callable[[], Method]] = {
    "rf": lambda: ForestMethod(),
    **{name: partial(lambda name: PublishedMethod(name), name) for name in _NETWORKS},
}
AS_PUBLISHED: dict[str, Callable[[], Method]] = {  # with that paper's sizes and parameter search
    "rf": lambda: ForestMethod.as_published(),
    **{name: partial(lambda name: PublishedMethod.as_published(name), name) for name in _NETWORKS},
}
FUSION_PAPER: dict[str, Callable[[], Method]] = {
    "-".join(parts): partial(lambda parts: FusionMethod(*parts), parts)
    for parts in product(FUSIONS, CLASSIFIERS)
}
METHODS: dict[str, Callable[[], Method]] = {"default": CompactMethod} | MDCSA_PAPER | FUSION_PAPER


def train(home: Home, lessons: Sequence[Lesson], name: str = "default", seed: int = 0) -> Localiser:
    """Learn a home with the named method, or raise CannotLearn with the reason."""
    return Localiser.train(name, METHODS[name](), home, lessons, seed)


def load(data: bytes) -> Localiser:
    """Rebuild a localiser from its `to_bytes`."""
    description, arrays = bundle.unpack(data)
    names = [name for name in arrays if name.startswith(CALIBRATION)]
    walk = {name.removeprefix(CALIBRATION): arrays.pop(name) for name in names}
    return Localiser(
        description["name"],
        Home.describe(**description["home"]),
        METHODS[description["name"]]().restore(description["settings"], arrays),
        Calibration.from_arrays(walk),
        description["labelled_s"],
    )
