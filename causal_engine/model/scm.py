"""A fitted structural causal model."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ..errors import BadInput, shown, suggestion
from ..graph.dag import Graph
from ..tables.names import column_named, matching
from ..variables import Variable
from .formula import Formula
from .gaps import Gaps
from .learned import Choice, Learned, Term
from .linked import Linked
from .population import Marginal, Population
from .region import Region
from .remedy import Remedy
from .surface import Surface

Mechanism = Formula | Learned
#: The only classes that a study file can name.
STORED = (Variable, Learned, Choice, Term, Surface, Marginal, Linked, Population, Region, Gaps, Remedy)


def residual_of(name: str) -> str:
    """The population's name for a learned node's residual."""
    return f"\0residual {name}"


def rounding_of(name: str) -> str:
    """The population's name for the uniform draw that makes a learned count whole without bias."""
    return f"\0rounding {name}"


def variable_named(name: object, names: Collection[str], aside: Mapping[str, str], field: str) -> str:
    """The variable that a user means. `aside` says why each other column of its table is not in use."""
    if isinstance(name, str) and name not in aside and matching(name, names):
        return column_named(name, names, field)
    for column in matching(name, aside):
        reason = aside[column].rstrip(".")
        raise BadInput(f"{field}: the column {column!r} is not in use ({reason}). Leave it out.", field)
    raise BadInput(f"{field}: the study has no variable {shown(name)}. {suggestion(name, names)}", field)


@dataclass(frozen=True, eq=False)
class Model:
    """Immutable once fitted. A variable without a mechanism is an input."""

    graph: Graph
    variables: dict[str, Variable]  # the observed ones, causes first
    mechanisms: dict[str, Mechanism]
    population: Population
    ranges: dict[str, tuple[float, float]]  # of the data
    outcomes: tuple[str, ...]
    per: str | None = None  # the variable that outcomes are also reported per
    aside: dict[str, str] = field(default_factory=dict)  # why each other column of its table is not in use
    searched: tuple[str, ...] = ()  # variables that were not set by design, whose effects only a search has drawn
    #: By node, mechanisms that a hidden cause does not confound, most trusted first; and why there are no more.
    remedies: dict[str, tuple[Remedy, ...]] = field(default_factory=dict)
    shortfalls: dict[str, str] = field(default_factory=dict)
    overridden: tuple[str, ...] = ()  # randomised in the rows that were fitted, which hides what their causes do
    locks: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the variables that settle each one in the data
    is_wary: bool = False  # its noisy mechanisms all allow for faint bends
    optimised: str = ""  # the outcome that an optimiser pursued, if the rows are its log
    misled: bool = False  # the edges were searched for in such a log, with no inputs named

    @cached_property
    def oriented(self) -> Graph:
        """The graph as it was fitted, with a direction for each undirected edge."""
        graph = self.graph
        if not graph.undirected:
            return graph
        turned = [(a, b) if a in self.parents(b) else (b, a) for a, b in graph.undirected]
        return Graph([*graph.edges, *turned], graph.nodes, latent=graph.latent, confounded=graph.confounded)

    def parents(self, name: str) -> tuple[str, ...]:
        return self.mechanisms[name].parents if name in self.mechanisms else ()

    def is_positive(self, name: str) -> bool:
        """Whether a residual is carried as a ratio: the quantity is never negative, and no data shows it at zero."""
        variable = self.variables[name]
        return variable.kind == "number" and variable.domain[0] >= 0 and self.ranges.get(name, (1, 1))[0] > 0

    @cached_property
    def ancestors(self) -> dict[str, frozenset[str]]:
        found: dict[str, frozenset[str]] = {}
        for name in self.variables:
            found[name] = frozenset(self.parents(name)).union(*(found[parent] for parent in self.parents(name)))
        return found

    @cached_property
    def ties(self) -> list[tuple[str, Formula]]:
        """Relations that hold in all the data, without being the variable's own mechanism."""
        learned = [mechanism for mechanism in self.mechanisms.values() if isinstance(mechanism, Learned)]
        found = [tie for mechanism in learned for tie in mechanism.ties.items()]
        return [tie for tie in found if not isinstance(self.mechanisms.get(tie[0]), Formula)]

    @cached_property
    def named(self) -> dict[str, Variable]:
        """The variables that a question can name."""
        return {name: v for name, v in self.variables.items() if not v.detail and v.kind != "profile"}

    @cached_property
    def labels(self) -> dict[str, str]:
        return {name: variable.label for name, variable in self.variables.items()}

    def variable(self, name: object, field: str) -> Variable:
        """The variable that a user named in the argument `field`."""
        variable = self.variables.get(name) if isinstance(name, str) else None
        if variable is None or variable.detail:
            if isinstance(name, str) and name in self.graph.latent:
                fault = f"{field}: {shown(name)} is latent, so nothing is known of its values. Measure it."
                raise BadInput(fault, field)
            variable = self.variables[variable_named(name, self.named, self.aside, field)]
        name = variable.name
        if variable.kind == "profile" and field != "hold":
            raise BadInput(f"{field}: {name} varies through the year, so it can only be held. Name a cause.", field)
        if variable.follows_only and field in ("change", "hold"):
            raise BadInput(f"{field}: {name} cannot be set on its own. {variable.follows_only}", f"{field}.{name}")
        return variable
