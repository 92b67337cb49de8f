"""What there is to say about how a massing meets its context."""

from typing import TYPE_CHECKING

import numpy as np

from ...arrays import Floats, Integers
from .context import TOUCH, Context
from .cuts import cuts
from .storeys import LOWEST_STOREY

if TYPE_CHECKING:
    from .massing import Massing

_PROBES = 200  # on the roofs, and on the undersides
_SUNK = 1.0  # m by which one thing may be drawn into another that it rests on
_OVERLAP = 0.1  # of the underside: more is no slip of the pen


def contact_remarks(massing: "Massing", context: Context) -> list[str]:
    gaps, party = context.gaps(massing.vertices), massing.party_wall_area
    if party:
        share = party / (party + massing.facade_area)
        remarks = [f"Party walls: {party:,.0f} m², or {share:.0%} of the walls, touch the context and pass no heat."]
    else:
        remarks = [f"There is no party wall: no neighbour is within {TOUCH:g} m of a wall."]
    if context.boxes[1, :, 2].max() < max(massing.depth, 0) + TOUCH:
        remarks.append("All of the context is below the massing, so it casts no shade.")
    if gaps.min() > 0:
        return remarks
    below = context.only((gaps == 0)[context.parts] & ~context.is_upright)

    points, area = massing.faces.on_lids(_PROBES, upwards=True)
    point, _, low, high = columns(below, points)
    covered = len(set(point[(low > -_SUNK) & (low <= TOUCH) & (high > LOWEST_STOREY)]))
    if covered:
        remarks.append(_not_party(covered * area, "roof lie under"))

    points, area = massing.faces.on_lids(_PROBES, upwards=False)
    point, part, low, high = columns(below, points)
    built = below.is_building[part]
    if resting := len(set(point[built & (low < -LOWEST_STOREY) & (high >= -TOUCH) & (high < _SUNK)])):
        remarks.append(_not_party(resting * area, "underside rest on"))
    if (inside := len(set(point[built & (low < _SUNK) & (high > LOWEST_STOREY)]))) > _OVERLAP * _PROBES:
        remarks.append(f"The context overlaps about {inside * area:,.0f} m² of the massing's plan, which still counts.")
    ground = max(massing.depth, 0)
    is_terrain = ~built & (high - low < TOUCH) & (below.boxes[0, part, 2] < ground + _SUNK)
    if (rise := (high + points[point, 2] - ground)[is_terrain].max(initial=0)) > _SUNK:
        remarks.append(
            f"The terrain rises about {rise:.1f} m above the massing's ground. It shades the walls, "
            "but does not bury them. Give ground to do that."
        )
    return remarks


def _not_party(area: float, contact: str) -> str:
    return f"About {area:,.0f} m² of {contact} the context, but still lose heat: only walls can be party walls."


def columns(context: Context, points: Floats) -> tuple[Integers, Integers, Floats, Floats]:
    """Each point and part on one plumb line, and how far above the point the part starts and ends there."""
    x, y, z = context.corners.T
    point, triangle, along, heights = cuts(x, y, z, points[:, 0])
    along = along - points[point, 1]
    met = (along[0] < 0) != (along[1] < 0)
    point, part, (before, after), (first, last) = (
        point[met],
        context.parts[triangle[met]],
        along[:, met],
        heights[:, met],
    )
    rises = first + (last - first) * before / (before - after) - points[point, 2]
    order = np.lexsort((rises, part, point))
    _, starts, counts = np.unique((point << 32)[order] + part[order], return_index=True, return_counts=True)
    point, part, low, high = (
        point[order[starts]],
        part[order[starts]],
        rises[order[starts]],
        rises[order[starts + counts - 1]],
    )
    is_bottomless = context.is_building[part] & (counts == 1)
    return point, part, np.where(is_bottomless, context.boxes[0, part, 2] - points[point, 2], low), high
