"""What a study holds, for those who are about to question it."""

from dataclasses import dataclass
from typing import Literal

from .discovery.notes import EdgeNote
from .errors import listed
from .graph.dag import Graph
from .learning.record import Record
from .model.formula import Formula
from .model.scm import Model
from .questions.open_edges import about_optimiser
from .tables.reading import Reading
from .variables import Variable


@dataclass(frozen=True)
class VariableDescription(Variable):
    role: Literal["input", "formula", "learned"] = "input"
    data_range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Description:
    model: str  # its version
    outcomes: tuple[str, ...]
    further_outcomes: tuple[str, ...]  # reported when a question names them
    variables: list[VariableDescription]  # those that a question can name, causes first
    edges: list[tuple[str, str]]
    notes: list[str]
    revision: int
    columns: list[Reading]  # what was made of each column of its table

    def role_of(self, variable: VariableDescription) -> str:
        return "outcome" if variable.name in self.outcomes + self.further_outcomes else variable.role

    def in_order(self) -> list[VariableDescription]:
        """Inputs, outcomes, and then what lies between them."""
        return sorted(self.variables, key=lambda entry: {"input": 0, "outcome": 1}.get(self.role_of(entry), 2))


@dataclass(frozen=True)
class EdgeDescription(EdgeNote):
    directed: bool = True
    atomic: bool = False  # the only route from its cause to its effect


@dataclass(frozen=True)
class GraphDescription:
    revision: int
    nodes: list[str]
    latent: list[str]
    edges: list[EdgeDescription]
    confounded: list[tuple[str, str]]
    formulas: dict[str, str]
    dagitty: str


@dataclass(frozen=True)
class Entry:
    """One revision in a study's history."""

    revision: int
    action: str
    time: str


def described(model: Model, version: str, record: Record, further: tuple[str, ...]) -> Description:
    variables = []
    for name, variable in model.named.items():
        mechanism = model.mechanisms.get(name)
        role: Literal["input", "formula", "learned"]
        role = "input" if mechanism is None else "formula" if isinstance(mechanism, Formula) else "learned"
        variables.append(VariableDescription(**vars(variable), role=role, data_range=model.ranges.get(name)))
    edges, readings = list(model.graph.edges), list(record.latest.blueprint.source.readings)
    return Description(
        version, model.outcomes, further, variables, edges, notes_of(model, record), record.latest.number, readings
    )


def notes_of(model: Model, record: Record) -> list[str]:
    notes = [*record.latest.blueprint.source.notes, *record.latest.remarks]
    pairs = [f"{first} -- {second}" for first, second in model.graph.undirected]
    if pairs and not any(all(pair in note for pair in pairs) for note in notes):
        notes.append(f"Without a direction: {listed(pairs)}. An answer that depends on one will ask you to decide it.")
    return [*notes, about_optimiser(model)] if model.misled else notes


def without_detail(model: Model) -> Graph:
    """The graph with the working of the physics folded into its edges."""
    graph, hidden = model.graph, {name for name, variable in model.variables.items() if variable.detail}
    if not hidden:
        return graph
    causes = Graph(graph.edges, graph.nodes, latent=hidden).observed_parents
    nodes = [name for name in graph.nodes if name not in hidden]
    edges = [(cause, name) for name in nodes for cause in causes[name]]
    return Graph(edges, nodes, latent=graph.latent, confounded=graph.confounded)


def edge_notes(model: Model, graph: Graph, record: Record) -> list[EdgeNote]:
    noted = {(note.cause, note.effect): note for note in record.latest.blueprint.edges}
    return [
        noted.get((a, b))
        or EdgeNote(a, b, "formula" if isinstance(model.mechanisms[b], Formula) else "knowledge", None)
        for a, b in (*graph.edges, *graph.undirected)
    ]


def graph_described(model: Model, graph: Graph, record: Record) -> GraphDescription:
    directed, atomic = set(graph.edges), set(graph.atomic_edges)
    edges = [
        EdgeDescription(**vars(note), directed=pair in directed, atomic=pair in atomic)
        for note in edge_notes(model, graph, record)
        for pair in [(note.cause, note.effect)]
    ]
    formulas = {name: m.text for name, m in model.mechanisms.items() if isinstance(m, Formula) and name in graph.nodes}
    latent, number = sorted(graph.latent), record.latest.number
    return GraphDescription(number, graph.nodes, latent, edges, graph.confounded, formulas, graph.to_dagitty())
