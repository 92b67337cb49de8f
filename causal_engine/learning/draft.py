"""A blueprint while it is being changed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from ..discovery.knowledge import Knowledge
from ..discovery.notes import EdgeNote
from ..discovery.orientation import Acyclic
from ..errors import BadInput, listed
from ..graph.dag import Graph
from ..model.formula import FUNCTIONS, MAX_LENGTH, Formula, quoted
from ..model.scm import variable_named
from ..tables.names import matching
from .record import Blueprint


class Draft:
    """Steps may pass through a cycle: `finished` checks the whole. Its refusals name `field`."""

    def __init__(self, blueprint: Blueprint, field: str) -> None:
        self.field, self.source = field, blueprint.source
        self.stated, self.found = dict(blueprint.stated), dict(blueprint.found)
        self.removed, self.knowledge = dict.fromkeys(blueprint.removed), blueprint.knowledge
        self.remarks: list[str] = []
        self.take(Graph.from_dagitty(blueprint.graph), blueprint.edges)

    def take(self, graph: Graph, notes: Iterable[EdgeNote]) -> None:
        """Replace the graph. An edge that has no note is the user's."""
        noted = {(note.cause, note.effect): note for note in notes}
        self.nodes, self.latent, self.marks = dict.fromkeys(graph.nodes), set(graph.latent), graph.marks
        self.edges = {edge: noted.get(edge, EdgeNote(*edge, "user", None)) for edge in graph.edges}
        self.undirected = {
            (a, b): replace(noted.get((a, b)) or noted.get((b, a)) or EdgeNote(a, b, "user", None), cause=a, effect=b)
            for a, b in graph.undirected
        }
        self.confounded = dict.fromkeys(graph.confounded)

    @property
    def names(self) -> list[str]:
        """The nodes, and the columns that could become one."""
        return list(self.nodes | dict.fromkeys(self.source.variables))

    def named(self, text: str, field: str | None = None) -> str:
        return variable_named(text, self.names, self.source.aside, field or self.field)

    def parents(self, name: str) -> list[str]:
        return [cause for cause, effect in self.edges if effect == name]

    def add(self, cause: str, effect: str, origin: str = "user") -> None:
        """Adding an undirected edge decides it."""
        earlier = self._unlinked(cause, effect)
        self.nodes |= dict.fromkeys((cause, effect))
        self.removed.pop((cause, effect), None)
        stability = earlier.stability if earlier else None
        self.edges.setdefault((cause, effect), EdgeNote(cause, effect, origin, stability))  # type: ignore[arg-type]

    def join(self, first: str, second: str) -> None:
        """With the direction left open, unless the two have an edge already."""
        ways = (first, second), (second, first)
        if not self.joins(first, second) and self.edges.keys().isdisjoint(ways):
            self.nodes |= dict.fromkeys((first, second))
            self.removed = {edge: None for edge in self.removed if edge not in ways}
            self.undirected[first, second] = EdgeNote(first, second, "user", None)

    def remove(self, cause: str, effect: str) -> None:
        if self._unlinked(cause, effect):
            self.removed[effect, cause] = None
        self.edges.pop((cause, effect), None)
        self.removed[cause, effect] = None

    def joins(self, first: str, second: str) -> bool:
        """Whether an undirected edge does."""
        return (first, second) in self.undirected or (second, first) in self.undirected

    def drop(self, name: str) -> None:
        if name in (*self.source.outcomes, self.source.per):
            raise self.bad(f"answers are given in {name}, so it cannot be dropped. Learn the study again without it.")
        linked = [effect for cause, effect in self.edges if cause == name] + self._beside(name)
        if linked and name not in self.latent:
            raise self.bad(
                f"{name} may affect {listed(linked)}, and dropping it would hide that. Remove those edges first."
            )
        self.nodes.pop(name, None)
        self.stated.pop(name, None)
        self.latent.discard(name)
        self.edges = {edge: note for edge, note in self.edges.items() if name not in edge}
        self.confounded = {pair: None for pair in self.confounded if name not in pair}

    def define(self, name: str, text: str) -> None:
        """Give a node, new or old, a formula. Its causes become those that the formula names."""
        name = next(iter(matching(name, self.names)), name) if name not in self.names else name
        formula = Formula(self._spelled(text, name))
        parents = [self.named(parent) for parent in formula.parents]
        if not parents or self.latent.intersection([name, *parents]):
            raise self.bad(f"{name!r} must be observed, and follow from observed variables. Correct its formula.")
        self.stated[name] = formula.text
        self.found.pop(name, None)
        self.edges = {edge: note for edge, note in self.edges.items() if edge[1] != name}
        for parent in parents:
            self.add(parent, name, "formula")
        for other in self._beside(name):
            self.add(name, other, "formula")

    def obey(self, knowledge: Knowledge) -> None:
        """Take this as all that is known, and change the graph as little as that needs."""
        self.knowledge = knowledge
        for cause, effect in knowledge.required:
            if {cause, effect} <= self.nodes.keys() and (cause, effect) not in self.edges:
                if self.edges.pop((effect, cause), None) or (cause, effect) in self.removed:
                    self.remarks.append(f"By the knowledge, {cause} -> {effect}.")
                self.add(cause, effect, "knowledge")
        wrong = [edge for edge in self.edges if not knowledge.allows(*edge)]
        one_way = [(a, b) for pair in self.undirected for a, b in (pair, pair[::-1]) if not knowledge.allows(a, b)]
        self.edges = {edge: note for edge, note in self.edges.items() if edge not in wrong}
        acyclic = Acyclic(self.nodes, self.edges)
        for cause, effect in (*wrong, *one_way):
            # A tier says which way a link runs, and not that there is none.
            may_turn = (cause, effect) in one_way or (cause, effect) not in knowledge.forbidden
            may_turn &= knowledge.allows(effect, cause) and cause not in (*self.source.inputs, *self.stated)
            if may_turn and acyclic.add([effect], cause):
                self.add(effect, cause, "knowledge")
                self.remarks.append(f"By the knowledge, {effect} -> {cause}.")
            else:
                self._unlinked(cause, effect)
                self.remarks.append(f"By the knowledge, there is no {cause} -> {effect}.")

    def finished(self) -> Blueprint:
        graph = Graph(
            self.edges,
            self.nodes,
            latent=self.latent,
            undirected=self.undirected,
            confounded=self.confounded,
            marks=self.marks,
        )
        self._check(graph)
        found = {}
        for name, text in self.found.items():
            if name in self.nodes and self._follows(graph, name, text):
                found[name] = text
            elif name in self.nodes and name not in self.stated:
                self.remarks.append(f"{name} is no longer the formula {text}, since its causes have changed.")
        self.found = found
        edges = (*self.edges.values(), *self.undirected.values())
        return Blueprint(
            self.source, graph.to_dagitty(), edges, self.stated, found, tuple(self.removed), self.knowledge
        )

    def bad(self, fault: str) -> BadInput:
        return BadInput(f"{self.field}: {fault}", self.field)

    def _check(self, graph: Graph) -> None:
        for name in (*self.source.outcomes, *filter(None, [self.source.per])):
            if name not in self.nodes or name in self.latent:
                raise self.bad(f"answers are given in {name}, so the graph must have it, and not as latent. Add it.")
        for name, text in self.stated.items():
            if not self._follows(graph, name, text):
                raise self.bad(
                    f"{name!r} is the formula {text}, so its causes must be {listed(Formula(text).parents)} alone. "
                    "Make them the same."
                )
        linked = [*self.edges, *self.undirected, *(pair[::-1] for pair in self.undirected)]
        for cause, effect in linked:
            if effect in self.source.inputs:
                raise self.bad(f"{effect!r} is an input, set by design, so {cause} cannot cause it. Remove that edge.")
        for first, second in self.undirected:
            if self.latent & {first, second}:
                raise self.bad(f"{first} -- {second} has a latent end, so it needs a direction. Give it one.")
        if faults := self.knowledge.violations(graph):
            raise self.bad(f"{' '.join(faults[:5])} Leave that as it was, or lift the rule with: allow A -> B")

    def _follows(self, graph: Graph, name: str, text: str) -> bool:
        return name in self.nodes and name not in self.latent and set(graph.parents(name)) == set(Formula(text).parents)

    def _beside(self, name: str) -> list[str]:
        return [first if second == name else second for first, second in self.undirected if name in (first, second)]

    def _unlinked(self, first: str, second: str) -> EdgeNote | None:
        return self.undirected.pop((first, second), None) or self.undirected.pop((second, first), None)

    def _spelled(self, text: str, defined: str) -> str:
        """A formula with each name as the study has it, so that "Floor Area" needs no backticks."""
        if not isinstance(text, str) or len(text) > MAX_LENGTH:
            return text  # for `Formula` to refuse
        bare = sorted((name for name in self.names if name != defined and not _is_number(name)), key=len, reverse=True)
        known = "|".join(map(re.escape, bare)) or "(?!)"
        calls = "|".join(FUNCTIONS)

        def spelled(match: re.Match[str]) -> str:
            return quoted(self.named(match[3] or match[2] or match[1].replace("``", "`")))

        return re.sub(
            rf'`((?:[^`]|``)+)`|"([^"]+)"|(?<![\w.])(?!(?-i:{calls})\()({known})(?!\w)', spelled, text, flags=re.I
        )


def _is_number(text: str) -> bool:
    with suppress(ValueError):
        float(text)
        return True
    return False
