"""Closing the loop: test the pilot graph against the events, revise it, and rank the context by its effect."""

from itertools import combinations

from ..checks.dependence import Tester
from ..checks.implications import LEVEL, implications
from ..checks.weighted import Weighting
from ..checks.weighting import weighted_effect
from ..discovery.knowledge import Knowledge
from ..discovery.orientation import extension
from ..errors import NotIdentifiable, listed
from ..graph.adding import extended
from ..graph.dag import Edge, Graph
from ..graph.routes import either_way, lineage
from ..model.population import Population
from ..model.scm import Model
from ..variables import Variable
from .experiment import MAX_EVENTS, Experiment
from .report import Factor, Review


def reviewed(experiment: Experiment) -> Review:
    pilot, outcome, light = experiment.pilot, experiment.outcome, experiment.illuminance
    # The tests need a graph and its variables, and no fit.
    unfitted = Model(extension(pilot), experiment.variables, {}, Population({}, (), 2), {}, (outcome,))
    tester = Tester(unfitted, experiment.columns, MAX_EVENTS)
    implied = implications(unfitted, tester, (), Knowledge(forbidden=tuple((light, f) for f in experiment.levels)))

    links: dict[str, list[Edge]] = {"->": [], "--": [], "<->": []}
    for cause, effect, mark in implied.edits.values():
        if mark == "<->" or effect in experiment.inputs:  # the design itself has tied the two
            links["<->"].append((cause, effect))
        elif effect in experiment.levels and cause not in experiment.inputs and not _is_ordered(pilot, cause, effect):
            links["--"].append((cause, effect))  # the events cannot tell which context causes the other
        else:
            links["->"].append((cause, effect))
    graph = extended(pilot, links["->"], links["--"], links["<->"])
    edits = [f"add {first} {mark} {second}" for mark, pairs in links.items() for first, second in pairs]

    def is_unsupported(cause: str, effect: str) -> bool:
        if not graph.latent.isdisjoint((cause, effect)):
            return False
        found = tester.test(cause, effect, frozenset(graph.observed_parents[effect]) - {cause})
        return found is not None and found.p > LEVEL

    unsupported = [f"{cause} -> {effect}" for cause, effect in pilot.edges if is_unsupported(cause, effect)]
    ranking = [_factor(experiment, graph, factor) for factor in experiment.contexts.factors]
    ranking.sort(key=lambda factor: -_size(factor.effect) if factor.effect else 1)
    confounded = _confounded(graph, [*experiment.levels, light], outcome)
    return Review(implied.tested, edits, unsupported, graph.to_dagitty(), ranking, *_next(ranking), confounded)


def _is_ordered(graph: Graph, cause: str, effect: str) -> bool:
    return effect in lineage(either_way(graph), [cause])


def _size(found: Weighting) -> float:
    return abs(found.doubly_robust.effect)


def _factor(experiment: Experiment, graph: Graph, factor: Variable) -> Factor:
    """A number is in bands only as the cause. To adjust for it, it stays as it was recorded."""
    name, found, refusals = factor.name, [], []
    variables, columns = experiment.variables | {name: factor}, experiment.columns | {name: experiment.levels[name]}
    for before, after in combinations(factor.levels, 2):
        try:
            found.append(weighted_effect(graph, variables, columns, name, experiment.outcome, before, after))
        except NotIdentifiable as refusal:
            refusals.append(str(refusal))
    if not found:
        return Factor(name, list(factor.levels), None, refusals[0])
    largest = max(found, key=_size)
    largest.warnings += [f"Not all of its levels could be compared. {refusal}" for refusal in refusals[:1]]
    return Factor(name, list(factor.levels), largest, refusals[0] if refusals else None)


def _next(ranking: list[Factor]) -> tuple[str, str]:
    for factor in ranking:
        if factor.refusal:
            return factor.name, "these events cannot show all of its effect, and setting it at random would."

    def doubt(factor: Factor) -> float:
        """A factor's part in the outcome's variance goes with the square of its effect."""
        assert factor.effect
        low, high = factor.effect.doubly_robust.low, factor.effect.doubly_robust.high
        return max(low**2, high**2) - (0 if low < 0 < high else min(low**2, high**2))

    return max(ranking, key=doubt).name, "how much of the switching it explains is the least certain."


def _confounded(graph: Graph, modelled: list[str], outcome: str) -> str | None:
    """The model is causal if nothing but their own effects joins its variables to the outcome."""
    whole = either_way(graph)
    whole.remove_edges_from(list(whole.out_edges(modelled)))
    behind = lineage(whole, [outcome], reverse=True)
    if names := [name for name in modelled if behind & lineage(whole, [name], reverse=True)]:
        return (
            f"In the graph, {outcome} shares a cause with {listed(names)} that the model lacks. So the model predicts, "
            "but cannot say what a change would do. Record that cause as context, or run the experiment at random."
        )
    return None
