"""A what-if on a wire, for the components that draw it."""

from typing import Any, NamedTuple

from .component import Canvas, Unwired
from .design import WiredDesign
from .massings import massing_of
from .studies import Chosen, study_of
from .tokens import packed, unpacked


class Asked(NamedTuple):
    chosen: Chosen
    arguments: dict[str, Any]  # of `Study.whatif`


def question_token(
    canvas: Canvas, design: WiredDesign, change: dict[str, Any], hold: list[str], outcomes: list[str]
) -> str:
    massing = design.measured and design.measured.token(whole=not canvas.native)
    content = {"study": design.chosen.token, "massing": massing, "change": change, "given": design.given, "hold": hold}
    return packed("question", content | {"outcomes": outcomes})


def asked(canvas: Canvas, token: str | None, outcome: str | None, every: bool = False) -> Asked:
    """The question, about one outcome: by default its first. Or else about `every` one of its own."""
    if token is None:
        raise Unwired("Wire the question output of What If here.")
    types = {"study": str, "massing": str | None, "change": dict, "given": dict, "hold": list, "outcomes": list}
    content = unpacked("question", token, "question", "What If", **types)
    chosen = study_of(canvas, content.pop("study"), "question")
    content["massing"] = content["massing"] and massing_of(canvas, content["massing"], "question").massing
    return Asked(chosen, content | {"outcomes": [outcome] if outcome else content["outcomes"][: None if every else 1]})
