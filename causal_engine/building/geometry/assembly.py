"""From a user's meshes and options to what a massing is made of."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...errors import BadInput, listed
from .neighbours import neighbours_of
from .options import Spacing, read_options
from .placing import Frame, ground_level
from .sections import Body
from .storeys import ASSUMED_FLOOR_HEIGHT, LOWEST_STOREY, Stack, floors_to_the_top, stacked
from .triangles import MAX_FACES, Mesh
from .union import united


def assembled(meshes: list[Mesh], owners: Sequence[int], scale: float, given: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of `Massing`. `owners` numbers the solid of each mesh: a block is one solid of several meshes."""
    from .envelope import closed_shells

    count = sum(len(triangles) for _, triangles in meshes)
    if not count:
        raise BadInput("massing: there is no geometry. Give a closed solid.", "massing")
    if count > 2 * MAX_FACES:
        raise BadInput(f"massing: it has over {MAX_FACES:,} faces. Mesh it more coarsely.", "massing")
    north, floors, ground, spacings = read_options(given, max(owners) + 1)
    shells = closed_shells(meshes, scale)
    body, frame = Body(united(shells.meshes, shells.tolerance)), Frame(shells.origin, scale)
    depth, remarks = ground_level(ground, frame, height_of(body))
    floor_height, stacks = spacings[0].floor_height, []
    if len(spacings) > 1 or spacings[0].levels is not None:
        solids = shells.by_owner(owners) if len(spacings) > 1 else {0: body}
        spacings = [frame.spacing(spacing) for spacing in spacings]
        stacks = stacked([(solid, spacings[owner]) for owner, solid in solids.items()], depth)
        floor_height, floors = None, floors_to_the_top(stacks)
        remarks += _storey_remarks({owner: spacings[owner] for owner in solids}, stacks)
    neighbours = neighbours_of(given.get("context"))
    context = neighbours and neighbours.around([body.mesh, *shells.meshes], frame)
    if context is None and given.get("context") is not None:
        remarks.append("The context is empty, so the massing stands alone.")
    place = {"frame": frame, "north": north, "depth": depth, "context": context}
    return place | {"body": body, "floor_height": floor_height, "floors": floors, "stacks": stacks, "remarks": remarks}


def height_of(body: Body) -> float:
    height = float(body.heights[-1])
    if not LOWEST_STOREY - 1e-9 <= height <= 1000:
        raise BadInput(f"massing: it is {height:.4g} m tall, which is no building. Check its unit.", "massing")
    return height


def _storey_remarks(spacings: Mapping[int, Spacing], stacks: Sequence[Stack]) -> list[str]:
    remarks = []
    if unstated := [str(owner + 1) for owner, (height, levels) in spacings.items() if levels is None and not height]:
        which = f"solid{'s' * (len(unstated) > 1)} {listed(unstated)}"
        remarks.append(f"Floors of about {ASSUMED_FLOOR_HEIGHT} m are assumed in {which}.")
    used = np.concatenate([stack.levels for stack in stacks])
    asked = np.unique(np.concatenate([[], *(levels for _, levels in spacings.values() if levels is not None)]))
    if unused := int((np.abs(asked[:, None] - used).min(axis=1) > 0.05).sum()):
        remarks.append(f"Passed over, as outside the solid or too near its base or top: {unused} of the levels.")
    return remarks
