"""What is compared: a method, from the catalogue or a researcher's file, and what it is given."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType

from localisation import catalogue
from localisation.ablation import Ablated
from localisation.errors import InputError, naming
from localisation.fusion import CLASSIFIERS, FUSIONS
from localisation.home import Home, find_name, fold
from localisation.localiser import Method

GROUPS = {"mdcsa-paper": [*catalogue.MDCSA_PAPER], "fusion-paper": [*catalogue.FUSION_PAPER]}
ABLATION_GATEWAYS = 4


@dataclass(frozen=True)
class Entrant:
    method: str  # a name in the catalogue, or a Python file
    gateways: tuple[str, ...] | int = ()  # which to keep, or how many; none keeps all
    acceleration: bool = True
    published: bool = False  # with the MDCSA paper's sizes and parameter search

    @property
    def file(self) -> Path | None:
        return Path(self.method) if self.method.endswith(".py") else None

    @property
    def name(self) -> str:
        return self.file.name if self.file else self.method

    @property
    def ablation(self) -> str:
        kept = self.gateways
        gateways = f"best {kept} of the gateways" if isinstance(kept, int) else " + ".join(kept)
        return ", ".join(filter(None, [gateways, "" if self.acceleration else "no acceleration"]))

    def kept_in(self, home: Home) -> Sequence[str] | int:
        if isinstance(self.gateways, int):
            return self.gateways
        return [one for one in home.gateways if not self.gateways or find_name(one, self.gateways)]

    def build(self, home: Home) -> Method:
        makers = catalogue.METHODS | (catalogue.AS_PUBLISHED if self.published else {})
        method = _method_in(self.file)() if self.file else makers[self.method]()
        return Ablated(method, self.kept_in(home), self.acceleration) if self.ablation else method

    def check(self, homes: Sequence[Home]) -> None:
        """Raise InputError now, and not an hour into the work."""
        if self.file:
            _method_in(self.file)
        elif self.method not in catalogue.METHODS:
            raise InputError(
                f"there is no method {self.method!r}. There are default, "
                f"{', '.join(catalogue.MDCSA_PAPER)}; FUSION-CLASSIFIER, of {', '.join(FUSIONS)} "
                f"and {', '.join(CLASSIFIERS)}; {' and '.join(GROUPS)}; or your own FILE.py"
            )
        known = gateways_of(homes)
        for name in () if isinstance(self.gateways, int) else self.gateways:
            if not find_name(name, known):
                raise InputError(f"there is no gateway {name!r}; there are {', '.join(known)}")
        if self.gateways == 0:
            raise InputError("at least one gateway must be kept")
        most = max(len(home.gateways) for home in homes)
        if isinstance(self.gateways, int) and self.gateways > most:
            raise InputError(f"{self.gateways} gateways cannot be kept: no home has over {most}")
        if self.method.startswith("accel-") and not self.acceleration:
            raise InputError(f"{self.method} has nothing to learn from without acceleration")


def gateways_of(homes: Sequence[Home]) -> list[str]:
    return [*{fold(name): name for home in homes for name in home.gateways}.values()]


def named(methods: Sequence[str]) -> list[Entrant]:
    """Return an entrant for each name, and for each member of each of the GROUPS."""
    names = [name if name.endswith(".py") else fold(name) for name in methods]
    return [Entrant(one) for name in names for one in GROUPS.get(name, [name])]


def ablations(entrant: Entrant, homes: Sequence[Home]) -> list[Entrant]:
    """Return the MDCSA paper's three, or the one that a home of four gateways or fewer allows."""
    fewer = replace(entrant, gateways=ABLATION_GATEWAYS)
    # The best four are chosen from all of a home's, which would undo an earlier choice.
    has_more = not entrant.gateways and any(len(x.gateways) > ABLATION_GATEWAYS for x in homes)
    unfelt = [replace(one, acceleration=False) for one in (entrant, fewer)]
    return [fewer, *unfelt] if has_more else unfelt[:1]


def each_gateway(entrant: Entrant, homes: Sequence[Home]) -> list[Entrant]:
    """Return the fusion paper's first protocol."""
    kept = () if isinstance(entrant.gateways, int) else entrant.gateways
    return [replace(entrant, gateways=(name,)) for name in kept or gateways_of(homes)]


def _method_in(file: Path) -> type[Method]:
    name = f"homegait_method_{file.stem}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    with naming(file):
        source = file.read_bytes()
        try:
            exec(compile(source, file, "exec"), vars(module))  # a cached compilation may be stale
            own = [
                one
                for one in vars(module).values()
                if isinstance(one, type) and issubclass(one, Method) and one.__module__ == name
            ]
            for method in own:
                method()
        except Exception as error:
            raise InputError(f"{type(error).__name__}: {error}") from error
        if len(own) != 1:
            raise InputError(f"must define one subclass of Method, and defines {len(own)}")
    return own[0]
