"""Polygons into triangles."""

from collections.abc import Sequence
from itertools import accumulate, chain
from numbers import Real
from typing import Any

import manifold3d
import numpy as np

from ...arrays import Floats, Integers
from ...errors import BadInput, shown

MAX_FACES = 1_000_000

Mesh = tuple[Floats, Integers]


def cross(a: Floats, b: Floats) -> Floats:
    """Row-wise cross product, several times quicker than `np.cross` on small meshes."""
    (ax, ay, az), (bx, by, bz), product = a.T, b.T, np.empty(a.shape)
    product[:, 0], product[:, 1], product[:, 2] = ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx
    return product


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))


def area_vectors(corners: Floats) -> Floats:
    """Normal times area, for triangles given as an (n, 3, 3) array of corners."""
    return 0.5 * cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def joined(pieces: Sequence[Mesh]) -> Mesh:
    """Several meshes as one, not welded."""
    offsets = accumulate((len(points) for points, _ in pieces), initial=0)
    return (
        np.concatenate([points for points, _ in pieces]),
        np.concatenate([triangles + offset for (_, triangles), offset in zip(pieces, offsets, strict=False)]),
    )


def split_at(mesh: Mesh, level: float) -> Mesh:
    """The same surface, still closed, with no triangle that crosses a level."""
    points, triangles = mesh
    over = points[:, 2] - level
    side = (np.sign(over) * (np.abs(over) > 1e-9))[triangles]
    crossed = side * side[:, [1, 2, 0]] < 0  # of the edge that leaves each corner
    cuts = crossed.sum(axis=1)
    # Each is turned so that its first edge is cut and, if two are, its second.
    turn = (np.where(cuts == 2, crossed.argmin(axis=1) + 1, crossed.argmax(axis=1))[:, None] + np.arange(3)) % 3
    turned = np.take_along_axis(triangles, turn, axis=1)
    (a, b, c), (p, q, r) = turned[cuts == 1].T, turned[cuts == 2].T
    first, second = np.concatenate([a, p, q]), np.concatenate([b, q, r])
    edges, which = np.unique(edge_keys(first, second), return_inverse=True)
    start, end = edges >> 32, edges & 0xFFFFFFFF
    added = points[start] + (points[end] - points[start]) * (over[start] / (over[start] - over[end]))[:, None]
    added[:, 2] = level
    ab, pq, qr = np.split(len(points) + which, [len(a), len(a) + len(p)])
    pieces = [(a, ab, c), (ab, b, c), (pq, q, qr), (p, pq, qr), (p, qr, r)]
    return np.concatenate([points, added]), np.concatenate([triangles[cuts == 0], *map(np.column_stack, pieces)])


def edge_keys(first: Integers, second: Integers) -> Integers:
    """One number for each edge, whichever way it runs."""
    return (np.minimum(first, second) << 32) + np.maximum(first, second)


def fill(rings: Sequence[Floats]) -> Integers:
    """Triangles over a planar polygon, as indices into its rings laid end to end.

    The first ring is the outline, and holes wind against it.
    """
    outline = rings[0] - rings[0][0]
    normal = cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0)
    axis = int(np.abs(normal).argmax())
    plane = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normal[axis] > 0 else -1]
    flat = [np.ascontiguousarray((ring - rings[0][0])[:, plane]) for ring in rings]
    return np.asarray(manifold3d.triangulate(flat), dtype=np.int64).reshape(-1, 3)


def triangulated(vertices: Any, faces: Any) -> Mesh:
    """A user's mesh, checked, with faces of any number of corners cut into triangles."""
    try:
        points = np.array(vertices, dtype=float)
        if isinstance(faces, np.ndarray) and faces.ndim == 2:
            sizes, corners = np.full(len(faces), faces.shape[1]), faces.ravel()
        else:
            sizes = np.fromiter(map(len, faces), dtype=np.int64)
            corners = np.array(list(chain.from_iterable(faces)))
    except TypeError, ValueError, OverflowError:
        raise _bad("is not made of [x, y, z] vertices and lists of vertex indices. Check how it is built.") from None
    if not len(sizes) or not points.size:
        raise _bad("is empty. Give a closed solid.")
    if len(sizes) > MAX_FACES:
        raise _bad(f"has {len(sizes):,} faces, over the limit of {MAX_FACES:,}. Mesh it more coarsely.")
    if points.ndim != 2 or points.shape[1] != 3 or not (np.abs(points) < 1e15).all():
        raise _bad("has a vertex that is not three finite numbers. Give each as [x, y, z].")
    if sizes.min() < 3:
        raise _bad(f"has only {sizes.min()} corners in face {sizes.argmin()}. A face needs three or more.")
    if corners.ndim != 1 or corners.dtype.kind not in "iu":
        raise _bad("has a face whose corners are not whole numbers. List the indices of its vertices.")
    stray = corners[(corners < 0) | (corners >= len(points))]
    if len(stray):
        raise _bad(f"uses vertex {stray[0]}, but its vertices run from 0 to {len(points) - 1}. Check its faces.")

    corners = corners.astype(np.int64)
    if sizes.max() == 3:
        return points, corners.reshape(-1, 3)
    starts = np.cumsum(sizes) - sizes
    threes, fours = np.flatnonzero(sizes == 3), np.flatnonzero(sizes == 4)
    pieces = [corners[starts[threes, None] + np.arange(3)]]
    pieces.append(_split_quads(points, corners[starts[fours, None] + np.arange(4)]))
    sources = [threes, fours, fours]
    for face in np.flatnonzero(sizes > 4):
        ring = corners[starts[face] : starts[face] + sizes[face]]
        pieces.append(ring[fill([points[ring]])])
        sources.append(np.full(len(pieces[-1]), face))
    # The faces keep their order, which tells apart solids that were joined into one mesh.
    return points, np.concatenate(pieces)[np.argsort(np.concatenate(sources), kind="stable")]


def checked_prism(outline: Any, height: Any, holes: Any) -> Mesh:
    """A prism over a user's plan."""
    import shapely

    try:
        rings = [np.array(ring, dtype=float) for ring in (outline, *holes)]
    except TypeError, ValueError, OverflowError:
        rings = [np.empty(0)]
    if not all(r.ndim == 2 and len(r) > 2 and r.shape[1] in (2, 3) and (np.abs(r) < 1e15).all() for r in rings):
        raise BadInput("massing: an outline or hole is not three or more [x, y] corners. Check the plan.", "massing")
    if isinstance(height, bool) or not isinstance(height, Real) or not 0 < float(height) < 1e15:
        raise BadInput(f"height: {shown(height)} is not a positive number. Give one.", "height")
    if 4 * sum(map(len, rings)) > 2 * MAX_FACES:
        raise BadInput(f"massing: the plan has over {MAX_FACES // 2:,} corners. Simplify it.", "massing")
    plan = shapely.Polygon(rings[0][:, :2], [ring[:, :2] for ring in rings[1:]])
    if not plan.is_valid:
        fault = shapely.is_valid_reason(plan).lower().replace("[", " near (").replace("]", ")")
        raise BadInput(
            f"massing: the plan is not one region: {fault}. "
            "Draw an outline that does not cross itself, with holes inside it and clear of each other.",
            "massing",
        )
    plan = shapely.remove_repeated_points(plan)
    return prism(plan.exterior.coords[:-1], 0.0, float(height), [hole.coords[:-1] for hole in plan.interiors])


def prism(outline: Any, base: float, top: float, holes: Sequence[Any] = ()) -> Mesh:
    """The closed mesh of a plan between two heights."""
    rings = []
    for index, corners in enumerate([outline, *holes]):
        x, y = np.asarray(corners, dtype=float).T[:2]
        anticlockwise = (x - x[0]) @ np.roll(y - y[0], -1) > (y - y[0]) @ np.roll(x - x[0], -1)
        rings.append(np.column_stack([x, y, np.full(len(x), base)])[:: 1 if anticlockwise == (index == 0) else -1])
    bottom, cap = np.concatenate(rings), fill(rings)
    count = len(bottom)
    here = np.arange(count)
    following = np.concatenate([np.roll(ring, -1) for ring in np.split(here, np.cumsum([len(r) for r in rings])[:-1])])
    quads = np.column_stack([here, following, following + count, here + count])
    triangles = np.concatenate([cap[:, ::-1], cap + count, quads[:, :3], quads[:, [0, 2, 3]]])
    return np.concatenate([bottom, bottom + np.array([0, 0, top - base])]), triangles


def _split_quads(points: Floats, quads: Integers) -> Integers:
    first, second = [0, 1, 2], [0, 2, 3]
    folded = (area_vectors(points[quads[:, first]]) * area_vectors(points[quads[:, second]])).sum(axis=1) < 0
    # A concave quad has one diagonal inside it.
    quads = np.where(folded[:, None], quads[:, [1, 2, 3, 0]], quads)
    return np.concatenate([quads[:, first], quads[:, second]])


def _bad(fault: str) -> BadInput:
    return BadInput(f"massing: a mesh {fault}", "massing")
