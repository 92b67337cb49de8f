"""Adding to a graph, which is immutable."""

from collections.abc import Iterable

from .dag import Edge, Graph


def extended(
    graph: Graph,
    edges: Iterable[Edge] = (),
    undirected: Iterable[Edge] = (),
    confounded: Iterable[Edge] = (),
    nodes: Iterable[str] = (),
) -> Graph:
    return Graph(
        [*graph.edges, *edges],
        [*graph.nodes, *nodes],
        latent=graph.latent,
        undirected=[*graph.undirected, *undirected],
        confounded=[*graph.confounded, *confounded],
        marks=graph.marks,
    )
