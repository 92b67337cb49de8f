"""DoWhy's refuters, which repeat an estimate on altered runs.

They repeat the back-door regression, since refitting a study sixty times would take minutes.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..graph.dag import Graph
from .with_dowhy import dowhy_contained

REPEATS = 20
_RANDOM = "\0random cause"


class Refutation(NamedTuple):
    effects: Floats  # one for each repeat
    refuted: bool


class Refuters:
    """`estimate` gives the effect of the `causes` on the `outcome`, from a graph and its runs."""

    def __init__(
        self,
        graph: Graph,
        runs: pd.DataFrame,
        causes: list[str],
        outcome: str,
        estimate: Callable[[Graph, pd.DataFrame], float],
    ) -> None:
        self._graph, self._runs, self._causes, self._estimate = graph, runs, causes, estimate
        self._effect = estimate(graph, runs)
        self._rounding = 1e-9 * float(runs[outcome].abs().max())
        self._with_random = Graph(
            [*graph.edges, *((_RANDOM, name) for name in (*causes, outcome))],
            graph.nodes,
            latent=graph.latent,
            undirected=graph.undirected,
            confounded=graph.confounded,
        )

    def placebo(self) -> Refutation:
        """The changed columns are shuffled among the runs, so the effect should vanish."""
        with dowhy_contained():
            from dowhy.causal_refuters.placebo_treatment_refuter import PlaceboType, refute_placebo_treatment

            # Its default placebo for numbers is a column of zeros.
            return self._by(refute_placebo_treatment, 0.0, treatment_names=["row"], placebo_type=PlaceboType.PERMUTE)

    def random_common_cause(self) -> Refutation:
        """A column of noise is adjusted for, so the effect should stay."""
        with dowhy_contained():
            from dowhy.causal_refuters.random_common_cause import refute_random_common_cause

            return self._by(refute_random_common_cause, self._effect)

    def subset(self) -> Refutation:
        """A fifth of the runs is left out, so the effect should stay."""
        with dowhy_contained():
            from dowhy.causal_refuters.data_subset_refuter import refute_data_subset

            return self._by(refute_data_subset, self._effect, subset_fraction=0.8)

    def _by(self, refuter: Callable[..., Any], expected: float, **options: Any) -> Refutation:
        """DoWhy alters a table of row numbers, so no user's name can clash with the columns that it adds."""
        from dowhy.causal_estimator import CausalEstimate
        from dowhy.causal_identifier import IdentifiedEstimand

        rows, estimator = pd.DataFrame({"row": range(len(self._runs))}), _Estimator(self._effect_on)
        estimand = IdentifiedEstimand(
            None, "row", "outcome", backdoor_variables={"backdoor": []}, identifier_method="backdoor"
        )
        estimate = CausalEstimate(rows, ["row"], ["outcome"], self._effect, estimand, "", 0, 1, estimator=estimator)
        random = np.random.RandomState(0)  # given a plain seed, it would draw the same subset every time
        result = refuter(rows, estimand, estimate, num_simulations=REPEATS, random_state=random, **options)
        # Where the fit is exact, the repeats differ only by rounding, which its test would take seriously.
        moved = abs(result.new_effect - expected) > self._rounding
        return Refutation(np.array(estimator.effects), moved and result.refutation_result["p_value"] <= 0.05)

    def _effect_on(self, rows: pd.DataFrame) -> float:
        runs = self._runs.iloc[rows["row"]].copy()
        for cause in self._causes if "placebo" in rows else ():
            runs[cause] = self._runs[cause].to_numpy()[rows["placebo"]]
        if "w_random" in rows:
            return self._estimate(self._with_random, runs.assign(**{_RANDOM: rows["w_random"].to_numpy()}))
        return self._estimate(self._graph, runs)


@dataclass
class _Estimator:
    """As much of DoWhy's estimator as its refuters call."""

    effect_on: Callable[[pd.DataFrame], float]
    effects: list[float] = field(default_factory=list)
    _effect_modifier_names = _target_units = None

    def get_new_estimator_object(self, estimand: object) -> Self:
        return self

    def fit(self, rows: pd.DataFrame, **options: object) -> None:
        self.effects.append(self.effect_on(rows))

    def estimate_effect(self, rows: pd.DataFrame, **options: object) -> SimpleNamespace:
        return SimpleNamespace(value=self.effects[-1])
