"""The starter's graph, put together."""

from collections.abc import Iterable, Mapping
from functools import cache

from ..graph.dag import Graph
from ..model.learned import Learned
from ..model.population import Population
from ..model.scm import Mechanism, Model
from .balance import BALANCES, Balance
from .doubts import add_doubted, add_scale
from .inputs import ALL_LEVERS
from .loads import LOADS
from .nodes import Nodes
from .outcomes import add_outcomes
from .physics import add_physics
from .site import marginals_in
from .terms import add_terms

_DRAWS = 32


@cache
def up_to_the_terms() -> Nodes:
    """All that takes no calibrated weights, apart from those of the optics."""
    nodes = Nodes()
    for add in (add_physics, add_terms, add_doubted):
        add(nodes)
    return nodes


def with_balances(balances: Iterable[Balance]) -> Nodes:
    nodes = up_to_the_terms().copy()
    nodes.profile("character_shift", "The usual character")
    nodes.profile("character_scale", "One over its spread")
    standard = "join((character - character_shift) * character_scale, 1)"
    nodes.profile("standard_character", "The character, against the usual", standard)
    for balance in balances:
        balance.add_to(nodes)
    return nodes


def starter_model(learned: Mapping[str, Learned], ranges: dict[str, tuple[float, float]]) -> Model:
    nodes = with_balances(BALANCES)
    for balance in BALANCES:
        name, load = balance.outcome, balance.load
        add_scale(nodes, name, 0.001 if balance.is_peak else 1)
        if balance.is_peak:
            nodes.add(name, f"Peak {load}", "kW", least=0, description="The highest hour, with unlimited plant.")
        else:
            nodes.add(name, load.capitalize(), "kWh/year", least=0, description="The sensible load on ideal plant.")
    add_outcomes(nodes)
    every: dict[str, Mechanism] = {**nodes.formulas, **learned}
    mechanisms = {name: every[name] for name in nodes.variables if name in every}
    edges = [(parent, name) for name, mechanism in mechanisms.items() for parent in mechanism.parents]
    population = Population(marginals_in({name: lever.preset for name, lever in ALL_LEVERS.items()}), (), _DRAWS)
    return Model(Graph(edges, nodes.variables), nodes.variables, mechanisms, population, ranges, LOADS, "floor_area")
