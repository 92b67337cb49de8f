"""Pictures for the viewport: meshes with vertex colours, and labels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from causal_engine import BadInput, Massing
from causal_engine.arrays import Floats
from causal_engine.building.geometry.triangles import area_vectors, lengths
from katydid_gh.declarations import Port

from .component import Canvas, Outputs

Colour = Sequence[float]
# Blue against orange can be told apart with any common colour blindness.
LESS, NEUTRAL, MORE, INK, FAINT = (33, 102, 172), (240, 240, 236), (224, 130, 20), (45, 52, 48), (190, 190, 186)
_PROUD = 0.03  # m outside the massing, so that Rhino's own preview does not flicker through

QUESTION = Port("question", "question", "From What If.")
PLACE = (
    Port("at", "point", "The picture's top left corner. It lies flat, for the Top view. Unwired: beside the massing."),
    Port("size", "number", "The picture's width, in the document's units. Unwired: to suit the massing."),
)
PICTURE = (
    Port("mesh", "mesh", "The picture, with vertex colours."),
    Port("labels", "text", "The picture's words. Under Hops, wire them and the anchors to a Text Tag.", "list"),
    Port("anchors", "point", "Where each label starts.", "list"),
)


def shade(share: float) -> Floats:
    """From blue at −1, through white, to orange at +1."""
    return NEUTRAL + min(abs(share), 1) * np.subtract(MORE if share > 0 else LESS, NEUTRAL, dtype=float)


class Drawing:
    """Its own x and y run right and up from `origin`, in multiples of `scale`."""

    def __init__(self, origin: Any = (0, 0, 0), scale: float = 1.0) -> None:
        self._origin, self._scale = np.array(origin, dtype=float), scale
        self._corners: list[Floats] = []
        self._colours: list[Colour | Floats] = []
        self.labels: list[str] = []
        self.anchors: list[Floats] = []

    def triangles(self, corners: Floats, colour: Colour | Floats) -> None:
        self._corners.append(corners.reshape(-1, 3))
        self._colours.append(colour)

    def skin(self, corners: Floats, colour: Colour | Floats, metres_per_unit: float) -> None:
        """A massing's outward triangles, just clear of it."""
        vectors = area_vectors(corners)
        outwards = vectors * (_PROUD / metres_per_unit / np.maximum(lengths(vectors), 1e-300))[:, None]
        self.triangles(corners + outwards[:, None], colour)

    def band(self, points: Any, width: float, colour: Colour | Floats, lift: float = 0.0) -> None:
        """A strip along [x, y] points. `lift` puts it in front of what it crosses."""
        points = np.array(points, dtype=float)
        along = np.gradient(points, axis=0)
        across = along[:, ::-1] * (-1, 1) * (width / 2 / np.maximum(np.hypot(*along.T), 1e-12))[:, None]
        left, right = (np.column_stack([points + side * across, np.full(len(points), lift)]) for side in (1, -1))
        self.triangles(np.stack([right[:-1], right[1:], left[1:], right[:-1], left[1:], left[:-1]], axis=1), colour)

    def label(self, text: str, x: float, y: float, z: float = 0.0) -> None:
        self.labels.append(text)
        self.anchors.append(self._origin + self._scale * np.array([x, y, z]))

    def outputs(self) -> Outputs:
        return {"mesh": self, "labels": self.labels, "anchors": self.anchors}

    def to_json(self) -> dict[str, Any]:
        vertices = self._origin + self._scale * np.concatenate(self._corners)
        colours = np.repeat(np.array(self._colours).round().astype(int), [len(part) for part in self._corners], axis=0)
        return {
            "vertices": vertices.ravel().tolist(),
            "faces": list(range(len(vertices))),
            "colours": colours.ravel().tolist(),
        }


def sheet(canvas: Canvas, massing: Massing | None, at: Floats | None, size: float | None, side: int) -> Drawing:
    """A drawing one unit wide. Unless it is placed, it lies left of the massing (−1), or wider on its right (+1)."""
    if size is not None and not 0 < size < 1e12:
        raise BadInput(f"size: {size:g} is not a width. Give a positive number.", "size")
    low, high = massing.bounds if massing else np.zeros((2, 3))
    room = max(40 / canvas.metres_per_unit, *(high - low)[:2])
    size = size or room * (2.2 if side > 0 else 1)
    x = high[0] + 0.3 * room if side > 0 else low[0] - 0.3 * room - size
    return Drawing((x, high[1], massing.ground if massing else 0) if at is None else at, size)
