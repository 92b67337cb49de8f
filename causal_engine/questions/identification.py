"""Refusing what the graph cannot identify, or the data cannot separate. This runs before any number is computed."""

from collections.abc import Collection

from ..errors import Inseparable, NotIdentifiable, listed
from ..graph.confounding import biasing_path
from ..model.formula import Formula
from ..model.learned import Learned
from ..model.remedy import Remedy
from ..model.scm import Model


def identify(model: Model, node: str, moved: Collection[str], fixed: Collection[str]) -> None:
    """Check that a node's mechanism can answer when `moved` nodes move, and `fixed` ones ignore their parents."""
    mechanism = model.mechanisms[node]
    if not isinstance(mechanism, Learned):
        return
    if not isinstance(mechanism, Remedy):
        check_causal(model, node, [parent for parent in mechanism.parents if parent in moved])
    for dependent, relation in mechanism.ties.items():
        others = list(relation.parents)
        if not any(name in moved for name in (dependent, *others)):
            continue
        if dependent in fixed or not _follows_exactly(model, dependent, others, fixed):
            raise Inseparable(
                f"In the data {dependent} always follows exactly from {listed(others)}, so their effects on {node} "
                f"cannot be told apart. {_remedy(model, dependent, others, fixed)}",
                "hold" if dependent in fixed and dependent not in moved else "change",
            )


def check_causal(model: Model, node: str, causes: list[str], field: str = "change") -> None:
    """Check that a node's plain regression gives the effects of some of its parents."""
    if node in model.overridden:
        raise NotIdentifiable(
            f"{node} was randomised in the rows at hand, so they cannot tell how it responds to {listed(causes)}. "
            f"Add rows in which it was left alone, or set {node} yourself.",
            field,
        )
    if path := biasing_path(model.oriented, node, causes):
        hidden = [name for name in path[1:-1] if name not in model.variables] or ["the hidden cause"]
        further = model.shortfalls.get(node) or (
            f"Or add rows in which {listed(causes)} is set at random, named in a column called Randomised."
        )
        raise NotIdentifiable(
            f"The data cannot tell how {node} responds to {path[0]}: the path {' – '.join(path)} is open, and would "
            f"pass for an effect. Measure {listed(hidden)} or another variable on that path, and add it to the "
            f"graph as a cause of {node}. {further}",
            field,
        )


def check_locks(model: Model, moved: Collection[str], relevant: Collection[str]) -> None:
    """Refuse to move a variable while another stays, at each of whose values the data has it at only one."""
    for name, others in model.locks.items():
        still = [other for other in others if other not in moved]
        if name in moved and name in relevant and still:
            raise Inseparable(
                f"In the data {name} never varies apart from {listed(still)}, so their effects cannot be told apart. "
                "Change them together, or add runs in which they vary apart.",
                "change",
            )


def _follows_exactly(model: Model, name: str, others: Collection[str], fixed: Collection[str]) -> bool:
    """Whether formulas alone lead from the others to this node, so that their relation survives the question."""
    reached, pending = set(), [name]
    while pending:
        node = pending.pop()
        if node not in reached and node not in others:
            if node in fixed or not isinstance(model.mechanisms.get(node), Formula):
                return False
            reached.add(node)
            pending += model.parents(node)
    return True


def _remedy(model: Model, dependent: str, others: list[str], fixed: Collection[str]) -> str:
    if _follows_exactly(model, dependent, others, ()):
        return f"Change {listed(others, 'or')} and let {dependent} follow, or add runs in which they vary apart."
    return f"Draw edges to {dependent} from {listed(others)} if they cause it, or add runs in which they vary apart."
