"""The pilot graph: what the experimenter expects, before the events have tested it."""

from ..errors import BadInput
from ..graph.dag import Graph
from ..graph.routes import digraph, either_way, lineage
from ..tables.names import column_named, matching
from ..tables.table import Table


def column_in(table: Table, name: str, field: str) -> str:
    """The variable that is meant, or why its column is none."""
    unused = {reading.name: reading for reading in table.readings if reading.name not in table.variables}
    if not matching(name, table.variables) and (found := matching(name, unused)):
        reason = unused[found[0]].reason or "ignored"
        raise BadInput(f"{field}: {found[0]} was set aside ({reason}). Correct its values, or name another.", field)
    return column_named(name, table.variables, field)


def in_columns(graph: Graph, table: Table) -> Graph:
    """With its nodes spelled as the table's columns."""
    names = {name: name if name in graph.latent else column_in(table, name, "pilot") for name in graph.nodes}
    if len(set(names.values())) < len(names):
        raise BadInput("pilot: two of its nodes name one column. Spell each column in one way.", "pilot")
    edges, undirected, confounded = (
        [(names[first], names[second]) for first, second in pairs]
        for pairs in (graph.edges, graph.undirected, graph.confounded)
    )
    return Graph(edges, names.values(), latent=graph.latent, undirected=undirected, confounded=confounded)


def barred_in(graph: Graph, illuminance: str, outcome: str) -> dict[str, str]:
    """By node, why it is no context. To hold one that follows from the light would hide part of the light's effect."""
    links = either_way(graph)
    following = lineage(links, [outcome]) if outcome in graph.nodes else set()
    if illuminance not in graph.nodes or illuminance in following or outcome not in lineage(links, [illuminance]):
        raise BadInput(f"pilot: {illuminance} must be a cause of {outcome}, as it was before the choice.", "pilot")
    return (
        dict.fromkeys(lineage(digraph(graph), [illuminance]), "follows from the light on the desk")
        | dict.fromkeys(following, "may follow from the switching")
        | dict.fromkeys(graph.latent, "is latent in the pilot graph")
    )
