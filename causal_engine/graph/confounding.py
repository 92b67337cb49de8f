"""Whether a fitted mechanism is causal, and what could make it so."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from .dag import Graph

if TYPE_CHECKING:
    import networkx as nx


def biasing_path(graph: Graph, node: str, moved: Collection[str]) -> list[str] | None:
    """An open path through a hidden cause that biases the node's response to its moved parents, if there is one.

    The regression of a node on its parents is causal in the moved ones when, with their own edges to it removed,
    the other parents separate them from it (rule 2 of the do-calculus).
    """
    if not graph.latent and not graph.confounded:
        return None
    import networkx as nx

    from .routes import digraph

    whole = digraph(graph)
    # Edges into latent mediators are causal routes to the node too, and are cut with the direct ones.
    mediators = nx.ancestors(whole.subgraph([*graph.latent, node]), node)
    whole.remove_edges_from([(parent, target) for parent in moved for target in (node, *mediators)])

    parents = set(graph.observed_parents[node])
    relevant = whole.subgraph(parents.union([node], *(nx.ancestors(whole, name) for name in (node, *parents))))
    joined = nx.moral_graph(relevant)
    joined.remove_nodes_from(parents.difference(moved))
    routes = nx.single_source_shortest_path(joined, node)
    return min((routes[parent][::-1] for parent in moved if parent in routes), key=len, default=None)


def spoiled(graph: Graph, node: str) -> list[str]:
    """The parents whose effects a regression of the node on all its parents would get wrong."""
    return [parent for parent in graph.observed_parents[node] if biasing_path(graph, node, [parent])]


def randomised(graph: Graph, names: Collection[str]) -> Graph:
    """The graph of an experiment, in which nothing causes the named nodes."""
    edges = [edge for edge in graph.edges if edge[1] not in names]
    confounded = [pair for pair in graph.confounded if not set(pair).intersection(names)]
    return Graph(edges, graph.nodes, latent=graph.latent, confounded=confounded)


def downstream(graph: Graph, names: Collection[str]) -> set[str]:
    """The nodes and their descendants."""
    found = set(names)
    for name in graph.order:
        if found.intersection(graph.parents(name)):
            found.add(name)
    return found


def upstream(graph: Graph, node: str) -> set[str]:
    """The node and its ancestors."""
    found = {node}
    for name in reversed(graph.order):
        if name in found:
            found.update(graph.parents(name))
    return found


def blanket(graph: Graph, node: str) -> list[str]:
    """The observed ancestors that between them tell all that any can of the node's hidden causes."""
    if not graph.latent and not graph.confounded:
        return []
    import networkx as nx

    whole = _without_effects(graph, node)
    hidden = {node, *graph.latent, *graph.hidden_causes}
    ancestors = nx.ancestors(whole, node).union(*({p, *nx.ancestors(whole, p)} for p in graph.observed_parents[node]))
    joined = nx.moral_graph(whole.subgraph({node, *ancestors}))
    beside = nx.node_boundary(joined, nx.node_connected_component(joined.subgraph(hidden), node))
    return [name for name in graph.order if name in beside]


def instrumentable(graph: Graph, node: str) -> Iterator[tuple[list[str], list[str], list[str]]]:
    """Confounded parents, their instruments while the other parents are held, and which of those others are clean.

    Each confounded parent is tried alone, and then all of them together.
    """
    from .routes import connected

    whole, parents = _without_effects(graph, node), graph.observed_parents[node]
    tainted = connected(whole, node, ())
    confounded = [parent for parent in parents if parent in tainted]
    unusable = downstream(graph, [node]).union(parents, graph.latent)
    for causes in [[parent] for parent in confounded] + [confounded] * (len(confounded) > 1):
        held = {parent for parent in parents if parent not in causes}
        valid = set(graph.nodes) - unusable - connected(whole, node, held)
        relevant = [valid & connected(whole, cause, held) for cause in causes]
        if all(relevant):
            clean = [p for p in parents if p in held and p not in connected(whole, node, held - {p})]
            yield causes, [name for name in graph.order if any(name in each for each in relevant)], clean


def _without_effects(graph: Graph, node: str) -> "nx.DiGraph":
    """Without the routes by which its observed parents act on the node and on nothing else."""
    from .routes import digraph

    whole, private = digraph(graph), {node}
    for name in reversed(graph.order):
        if name in graph.latent and private.issuperset(whole.succ[name]):
            private.add(name)
    whole.remove_edges_from([(parent, target) for parent in graph.observed_parents[node] for target in private])
    return whole
