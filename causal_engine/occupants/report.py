"""What was learned from an experiment. It is sent as JSON, and printed."""

from dataclasses import dataclass

from ..checks.weighted import Weighting
from ..errors import listed


@dataclass
class Point:
    """The share of events with the lights on at one illuminance, in the experiment's mix of contexts."""

    lux: float
    published: float
    augmented: float
    target: float | None


@dataclass
class Factor:
    """Its largest effect between two levels on the chance that the lights are on; or why there is none to give."""

    name: str
    levels: list[str]
    effect: Weighting | None
    refusal: str | None

    def __str__(self) -> str:
        if self.effect is None:
            return f"{self.name}: {self.refusal}"
        before, after = (side.level for side in self.effect.overlap)
        return " ".join([f"{self.name}, {before} to {after}: {self.effect.doubly_robust}", *self.effect.warnings])


@dataclass
class Review:
    tested: int  # independences that the pilot graph implies
    edits: list[str]  # made where the events contradict one
    unsupported: list[str]  # edges that the events do not show. They stay, as a small experiment misses much
    graph: str  # revised, as DAGitty text
    ranking: list[Factor]  # largest effect first, and refusals last
    vary_next: str
    why: str
    #: Why the model's contexts cannot be set in a building, if a hidden cause spoils them.
    confounded: str | None


@dataclass
class Report:
    events: int
    outcome: str
    illuminance: str
    curve: str  # the published one's author
    #: Mean squared errors of the chances (Brier scores), on events that were left out of the fit.
    published_error: float
    augmented_error: float
    points: list[Point]
    trust: float | None  # the number of events that the target counted for
    review: Review
    notes: list[str]

    def __str__(self) -> str:
        review = self.review
        lines = [
            f"{self.curve}'s curve, augmented by {self.events:,} events of {self.outcome} against {self.illuminance}.",
            f"Squared error on events left out: {self.published_error:.3f} before, {self.augmented_error:.3f} after.",
            f"{'lux':>8} {self.curve:>9} augmented" + "    target" * (self.trust is not None),
        ]
        for point in self.points:
            shares = [share for share in (point.published, point.augmented, point.target) if share is not None]
            lines.append(f"{point.lux:8.5g}" + "".join(f"{share:10.2f}" for share in shares))
        if self.trust is not None:
            counted = f"The target counts for {self.trust:,.0f} events."
            doubted = "The target is left out. If you believe it more than the events, give it a trust above 0."
            lines.append(counted if self.trust else doubted)
        edits = f"Revised: {'; '.join(review.edits)}." if review.edits else "The events contradict none."
        lines.append(f"Independences of the pilot graph that were tested: {review.tested}. {edits}")
        if review.unsupported:
            lines.append(f"Kept, though the events do not show it: {listed(review.unsupported)}.")
        lines += ["Effects on the chance that the lights are on:", *(f"  {factor}" for factor in review.ranking)]
        lines.append(f"Vary {review.vary_next} next: {review.why}")
        return "\n".join([*lines, *filter(None, [review.confounded]), *self.notes])
