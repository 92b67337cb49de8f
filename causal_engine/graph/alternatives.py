"""Ways to an effect when no adjustment will do."""

from itertools import combinations

import networkx as nx

from .adjustment import Adjustment
from .dag import Graph
from .routes import connected

MAX_MEDIATORS = 8  # every subset is tried


def front_door(graph: Graph, total: Adjustment) -> list[str]:
    """The fewest mediators that carry the whole effect and are not confounded with either end."""
    # A mediator with a back door from the cause is in no such set, which leaves few to try.
    usable = total.mediators - graph.latent - connected(total.bias, total.cause, ())
    candidates = [name for name in graph.order if name in usable][:MAX_MEDIATORS]
    for size in range(1, len(candidates) + 1):
        for names in combinations(candidates, size):
            cut = nx.restricted_view(total.dag, [], list(total.dag.out_edges(names)))
            carries_all = not nx.has_path(cut, total.cause, total.effect)
            if carries_all and total.effect not in set().union(*(connected(cut, n, [total.cause]) for n in names)):
                return sorted(names)
    return []


def instruments(graph: Graph, total: Adjustment) -> list[str]:
    """Direct causes of the cause that are tied to the effect through it alone."""
    cut = nx.restricted_view(total.dag, [], list(total.dag.in_edges(total.cause)))
    return sorted(set(graph.parents(total.cause)) - graph.latent - connected(cut, total.effect, ()))
