"""One shape of question, identified and compiled into a single program."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import numpy as np

from ..arrays import Integers
from ..checks.support import Support
from ..errors import BadInput, NotIdentifiable
from ..model import ops
from ..model.learned import Learned
from ..model.scm import Model, residual_of, rounding_of
from ..model.slopes import PROGRESS, Slopes
from ..model.tape import Slot
from ..model.worlds import World, Worlds
from .evidence import Evidence
from .identification import check_locks, identify
from .open_edges import about_optimiser, open_edge_assumptions, searched_edge_assumptions
from .question import Shape
from .remedies import remedied, remedies_for

#: The input that is −1 before the change, +1 after it, and 0 between.
SIDE = ("side",)
#: The input that lists, for each effect that is wanted, the steps of its before and its after.
ENDS = ("ends",)


@dataclass(frozen=True)
class Route:
    """The paths that last pass through some mediators, before they reach an outcome."""

    via: list[str]
    label: str
    through: list[str]
    results: list[int]  # positions, in the program's results, of the contributions to add up


@dataclass(frozen=True)
class OutcomePlan:
    name: str
    column: int  # in the watched table
    moves: bool
    one_design: bool  # none of its causes is undecided
    routes: list[Route]
    levers: dict[str, int]  # empty for a single change, which has the whole effect
    variances: dict[str, int]  # by learned variable
    edges: dict[tuple[str, str], int]


class Plan:
    """The program's first result is the watched table, (step, draw, variable).

    Steps run from before a change to after it. For changes apart, the first step is the design as it stands, each
    other step sets a few values, and `PROGRESS` has a first axis over `changed`.
    """

    def __init__(self, model: Model, shape: Shape) -> None:
        remedies = remedies_for(model, {entry[0] for entry in shape.changes}, shape.hold, shape.outcomes)
        self.model = model = remedied(model, remedies)
        self._shape = shape
        self._worlds = Worlds(model, shape.given)
        self._tape = self._worlds.tape
        self.changed = [name for name in model.variables if any(name == entry[0] for entry in shape.changes)]
        self._world = self._changing_world()
        self._moved = [name for name, slot in self._world.items() if PROGRESS in self._tape.steps[slot].inputs]

        fixed = {*self.changed, *shape.hold}
        if model.misled:
            raise NotIdentifiable(about_optimiser(model), "change")
        self.assumptions = open_edge_assumptions(model, fixed, shape.outcomes)
        self.assumptions += searched_edge_assumptions(model, fixed, shape.outcomes)
        self.assumptions += [remedy.assumption for remedy in remedies.values()]
        self.assumptions += ["The runs are an optimiser's, so the interval is wider."] * bool(model.optimised)
        causes = self._causes([*shape.outcomes, *([model.per] if model.per else [])], fixed)
        for name in model.variables:
            # A node that does not move may be ignoring a parent that the data ties to others.
            if name in causes and name not in fixed and not set(model.parents(name)).isdisjoint(self._moved):
                identify(model, name, self._moved, fixed)
        check_locks(model, self._moved, causes | fixed)
        # Other descendants are reported too, unless that takes a learned mechanism that was not checked.
        unchecked = {n for n in self._moved if n not in causes | fixed and isinstance(model.mechanisms.get(n), Learned)}
        unchecked |= {n for n in self._moved if n not in causes and model.ancestors[n].intersection(model.outcomes)}
        shown = {n for n in self._moved if n in model.named and unchecked.isdisjoint({n, *model.ancestors[n]})}
        if shape.mode == "apart":  # only what could be impossible needs watching
            shown = {name for name in shown if model.variables[name].follows_only}
        confined = {name for group in model.population.groups for entry in group.confined for name in entry[::2]}
        self.watched = [
            name
            for name, variable in model.variables.items()
            if (name in shown | fixed and variable.kind != "profile") or name in shape.outcomes or name == model.per
            or (name in causes and name in model.ranges and (variable.kind != "category" or name in confined))
        ]  # fmt: skip
        self.columns = {name: column for column, name in enumerate(self.watched)}
        self._parts = {part for name, v in model.variables.items() if v.total for part in model.parents(name)}
        self.follows = [n for n in self.watched if n in shown and n not in {*fixed, *shape.outcomes, *self._parts}]
        self.held = [name for name in model.variables if name in shape.hold]
        # A learned outcome beyond its own range shows inputs that are combined as in no run.
        exact = {name for name in shape.outcomes if not isinstance(model.mechanisms.get(name), Learned)} - shape.given
        self.support = Support(model, self.watched, frozenset(causes - exact | set(self.changed)))

        self._results = [self._tape.call(ops.stacked, *(self._world[name] for name in self.watched))]
        #: For each node whose causes go together in the data, its region, and which result holds its inputs.
        self.regions = [
            (name, region, self._result(np.asarray, z))
            for name, places in self._worlds.surfaces.items()
            if name in causes - fixed and (region := getattr(model.mechanisms[name], "region", None))
            for fitted, (z, _) in places.items()
            if PROGRESS in self._tape.steps[fitted].inputs
        ]
        self.outcomes = [self._outcome(name) for name in shape.outcomes]
        self.program = self._tape.program(self._results)
        self.drawn = tuple(n for n in model.population.marginals if n in self.program.inputs and n not in shape.given)
        used = frozenset().union(*(self._tape.steps[self._world[name]].inputs for name in shape.outcomes))
        used -= {name for name, *sides in shape.changes if all(sides)}  # as it was found, it tells of a hidden cause
        self.undecided = [name for name in self.drawn if name in used and name in model.variables]
        self.evidence = Evidence(self._worlds, shape.given) if self._worlds.expected else None
        self._check_known()
        del self._worlds, self._tape

    def _changing_world(self) -> World:
        """The design at every step from before the change to after it."""
        tape = self._tape
        stated = [
            {
                name: tape.input((name, side), self.model.variables[name].kind == "profile")
                for name, *sides in self._shape.changes
                if sides[side]
            }
            for side in (0, 1)
        ]
        before = self._worlds.under(stated[0])
        settings = {name: before[name] for name in self._shape.hold}
        for k, name in enumerate(self.changed):
            blend = _SWITCH if len(self.model.variables[name].levels) > 2 else _BLEND
            progress = (
                tape.call(itemgetter(k), tape.input(PROGRESS)) if self._shape.mode == "apart" else tape.input(PROGRESS)
            )
            settings[name] = tape.apply(blend, before[name], stated[1].get(name, self._worlds.actual[name]), progress)
        return self._worlds.under(settings)

    def _causes(self, names: list[str], fixed: set[str]) -> set[str]:
        """The names and all that they depend on. A node set to stated values depends on nothing."""
        found = set(names)
        for name in reversed(self.model.variables):
            if name in found and (name, True, True) not in self._shape.changes:
                found.update(self.model.parents(name))
        return found

    def _outcome(self, name: str) -> OutcomePlan:
        model, slot = self.model, self._world[name]
        inputs = self._tape.steps[slot].inputs
        # With no facts at all, the question is about the average, even where the change leaves no input open.
        given = self._shape.given
        one_design = bool(given) and not any(key in inputs and key not in given for key in model.variables)
        if name not in self._moved:
            return OutcomePlan(name, self.columns[name], False, one_design, [], {}, {}, {})
        variances = self._variances(slot, one_design)
        if self._shape.mode == "apart":
            return OutcomePlan(name, self.columns[name], True, one_design, [], {}, variances, {})

        chords = Slopes(self._tape, chords=True)
        seed = {slot: chords.one}
        mediators = [n for n in self._moved if n in self.changed or not (model.variables[n].detail or n == name)]
        stops = {self._world[mediator] for mediator in mediators}
        contributions = self._shares(chords.pull(seed, stops, stops), mediators)
        sources = {self._world[lever] for lever in self.changed}
        levers = self._shares(chords.pull(seed, sources, sources), self.changed) if len(self.changed) > 1 else {}
        routes = [self._route(group, contributions) for group in self._inseparable(name, list(contributions))]
        edges = self._edges(chords, name, mediators) if self._shape.mode == "edges" else {}
        return OutcomePlan(name, self.columns[name], True, one_design, routes, levers, variances, edges)

    def _edges(self, chords: Slopes, outcome: str, mediators: list[str]) -> dict[tuple[str, str], int]:
        """What flows along each edge on its way to the outcome. A total's parts are passed through."""
        nodes = [name for name in mediators if name not in self._parts or name in self.changed]
        slots = {self._world[name] for name in nodes}
        seed = {self._world[outcome]: chords.one}
        reach, found = chords.pull(seed, slots) | seed, dict[tuple[str, str], int]()
        for name in (*nodes, outcome):
            if (slot := self._world[name]) in reach and name not in self.changed:
                others = slots - {slot}
                shares = self._shares(chords.pull({slot: reach[slot]}, others, others), nodes)
                found |= {(cause, name): position for cause, position in shares.items()}
        return found

    def _shares(self, adjoints: dict[Slot, Slot], names: list[str]) -> dict[str, int]:
        slots = {name: self._world[name] for name in names if self._world[name] in adjoints}
        return {name: self._result(_carried, adjoints[slot], slot) for name, slot in slots.items()}

    def _inseparable(self, outcome: str, mediators: list[str]) -> list[list[str]]:
        groups = [[mediator] for mediator in mediators]
        for dependent, relation in getattr(self.model.mechanisms.get(outcome), "ties", {}).items():
            tie = (dependent, *relation.parents)
            joined = [group for group in groups if any(name in tie for name in group)]
            if joined:
                members = {*(name for group in joined for name in group), *(n for n in tie if n in self._moved)}
                groups = [group for group in groups if group not in joined] + [[n for n in self._moved if n in members]]
        return groups

    def _route(self, via: list[str], contributions: dict[str, int]) -> Route:
        model = self.model
        labels = [model.variables[name].label + " (direct)" * (name in self.changed) for name in via]
        upstream = frozenset().union(*(model.ancestors[name] for name in via)) - self._parts - set(via)
        through = [name for name in self._moved if name in upstream and name in model.named]
        return Route(via, " + ".join(labels), through, [contributions[name] for name in via if name in contributions])

    def _variances(self, outcome: Slot, one_design: bool) -> dict[str, int]:
        """What each learned mechanism's error adds to the effect's variance, to first order."""
        surfaces = self._worlds.surfaces
        everywhere = [fitted for places in surfaces.values() for fitted in places]
        weights = Slopes(self._tape, chords=False).pull({outcome: self._tape.input(SIDE)}, everywhere)
        found = {}
        for name, places in surfaces.items():
            used = [fitted for fitted in places if fitted in weights]
            mechanism = self.model.mechanisms[name]
            if used and isinstance(mechanism, Learned):
                moving = [PROGRESS in self._tape.steps[fitted].inputs for fitted in used]
                # A mediator's own noise is among the draws already.
                with_noise = (
                    one_design
                    and residual_of(name) not in self.model.population.marginals
                    and rounding_of(name) not in self.model.population.marginals
                )
                arguments = [slot for fitted in used for slot in (weights[fitted], *places[fitted])]
                variance = _variance_of(mechanism, moving, with_noise)
                found[name] = self._result(variance, self._tape.input(ENDS), *arguments)
        return found

    def _result(self, function: Callable[..., Any], *arguments: Slot) -> int:
        self._results.append(self._tape.call(function, *arguments))
        return len(self._results) - 1

    def _check_known(self) -> None:
        for name in self.model.variables:
            if name in self.program.inputs and name not in self._shape.given and name not in self.drawn:
                raise BadInput(f"given: {name} cannot be left undecided. Give it a value, or leave it out.", "given")


def _pull_blend(slopes: Slopes, adjoint: Slot, result: Slot, arguments: ops.Arguments, k: int) -> Slot:
    # Only derivatives come this way, and only into "before": the error of a mediator that is changed.
    return slopes.times(adjoint, slopes.tape.apply(ops.SUBTRACT, slopes.one, arguments[2]))


_BLEND = ops.Op(lambda before, after, progress: before * (1 - progress) + after * progress, _pull_blend)
_SWITCH = ops.Op(lambda before, after, progress: np.where(progress < 0.5, before, after), _pull_blend)


def _carried(adjoint: Any, value: Any) -> float:
    """What flows through a node: summed over the steps, and averaged over the draws."""
    flow = adjoint * (value[1:] - value[:-1])
    return float(np.add.reduce(flow, None)) / flow.shape[1]


def _variance_of(mechanism: Learned, moving: list[bool], with_noise: bool) -> Callable[..., list[float]]:
    surface, gaps = mechanism.surface, mechanism.gaps

    def variance(ends: Integers, *arguments: Any) -> list[float]:
        points = []
        for k, moves in enumerate(moving):
            weight, z, bumps = arguments[3 * k : 3 * k + 3]
            weight = weight[ends]
            points.append([weight, z[ends], bumps[ends]] if moves else [weight.sum(axis=1, keepdims=True), z, bumps])
        weight, z, bumps = points[0]
        if len(points) > 1 or weight.shape[:-1] != z.shape[:-1]:
            draws = max(part.shape[-2] for point in points for part in point if part.ndim > 1)
            weight, z, bumps = (
                np.concatenate([np.broadcast_to(p[k], (*p[0].shape[:2], draws, p[k].shape[-1])) for p in points], 1)
                for k in range(3)
            )
        found = surface.variance(weight[..., 0], z, bumps, with_noise)
        return (found + gaps.variance(weight[..., 0], z, surface.misfit_sharpness) if gaps else found).tolist()

    return variance
