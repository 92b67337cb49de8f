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

    def serves(remedy: Remedy) -> bool:
        # What is held stays at a value that the change's first side gave it.
        touched = {p for p in remedy.parents if p in moved or (p in held and moved & model.ancestors[p])}
        is_needed = not moved.isdisjoint(remedy.needed_for)
        return is_needed and touched <= set(remedy.causal_in) and {*changed, *held}.isdisjoint(remedy.skipped)

    found = {}
    for name in reversed(model.variables):
        if name in felt and name not in changed:
            if remedy := next(filter(serves, model.remedies.get(name, ())), None):
                found[name] = remedy
            felt.update(remedy.parents if remedy else model.parents(name))
    return dict(reversed(found.items()))


def remedied(model: Model, remedies: dict[str, Remedy]) -> Model:
    return replace(model, mechanisms={**model.mechanisms, **remedies}) if remedies else model
