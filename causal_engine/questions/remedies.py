"""Choosing, for one shape of question, the mechanisms that are causal in what it moves."""

from collections.abc import Collection
from dataclasses import replace

from ..model.remedy import Remedy
from ..model.scm import Model


def remedies_for(
    model: Model, changed: Collection[str], held: Collection[str], outcomes: Collection[str]
) -> dict[str, Remedy]:
    """By node, the most trusted remedy that gives the effects of all its parents that the change touches."""
    if not model.remedies:
        return {}
    moved, felt = set(changed), set(outcomes)
    for name in model.variables:
        if name not in held and moved.intersection(model.parents(name)):
            moved.add(name)
    for name in reversed(model.variables):
        if name in felt and name not in changed:
            felt.update(model.parents(name))
    found = {}
    for name in (name for name in model.remedies if name in felt and name not in changed):
        # What is held stays at a value that the change's first side gave it.
        touched = {p for p in model.parents(name) if p in moved or (p in held and moved & model.ancestors[p])}
        for remedy in model.remedies[name]:
            if touched <= set(remedy.causal_in) and moved.intersection(remedy.needed_for):
                found[name] = remedy
                break
    return found


def remedied(model: Model, remedies: dict[str, Remedy]) -> Model:
    return replace(model, mechanisms={**model.mechanisms, **remedies}) if remedies else model
