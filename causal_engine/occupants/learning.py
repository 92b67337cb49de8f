"""Occupants' habits, learned from an experiment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..errors import BadInput, shown
from ..tables.names import column_named
from ..variables import Variable
from .curves import Curve, curve_named
from .report import Point, Report
from .switching import Contexts, Events, Switching, Target, augmented

_FOLDS = 5
_SHOWN = 6  # illuminances, where there is no target
_TRUST = Variable("trust", least=0, most=1e6)


@dataclass(frozen=True, eq=False)
class Occupants:
    """When people have the lights on. Print it, ask its `probability`, or give it to `Study.with_occupants`."""

    contexts: Contexts
    switching: Switching
    report: Report

    @classmethod
    def from_table(
        cls,
        table: Any,
        outcome: str | None = None,
        illuminance: str | None = None,
        context: Iterable[str] | None = None,
        *,
        on: str | None = None,
        pilot: Any = None,
        curve: str = "hunt",
        target: Any = None,
        trust: float | None = None,
        inputs: Iterable[str] | None = None,
        ignore: Iterable[str] | None = None,
        corrections: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> Self:
        """From a DataFrame, CSV, TSV or xlsx with a row for each event.

        outcome, illuminance: the columns of the lights' state and of the lux on the desk, if their names do not say.
        context: the columns that describe the situation. Default: all the others.
        on: the outcome's word for lights that are on, if that is not plain.
        pilot: the graph that you expect, as for `Study.from_table`. Default: each column causes the outcome.
        curve: the published model to start from, "hunt" or "reinhart".
        target: by lux, the share of events with the lights on: a mapping, a table of two columns, or a curve's name.
        trust: the number of events that the target is worth. Default: as many as the experiment bears out.
        inputs, ignore, corrections: as for `Study.from_table`.
        """
        from .experiment import read_experiment, read_target
        from .review import reviewed

        if trust is not None and target is None:
            raise BadInput("trust: there is no target to trust. Give one, or leave this out.", "trust")
        published, aim = curve_named(curve, "curve"), None if target is None else read_target(target)
        worth = None if trust is None else _TRUST.encoded(trust, "trust")
        reading = {"inputs": inputs, "ignore": ignore, "corrections": corrections}
        experiment = read_experiment(table, outcome, illuminance, context, on, pilot, **reading)
        contexts, events, notes = (
            experiment.contexts,
            experiment.events,
            [*experiment.notes, *(aim.notes if aim else ())],
        )
        switching = augmented(published, contexts, events, aim, worth)
        if switching.lines[events.cells, 1].mean() > 0:
            raise BadInput(
                f"outcome: {experiment.outcome} is the likelier the brighter the desk, which no habit explains. Say "
                f"which value means on, and give {experiment.illuminance} as it was before the choice, without lamps.",
                "outcome",
            )

        folds, guessed = np.random.default_rng(0).permutation(len(events.lit)) % _FOLDS, np.empty(len(events.lit))
        for out in (folds == fold for fold in range(_FOLDS)):
            fit = augmented(published, contexts, events.taken(~out), aim, worth)
            guessed[out] = fit.chances(events.lux[out], events.cells[out])
        before, after = (float(np.mean((chances - events.lit) ** 2)) for chances in (published(events.lux), guessed))
        if unseen := len(switching.lines) - len(np.unique(events.cells)):
            notes = [*notes, f"No event has {unseen} of the {len(switching.lines)} contexts, so those are inferred."]
        points, counted = _points(published, switching, events, aim), None if aim is None else switching.trust
        names = experiment.outcome, experiment.illuminance, published.author
        report = Report(len(events.lit), *names, before, after, points, counted, reviewed(experiment), notes)
        return cls(contexts, switching, report)

    def probability(self, illuminance: float, context: Mapping[str, Any] | None = None) -> float:
        """That the lights are on, at so many lux. A factor that is not given is mixed as in the experiment."""
        from .experiment import lux_in

        if not isinstance(context, Mapping | None):
            raise BadInput(f"context: {shown(context)} is not a mapping. Give {{'leaving': 'long'}}.", "context")
        factors = self.contexts.factors
        stated = {column_named(key, [f.name for f in factors], "context"): x for key, x in (context or {}).items()}
        mix = np.ones(1)
        for factor, shares in zip(factors, self.contexts.shares, strict=True):
            level = int(factor.encoded(stated[factor.name], "context")) if factor.name in stated else None
            mix = np.kron(mix, shares if level is None else np.eye(len(shares))[level])
        return float(self.switching.mixed(np.array([lux_in(illuminance)]), mix)[0])

    def __str__(self) -> str:
        return str(self.report)


def _points(curve: Curve, switching: Switching, events: Events, target: Target | None) -> list[Point]:
    if target is not None:
        lux, aims = target.lux, target.shares.tolist()
    else:
        lux = np.unique(np.quantile(np.unique(events.lux), np.linspace(0, 1, _SHOWN), method="nearest"))
        aims = [None] * len(lux)
    mixed = switching.mixed(lux, events.mix_at(lux, len(switching.lines)))
    return list(map(Point, lux.tolist(), curve(lux).tolist(), mixed.tolist(), aims, strict=True))
