"""The independences that a graph implies, tested against the runs, with an edit for each that fails."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import networkx as nx
import numpy as np

from ..discovery.knowledge import Knowledge
from ..graph.confounding import randomised
from ..graph.dag import Edge
from ..graph.routes import connected, digraph
from ..model.formula import Formula
from ..model.scm import Model
from .dependence import Dependence, Tester
from .verdict import Conflict

LEVEL = 0.05  # the chance that a true graph has any conflict at all
MOST_TESTS = 3000
_CANDIDATES = 3  # the strongest conflicts, whose edits are tried against each other
_TESTS_FOR_TRYING = 40_000  # after so many look-ups, the strongest conflict's edit is taken on trust


class Claim(NamedTuple):
    """`first` tells nothing about `second`, once `given` is known."""

    first: str
    second: str
    given: frozenset[str]

    @property
    def pair(self) -> frozenset[str]:
        return frozenset(self[:2])


class Edit(NamedTuple):
    cause: str
    effect: str
    #: "<->" if the two share a cause that has no column, "--" if either may be the cause, and "<-" to turn an arrow.
    mark: str = "->"

    @property
    def hidden(self) -> bool:
        return self.mark == "<->"

    def __str__(self) -> str:
        return f"{'reverse' if self.mark == '<-' else 'add'} {_written(self.cause)} {self.mark} {_written(self.effect)}"

    def applied(self, dag: nx.DiGraph) -> nx.DiGraph:
        edges: list[Edge] = [(str(self), self.cause), (str(self), self.effect)] if self.hidden else [self[:2]]
        return nx.compose(dag, nx.DiGraph(edges))


@dataclass
class Implications:
    tested: int
    untestable: int
    cut_short: bool
    conflicts: list[Conflict]
    edits: dict[str, Edit]
    shown_by_experiment: set[str] = field(default_factory=set)  # of the edits

    def with_experiment(self, other: "Implications") -> "Implications":
        return Implications(
            self.tested + other.tested,
            self.untestable + other.untestable,
            self.cut_short or other.cut_short,
            self.conflicts + other.conflicts,
            self.edits | other.edits,
            {*self.shown_by_experiment, *other.edits},
        )


def implications(
    model: Model,
    tester: Tester,
    inputs: Collection[str],
    knowledge: Knowledge,
    about: Collection[str] = (),
    parts: int = 1,
) -> Implications:
    """`inputs` were set by design: they may vary together, and no edit gives them a cause.

    `about` confines the claims to some variables. The chance of a false alarm is shared among so many `parts`.
    """
    search, dag = _Search(model, tester, inputs, knowledge, about), as_observed(model)
    results = search.results(dag)
    tested = {claim: found for claim, found in results.items() if found}
    corrected = dict(zip(tested, holm([parts * found.p for found in tested.values()]), strict=True))
    failed = {claim: found for claim, found in tested.items() if corrected[claim] <= LEVEL}
    edits = search.mended(dag, failed, LEVEL / parts / max(len(tested) - len(failed), 1))
    conflicts = [
        Conflict(claim.first, claim.second, sorted(claim.given), corrected[claim], failed[claim].share, str(edit))
        for claim, edit in edits.items()
    ]
    by_text = {str(edit): edit for edit in edits.values()}
    return Implications(len(tested), len(results) - len(tested), len(results) == MOST_TESTS, conflicts, by_text)


def as_observed(model: Model) -> nx.DiGraph:
    """The graph that holds in the rows that were fitted."""
    return digraph(randomised(model.oriented, model.overridden))


def holm(p: list[float]) -> list[float]:
    """Holm's correction, which holds however the tests depend on each other."""
    order, corrected = np.argsort(p), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(np.sort(p) * np.arange(len(p), 0, -1))
    return np.minimum(corrected, 1).tolist()


class _Search:
    def __init__(
        self, model: Model, tester: Tester, inputs: Collection[str], knowledge: Knowledge, about: Collection[str]
    ) -> None:
        self._about = set(about or model.variables)
        self._model, self._tester, self._inputs, self._knowledge = model, tester, set(inputs), knowledge
        self._exact = {name for name, mechanism in model.mechanisms.items() if isinstance(mechanism, Formula)}
        self._places = {name: place for place, name in enumerate(model.variables)}
        self._looked_up = 0

    def results(self, dag: nx.DiGraph) -> dict[Claim, Dependence | None]:
        found = {claim: self._tester.test(*claim) for claim in islice(self._claims(dag), MOST_TESTS)}
        self._looked_up += len(found)
        return found

    def mended(self, dag: nx.DiGraph, failed: dict[Claim, Dependence], level: float) -> dict[Claim, Edit]:
        """One missing edge breaks several claims. So the edit that mends most goes first, and the rest are retested."""
        edits: dict[Claim, Edit] = {}
        pending = sorted(failed, key=lambda claim: (failed[claim].p, -failed[claim].share))
        while pending:
            if self._looked_up < _TESTS_FOR_TRYING:
                options = {edit: claim for claim in pending[:_CANDIDATES] for edit in self._options(dag, claim)}
                left = {edit: self._failures(edit.applied(dag), level) for edit in options}
                # A formula can stand in for a missing one of its own causes, which is then the plainer edit.
                edit = min(left, key=lambda e: (len(left[e]), e.cause in self._exact, round(sum(left[e].values()), 6)))
                mended = [claim for claim in pending if claim.pair not in left[edit] or claim == options[edit]]
            else:
                edit = self._options(dag, pending[0])[0]
                linked = cache(partial(connected, edit.applied(dag)))
                mended = [pending[0], *(claim for claim in pending if claim.first in linked(claim.second, claim.given))]
            edits |= dict.fromkeys(sorted(mended, key=lambda claim: claim.pair != {*edit[:2]}), edit)
            dag, pending = edit.applied(dag), [claim for claim in pending if claim not in edits]
        return edits

    def _failures(self, dag: nx.DiGraph, level: float) -> dict[frozenset[str], float]:
        found = self.results(dag).items()
        return {claim.pair: -math.log(max(each.p, 1e-300)) for claim, each in found if each and each.p <= level}

    def _options(self, dag: nx.DiGraph, claim: Claim) -> list[Edit]:
        """Each direction that `Study.edit` would take, or else a hidden cause. Outcomes are not made causes."""
        arrows = [
            Edit(cause, effect, "<-" if effect in self._model.oriented.parents(cause) else "->")
            for cause, effect in (claim[:2], claim[1::-1])
            if effect not in self._inputs | self._exact
            and cause not in self._model.outcomes
            and self._knowledge.allows(cause, effect)
            and not nx.has_path(dag, effect, cause)
        ]
        # Nothing says which of two effects of the same causes drives the other, and a wrong arrow misleads.
        if len(arrows) == 2 and set(dag.pred[claim.first]) == set(dag.pred[claim.second]):
            return [Edit(claim.first, claim.second, "<->" if claim.given else "--")]
        return arrows or [Edit(claim.first, claim.second, "<->")]

    def _claims(self, dag: nx.DiGraph) -> Iterator[Claim]:
        """One for each pair that observed variables can separate, which is by the later one's causes if they are seen.

        Outcomes come last in the order, and so are tested first, against everything.
        """
        observed = self._model.variables

        def rank(name: str) -> tuple[bool, bool, bool, int, str]:
            settled = name in self._inputs or name in self._exact or name not in observed
            return not settled, name in self._model.outcomes, bool(dag.pred[name]), self._places.get(name, 0), name

        order = [name for name in nx.lexicographical_topological_sort(dag, rank) if name in observed]
        for place, second in reversed(list(enumerate(order))):
            if second in self._exact:
                continue
            parents = frozenset(name for name in dag.pred[second] if name in observed)
            linked = connected(dag, second, parents)
            for first in order[:place]:
                if first in parents or self._inputs >= {first, second} or self._about.isdisjoint((first, second)):
                    continue
                if first not in linked:
                    yield Claim(first, second, parents)
                    continue
                # If any observed set separates two nodes, their observed ancestors do (Richardson and Spirtes).
                earlier = (nx.ancestors(dag, first) | nx.ancestors(dag, second)) - {first, second}
                if first not in connected(dag, second, given := frozenset(earlier & observed.keys())):
                    yield Claim(first, second, given)


def _written(name: str) -> str:
    """Quoted only where the language of edits would take it apart."""
    if not any(mark in name for mark in (*',=→←↔"`', "->", "<-", "--")):
        return name
    return f"`{name}`" if '"' in name else f'"{name}"'
