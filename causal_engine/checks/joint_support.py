"""Whether causes are combined as they are in the data, and the verdict on a whole question."""

from dataclasses import dataclass
from typing import Literal

from ..arrays import Floats
from ..errors import listed
from ..model.region import Region
from ..model.remedy import plain_name
from ..model.scm import Model
from .support import FURTHEST, Outside

_DRAWS = 16  # enough to tell whether most of them are outside
_NOTICED = 0.02


@dataclass(frozen=True)
class SupportVerdict:
    """ "outside" is answered with a wider interval. The last two are refused."""

    level: Literal["inside", "outside", "too far", "inseparable"]
    sentences: list[str]


def combination(model: Model, name: str, region: Region, z: Floats) -> tuple[Outside, str] | None:
    """How far a node's causes lie from its rows in each design, and the refusal for one that is too far.

    `z` is (design, draw, input).
    """
    z = z[:, :: -(-z.shape[1] // _DRAWS)]
    each = region.distances(z)
    if not each.any() or (distances := each.mean(axis=1)).max() <= _NOTICED:
        return None
    design = int(distances.argmax())
    causes = dict.fromkeys(map(plain_name, region.at_odds(z[design, each[design].argmax()])))
    names = listed(model.labels[cause] for cause in causes)
    refusal = (
        f"{names} go together in the data, and no run comes near this combination of them, so it cannot show what "
        f"{model.labels[name]} would be. Change them together, or add runs in which they vary apart."
    )
    phrase = f"{names} are each within reach of the data, but no run combines them like this"
    return Outside(name, distances.tolist(), phrase), refusal if distances[design] > FURTHEST else ""
