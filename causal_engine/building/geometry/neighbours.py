"""Reading a user's context, and refusing one that cannot be what was meant."""

from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager
from typing import Any

import numpy as np

from ...arrays import Floats, Integers
from ...errors import BadInput
from .contacts import columns
from .context import TOUCH, Context, Placed
from .placing import Frame
from .samples import scattered
from .triangles import Mesh, area_vectors, joined, lengths, triangulated

MAX_CONTEXT_FACES = 200_000
_FURTHEST = 2000.0  # m to the nearest piece
_TALLEST, _SMALLEST = 1000.0, 0.5  # m
_UPRIGHT = 0.09  # the sine of 5°
_PROBES, _OCCUPIED = 50, 0.75  # points in the massing's plan, and the share that no neighbour may fill
_WALLED = 1 / 3  # of what a building shows from the side, this much is upright. Trees and terrain have less.


class Neighbours:
    """A context in the model's own coordinates. Read once, it serves as the `context` of any number of massings."""

    def __init__(self, shapes: Any) -> None:
        """From a list of (vertices, faces) pairs, or of COMPAS meshes or shapes."""
        meshes = _meshes_of(shapes)
        points, triangles = joined(meshes)
        parts = _connected(points, triangles, np.repeat(np.arange(len(meshes)), [len(mesh[0]) for mesh in meshes]))
        order = parts.argsort(kind="stable")
        corners, parts = points.take(triangles[order], axis=0), parts[order]
        starts = 3 * np.flatnonzero(np.diff(parts, prepend=-1))
        boxes = np.stack([end.reduceat(corners.reshape(-1, 3), starts) for end in (np.minimum, np.maximum)])
        vectors = area_vectors(corners)
        sizes, sideways = lengths(vectors), lengths(vectors[:, :2])
        upright = np.abs(vectors[:, 2]) < _UPRIGHT * sizes
        walls = np.bincount(parts, sideways * upright)
        self._uncapped = np.bincount(parts, sizes * ~upright) == 0
        self._drawn = Context(corners, parts, upright, boxes, walls > _WALLED * np.bincount(parts, sideways), 0.0)

    def __str__(self) -> str:
        pieces = len(self._uncapped)
        return f"{pieces:,} piece{'s' * (pieces > 1)}, {len(self._drawn.corners):,} triangles"

    @property
    def nbytes(self) -> int:
        return self._drawn.corners.nbytes + self._drawn.parts.nbytes + self._drawn.boxes.nbytes

    def around(self, solids: Sequence[Mesh], frame: Frame) -> Placed:
        """In the metres of a massing, given as its whole and its solids."""
        factors, shift = np.full(3, frame.scale), -frame.origin * frame.scale
        context = self._drawn.scaled(factors, shift)
        _refuse_misfits(context, solids[0][0])
        _refuse_copies(context, solids)
        low, high = context.boxes[..., :2]
        is_fence = self._uncapped & ((low < 0) & (high > solids[0][0][:, :2].max(axis=0))).all(axis=1)
        is_building = context.is_building & ~is_fence
        _refuse_occupants(context._replace(is_building=is_building), solids[0])
        return Placed(self._drawn._replace(is_building=is_building), [(factors, shift)])


def neighbours_of(context: Any) -> Neighbours | None:
    if context is None or isinstance(context, Neighbours):
        return context
    items = _listed(context)
    return Neighbours(items) if items else None


def _listed(shapes: Any) -> list[Any]:
    return list(shapes) if isinstance(shapes, list | tuple | Iterator) else [shapes]


def _meshes_of(shapes: Any) -> list[Mesh]:
    meshes, count = [], 0
    for item in _listed(shapes):
        pair = item.to_vertices_and_faces() if hasattr(item, "to_vertices_and_faces") else item
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            advice = "Only a .3dm has layers." if isinstance(item, str) else "Put even a single pair in a list."
            raise BadInput(
                f"context: it is not a list of (vertices, faces) pairs or COMPAS shapes. {advice}", "context"
            )
        if isinstance(pair[1], Sized) and len(pair[1]) > 2 * MAX_CONTEXT_FACES:
            raise too_many_faces()
        with about_context():
            meshes.append(triangulated(*pair))
        if (count := count + len(meshes[-1][1])) > 2 * MAX_CONTEXT_FACES:
            raise too_many_faces()
    if not meshes:
        raise BadInput("context: it is empty. Give surfaces or solids.", "context")
    return meshes


def too_many_faces() -> BadInput:
    advice = "Keep what is near, or mesh it more coarsely."
    return BadInput(f"context: it has over {2 * MAX_CONTEXT_FACES:,} triangles. {advice}", "context")


@contextmanager
def about_context() -> Iterator[None]:
    """Words the refusals of what reads a massing for its context."""
    try:
        yield
    except BadInput as error:
        fault = str(error).partition(":")[2].replace("a closed solid", "a surface or a solid")
        raise BadInput(f"context:{fault}", "context") from None


def _connected(points: Floats, triangles: Integers, owners: Integers) -> Integers:
    """For each triangle, its piece: a joined mesh may hold a whole street."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    from .envelope import coincident

    a, b, c = coincident(np.column_stack([points, owners]))[triangles].T
    links = coo_array((np.ones(2 * len(a)), (np.r_[a, a], np.r_[b, c])), shape=(len(points),) * 2)
    return np.unique(connected_components(links, directed=False)[1][a], return_inverse=True)[1]


def _refuse_misfits(context: Context, points: Floats) -> None:
    sizes, gap = context.boxes[1] - context.boxes[0], context.gaps(points).min()
    if (tallest := sizes[context.is_building, 2].max(initial=0)) > _TALLEST:
        fault = f"a neighbour is {tallest:,.0f} m tall"
    elif sizes.max() < _SMALLEST:
        fault = f"its largest piece is {sizes.max():.2g} m across"
    elif gap > _FURTHEST:
        fault = f"its nearest piece is {gap / 1000:,.1f} km from the massing"
    else:
        return
    raise BadInput(f"context: {fault}. Give it in the massing's own unit and coordinates.", "context")


def _refuse_copies(context: Context, solids: Sequence[Mesh]) -> None:
    near = np.flatnonzero(context.gaps(solids[0][0]) == 0)
    for points, triangles in solids if len(near) else ():
        box = np.stack([points.min(axis=0), points.max(axis=0)])
        for part in near[np.abs(context.boxes[:, near] - box[:, None]).max(axis=(0, 2)) < TOUCH]:
            if np.abs(_centre(context.corners[context.parts == part]) - _centre(points[triangles])).max() < TOUCH:
                raise BadInput("context: the massing itself is among it. Leave it out of the context.", "context")


def _refuse_occupants(context: Context, mesh: Mesh) -> None:
    """Such as the building that the massing replaces, or a zoning envelope: every wall would be a party wall."""
    points, corners = mesh[0], mesh[0][mesh[1]]
    shared = np.minimum(context.boxes[1], points.max(axis=0)) - np.maximum(context.boxes[0], 0)
    lids = (context.is_building & (shared > TOUCH).all(axis=1))[context.parts] & ~context.is_upright
    if not lids.any():
        return
    probes = scattered(corners, area_vectors(corners)[None, :, 2].clip(max=0) * -1, _PROBES)[0][0]
    probe, _, low, high = columns(context.only(lids), probes)
    middle = (points[:, 2].max() - probes[probe, 2]) / 2
    if len(set(probe[(low < middle) & (high > middle)])) > _OCCUPIED * _PROBES:
        raise BadInput(
            "context: part of it fills the massing's own place, as an existing building or a zoning envelope would. "
            "Leave that out of the context.",
            "context",
        )


def _centre(corners: Floats) -> Floats:
    sizes = lengths(area_vectors(corners))
    return sizes @ corners.mean(axis=1) / max(float(sizes.sum()), 1e-100)
