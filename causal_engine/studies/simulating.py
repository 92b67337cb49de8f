"""A study's methods that run EnergyPlus. What they need is imported when they are called."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

from ..errors import BadInput
from ..questions.question import Question, read_design, read_question
from .asking import Asking

if TYPE_CHECKING:
    from ..building.design_space import DesignSpace
    from ..building.energyplus.batch import Batch, Progress
    from ..building.geometry.massing import Massing
    from ..building.standing import Standing
    from ..building.verification import Verification
    from ..building.verifying import Folder

RUNS = 64
_SIMULATING = 0.8  # of the progress; the rest is the refit


class Simulating(Asking):
    """`running` stands for the keywords of `Running`: workers, scheduler, energyplus, time_limit and cancel."""

    def verify(
        self,
        change: Mapping[str, Any],
        given: Mapping[str, Any] | None = None,
        hold: Iterable[str] | None = None,
        massing: "Massing | None" = None,
        outcomes: Iterable[str] | None = None,
        *,
        keep: "Folder" = None,
        progress: "Progress | None" = None,
        **running: Any,
    ) -> "Verification":
        """A what-if, answered by EnergyPlus. Each outcome also has the `estimate`, and whether that `covered` it.

        Undecided inputs are set to their medians. Nothing is refitted: for that, give `simulations` to `refined`.
        keep: a folder for the input files and reports.
        """
        from ..building.energyplus.batch import Running
        from ..building.verifying import verified

        if keep is not None and running.get("scheduler") is not None:
            raise BadInput("keep: a cluster's files stay there. Leave out the scheduler.", "keep")
        self._building("simulation")
        question = read_question(self.model, change, given, hold, outcomes)
        return verified(self._standing(question, massing), question, self.version, Running(**running), keep, progress)

    def design_space(
        self,
        ranges: Mapping[str, Any] | None = None,
        given: Mapping[str, Any] | None = None,
        massing: "Massing | None" = None,
    ) -> "DesignSpace":
        """What `simulate` would sample: its `ranges`, its `notes`, and `designs(runs, method, seed)`."""
        from ..building.design_space import DesignSpace

        self._building("simulation")
        return DesignSpace(self._standing(read_design(self.model, given, None), massing), ranges)

    def batch(
        self,
        space: "DesignSpace",
        runs: int = RUNS,
        method: str = "sobol",
        seed: int = 0,
        progress: "Progress | None" = None,
        **running: Any,
    ) -> "Batch":
        """Simulate designs that the study does not have yet, and refit nothing."""
        from ..building.energyplus.batch import Running, run_batch

        return run_batch(space.cases(runs, method, seed, self.own_runs), runs, Running(**running), progress)

    @property
    def own_runs(self) -> dict[str, str]:
        """By key, each run that was added to the starter: its failure, or an empty text."""
        self._building("simulation")
        runs = self._contents.runs
        return {key: failure for key, failure in zip(runs["key"], runs["failure"], strict=True) if key}

    def simulate(
        self,
        ranges: Mapping[str, Any] | None = None,
        given: Mapping[str, Any] | None = None,
        massing: "Massing | None" = None,
        *,
        runs: int = RUNS,
        method: str = "sobol",
        seed: int = 0,
        progress: "Progress | None" = None,
        report: "Callable[[Batch], object] | None" = None,
        **running: Any,
    ) -> Self:
        """The study refined by so many more runs around a design. After a kill, the same call carries on.

        ranges: by lever, (low, high). Other levers then vary only if they are undecided. Default: all of them vary.
        method: "sobol", or "lhs" for a Latin hypercube.
        report: is given the batch before the refit. Default: a warning if any run has failed.
        """
        from ..building.energyplus.runner import Cancelled, SimulationFailed

        def tell(share: float, doing: str) -> None:
            if running.get("cancel") and running["cancel"].is_set():
                raise Cancelled
            if progress:
                progress(share, doing)

        space = self.design_space(ranges, given, massing)
        batch = self.batch(space, runs, method, seed, lambda share, doing: tell(_SIMULATING * share, doing), **running)
        if not batch.simulations:
            raise BadInput("ranges: the study has every design within them already. Widen them.", "ranges")
        if len(batch.failures) == len(batch.simulations):
            raise SimulationFailed(" ".join(batch.notes[:2]))
        if report:
            report(batch)
        elif batch.failures:
            warnings.warn(" ".join(batch.notes), stacklevel=2)
        return self.refined(
            batch.simulations, lambda share, doing: tell(_SIMULATING + (1 - _SIMULATING) * share, doing)
        )

    def _standing(self, question: Question, massing: "Massing | None") -> "Standing":
        """A phase leaves later facts out. After that, the design is asked about whole."""
        from ..building.occupied import OccupiedStanding
        from ..building.standing import Standing

        if self._phase:
            self._phase.restrict(question, self.model)
        whole = object.__new__(type(self))
        vars(whole).update(vars(self), _phase=None)
        site = self._building("simulation")
        return (OccupiedStanding if site.habits else Standing)(self.model, site, question, massing, whole.whatif)
