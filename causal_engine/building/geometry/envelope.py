"""Closed, outward shells from any number of meshes, however they are welded or wound."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ...arrays import Floats, Integers
from ...errors import BadInput
from .sections import Body
from .triangles import Mesh, area_vectors, edge_keys, joined, lengths
from .union import TOLERANCE, united

_WIDEST_TOLERANCE = 0.05  # m
_SAME_POINT = 1e-6


class OpenMassing(BadInput):
    """A massing that encloses no space. `place` is where it fails to close, in model units."""

    def __init__(self, fault: str, place: Floats, remedy: str) -> None:
        self.place = tuple(float(coordinate) for coordinate in place)
        at = ", ".join(f"{round(coordinate, 3) + 0:.10g}" for coordinate in self.place)
        super().__init__(f"massing: {fault} near ({at}). {remedy}", "massing")


class Shells(NamedTuple):
    """Closed surfaces in metres from their lowest corner."""

    meshes: list[Mesh]
    sources: list[int]  # for each, the first of the given meshes that is part of it
    origin: Floats  # that corner in model units
    tolerance: float  # m within which they touch

    def by_owner(self, owners: Sequence[int]) -> dict[int, Body]:
        """Each of the user's solids by itself. `owners` numbers the solid of each given mesh."""
        groups = defaultdict(list)
        for mesh, source in zip(self.meshes, self.sources, strict=True):
            groups[owners[source]].append(mesh)
        return {owner: Body(united(groups[owner], self.tolerance)) for owner in sorted(groups)}


def closed_shells(meshes: Sequence[Mesh], scale: float) -> Shells:
    """`scale` is the metres in one model unit."""
    given, triangles = joined(meshes)
    used = given[_distinct(triangles, len(given))]
    origin = np.array([axis.min() for axis in used.T])
    points = (given - origin) * scale
    owner = np.repeat(np.arange(len(meshes)), [len(vertices) for vertices, _ in meshes])
    sides = _closed(points, triangles, owner)

    def refusal(side: int, fault: str, remedy: str) -> OpenMassing:
        return OpenMassing(fault, (given[sides.first[side]] + given[sides.second[side]]) / 2, remedy)

    if len(sides.open):
        raise refusal(int(sides.open[0]), "the surface has a gap", "Close it (in Rhino: ShowEdges, then Cap or Join).")
    crowded = np.flatnonzero(sides.sharing > 2)
    tangled = crowded[sides.sharing[crowded] % 2 == 1]
    if not len(tangled):
        shell, clashing, triangles = _oriented(sides)
        # Solids were told apart rightly only if no shell meets itself along an edge.
        ranked = crowded[np.lexsort((shell[crowded // 3], sides.keys[crowded]))]
        one, third = ranked[:-2], ranked[2:]
        tangled = one[(sides.keys[one] == sides.keys[third]) & (shell[one // 3] == shell[third // 3])]
    if len(tangled):
        raise refusal(
            tangled[0],
            "more than two faces of one mesh share an edge",
            "Give touching solids as separate objects, and delete inner and duplicate faces.",
        )
    if clashing:
        raise BadInput(
            "massing: the surface passes through itself and has no inside. Rebuild it as a solid.", "massing"
        )
    parts = _outward(points, triangles, shell)
    if not parts:
        raise BadInput("massing: the geometry is flat and encloses no space. Give a closed solid.", "massing")
    sources = [int(owner[part.min()]) for part in parts]
    return Shells([_compact(points, part) for part in parts], sources, origin, _tolerance(used, scale))


class _Sides:
    """The three sides of each triangle, matched with those that run between the same vertices."""

    def __init__(self, triangles: Integers) -> None:
        a, b, c = triangles.T
        proper = (a != b) & (b != c) & (c != a)
        self.triangles = triangles if proper.all() else triangles[proper]
        self.first, self.second = self.triangles.ravel(), self.triangles.take([1, 2, 0], axis=1).ravel()
        self.keys = edge_keys(self.first, self.second)
        self.order = self.keys.argsort(kind="stable")
        ranked = self.keys[self.order]
        starts = np.concatenate([[True], ranked[1:] != ranked[:-1], [True]]).nonzero()[0]
        runs = starts[1:] - starts[:-1]
        self.sharing = np.empty_like(self.order)
        self.sharing[self.order] = runs.repeat(runs)
        self.open = (self.sharing == 1).nonzero()[0]

    def loose_vertices(self, count: int) -> Integers:
        return _distinct(np.concatenate([self.first[self.open], self.second[self.open]]), count)


def _tolerance(points: Floats, scale: float) -> float:
    """Meshes in single precision, as Rhino's often are, blur as they get further from the origin."""
    blur = 1.5 * float(np.spacing(np.float32(np.abs(points).max()))) * scale
    if blur > TOLERANCE and (points.astype(np.float32) == points).all():
        return min(blur, _WIDEST_TOLERANCE)
    return TOLERANCE


def _distinct(indices: Integers, count: int) -> Integers:
    seen = np.zeros(count, dtype=bool)
    seen[indices] = True
    return seen.nonzero()[0]


def _compact(points: Floats, triangles: Integers) -> Mesh:
    used, renamed = _distinct(triangles, len(points)), np.empty(len(points), dtype=np.int64)
    renamed[used] = np.arange(len(used))
    return points.take(used, axis=0), renamed[triangles]


def _groups(neighbours: Integers) -> Integers:
    """Connected groups, from a row of neighbours for each member."""
    count, each = neighbours.shape
    rows = np.arange(0, count * each + 1, each, dtype=np.int32)
    links = csr_array((np.ones(count * each), neighbours.ravel().astype(np.int32), rows), shape=(count, count))
    return connected_components(links, directed=False)[1]


def _closed(points: Floats, triangles: Integers, owner: Integers) -> _Sides:
    """Close seams, inside each mesh before across meshes, so that solids which touch stay apart."""
    sides = _Sides(triangles)
    for apart in (owner, np.zeros_like(owner)):
        for weld in (coincident, _within_tolerance):
            if not len(sides.open):
                return sides
            loose = sides.loose_vertices(len(points))
            group = weld(np.column_stack([points.take(loose, axis=0), apart[loose]]))
            leader = np.empty(group.max() + 1, dtype=np.int64)
            leader[group] = loose
            renamed = np.arange(len(points))
            renamed[loose] = leader[group]
            sides = _Sides(renamed[sides.triangles])
        sides = _without_t_junctions(np.column_stack([points, apart]), sides)
    return sides


def coincident(points: Floats) -> Integers:
    cells = np.round(points / _SAME_POINT)
    order = np.lexsort(cells.T)
    group = np.zeros(len(points), dtype=np.int64)
    group[order[1:]] = np.cumsum((cells[order[1:]] != cells[order[:-1]]).any(axis=1))
    return group


def _within_tolerance(points: Floats) -> Integers:
    from scipy.spatial import KDTree

    distance, neighbour = KDTree(points).query(points, k=8, distance_upper_bound=TOLERANCE)
    return _groups(np.where(np.isfinite(distance), neighbour, neighbour[:, :1]))


def _without_t_junctions(points: Floats, sides: _Sides) -> _Sides:
    """Split each open side at the loose corners that lie on it."""
    from scipy.spatial import KDTree

    for _ in range(3):  # one side of a triangle at a time
        if not 0 < len(sides.open) <= 20_000:
            break
        triangles, first, second = sides.triangles, sides.first, sides.second
        loose = sides.loose_vertices(len(points))
        tree = KDTree(points[loose])
        fans: dict[int, Integers] = {}
        for side in sides.open.tolist():
            start, run = points[first[side]], points[second[side]] - points[first[side]]
            length = float(np.linalg.norm(run))
            if side // 3 in fans or length <= 2 * TOLERANCE:
                continue
            near = loose[tree.query_ball_point(start + run / 2, length / 2 - TOLERANCE)]
            along = (points[near] - start) @ run / length**2
            on_side = np.linalg.norm(points[near] - start - along[:, None] * run, axis=1) < TOLERANCE
            apex = triangles[side // 3, (side + 2) % 3]
            on_side &= near != apex
            if on_side.any():
                stops = np.r_[first[side], near[on_side][np.argsort(along[on_side])], second[side]]
                fans[side // 3] = np.column_stack([stops[:-1], stops[1:], np.full(len(stops) - 1, apex)])
        if not fans:
            break
        places = np.repeat(list(fans), [len(fan) - 1 for fan in fans.values()])
        triangles = triangles.copy()
        triangles[list(fans)] = [fan[0] for fan in fans.values()]
        sides = _Sides(np.insert(triangles, places, np.concatenate([fan[1:] for fan in fans.values()]), axis=0))
    return sides


def _oriented(sides: _Sides) -> tuple[Integers, bool, Integers]:
    """Each triangle's shell, whether any shell is one-sided, and the triangles wound alike within each shell.

    Where several solids share an edge, its faces pair up in the order given: a joined mesh lists one solid at a time.
    """
    count = len(sides.triangles)
    twin = np.empty_like(sides.order)
    twin[sides.order] = sides.order.reshape(-1, 2)[:, ::-1].ravel()
    beyond, clash = twin.reshape(-1, 3) // 3, count * (sides.first == sides.first[twin]).reshape(-1, 3)
    if not clash.any():
        return _groups(beyond), False, sides.triangles
    # Each triangle stands twice, as given and flipped; neighbours are linked in the windings that agree.
    group = _groups(np.concatenate([beyond + clash, beyond + count - clash]))
    given, flipped = group[:count], group[count:]
    triangles = np.where((flipped < given)[:, None], sides.triangles[:, ::-1], sides.triangles)
    return np.minimum(given, flipped), bool((given == flipped).any()), triangles


def _outward(points: Floats, triangles: Integers, shell: Integers) -> list[Integers]:
    """The triangles of each shell that has room inside, wound outwards."""
    corners = points.take(triangles, axis=0)
    areas = area_vectors(corners)
    volume = np.bincount(shell, np.einsum("ij,ij->i", areas, corners[:, 0])) / 3
    has_room = np.abs(volume) > _SAME_POINT * np.bincount(shell, lengths(areas))
    ranked, ends = triangles.take(shell.argsort(kind="stable"), axis=0), [0, *np.bincount(shell).cumsum()]
    return [ranked[ends[i] : ends[i + 1], :: 1 if volume[i] > 0 else -1] for i in has_room.nonzero()[0]]
