"""Triangles over a Brep, for which rhino3dm has no mesher.

Each edge is sampled once, for both of its faces, so the mesh is as watertight as the Brep.
"""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import rhino3dm

from ...arrays import Floats
from .faces import STEEPEST_ROOF
from .triangles import MAX_FACES, Mesh, area_vectors, edge_keys, fill, joined, lengths

CURVE_STEPS = 128  # chords to a full turn: areas within 0.05%
_SETTLED = 0.003  # change in area as the chords halve. What error remains is a third of it.
_MOST_CELLS = MAX_FACES // 10  # on one face


class NotMeshed(Exception):
    """A curved face gave no mesh that can be trusted."""


def coordinates(points: Iterable[Any]) -> Floats:
    return np.array([(point.X, point.Y, point.Z) for point in points]).reshape(-1, 3)


def along(curve: Any) -> Floats:
    """Points from one end of a curve to the other: its corners, and chords where it bends."""
    return coordinates(map(curve.PointAt, _stops(curve, CURVE_STEPS)))


def filled(rings: list[Floats]) -> Mesh:
    return np.concatenate(rings), fill(rings)


def tessellated(brep: Any, tolerance: float) -> Mesh:
    """Planar faces are exact. Curved ones are refined until their areas settle, or else `NotMeshed` is raised."""
    faces = list(brep.Faces)
    curved = [face for face in faces if not face.IsPlanar(tolerance)]
    if not curved:
        return joined(_pieces(brep, faces, [], CURVE_STEPS))
    coarse = _areas(_pieces(brep, faces, curved, CURVE_STEPS // 2))
    for steps in (CURVE_STEPS, 2 * CURVE_STEPS, 4 * CURVE_STEPS):
        pieces = _pieces(brep, faces, curved, steps)
        fine = _areas(pieces)
        if np.abs(fine - coarse).sum() < _SETTLED * fine.sum():
            return _welded(joined(pieces), brep.IsSolid)
        coarse = fine
    raise NotMeshed


class _Grid:
    """Lines across a curved face, closer where it bends. A place on the face is counted in cells."""

    def __init__(self, face: Any, steps: int) -> None:
        self._face = face
        self._trims = {trim.TrimIndex: _uv(trim) for loop in face.Loops for trim in loop.Trims}
        outline = np.concatenate(list(self._trims.values()))
        knots = []
        for axis, (low, high) in enumerate(zip(outline.min(axis=0), outline.max(axis=0), strict=True)):
            margin = 1e-6 * (high - low)
            knots.append(
                np.array([low, *(t for t in face.GetSpanVector(axis) if low + margin < t < high - margin), high])
            )
        self._lines = [self._spaced(axis, knots[axis], knots[1 - axis], steps) for axis in (0, 1)]
        if len(self._lines[0]) * len(self._lines[1]) > _MOST_CELLS:
            raise NotMeshed

    def places(self, trim: Any, points: Floats) -> Floats:
        """Where an edge's points lie, in the trim's order. The two curves share only their distances along."""
        uv = self._trims[trim.TrimIndex]
        wanted, known = _distances(points), _distances(self._at(uv))
        return self._in_cells(np.column_stack([np.interp(wanted, known, axis) for axis in uv.T]))

    def pole(self, trim: Any) -> Floats:
        """Places along a side of the surface that has shrunk to a point."""
        start, end = self._in_cells(self._trims[trim.TrimIndex][[0, -1]])
        return np.linspace(start, end, max(1, round(np.abs(end - start).max())) + 1)

    def mesh(self, rings: list[Floats], places: list[Floats]) -> Mesh:
        """Whole cells inside the face's rings, and a triangulated border between those and the rings."""
        import shapely

        region = shapely.Polygon(places[0], places[1:])
        if not region.is_valid:
            raise NotMeshed
        u, v = (index.ravel() for index in np.indices([len(lines) - 1 for lines in self._lines]))
        core = region.buffer(-0.25)
        shapely.prepare(core)
        cells = shapely.box(u, v, u + 1, v + 1)
        inside = shapely.contains(core, cells)
        border = region.difference(shapely.coverage_union_all(cells[inside])) if inside.any() else region
        try:
            edging = shapely.get_coordinates(shapely.constrained_delaunay_triangles(border)).reshape(-1, 4, 2)[:, :3]
        except shapely.errors.GEOSException:
            raise NotMeshed from None
        quads = (u + 1j * v)[inside, None] + np.array([0, 1, 1 + 1j, 1j])
        # Diagonals alternate, so that on a twisted face their errors cancel.
        quads = np.where((u + v)[inside, None] % 2, quads, quads[:, [1, 2, 3, 0]])
        corners = np.concatenate([edging @ (1, 1j), quads[:, :3], quads[:, [0, 2, 3]]])
        known = np.concatenate(places) @ (1, 1j)
        spots, which = np.unique(np.concatenate([known, corners.ravel()]), return_inverse=True)
        uv = [np.interp(x, np.arange(len(t)), t) for x, t in zip((spots.real, spots.imag), self._lines, strict=True)]
        points = self._at(np.column_stack(uv))
        points[which[: len(known)]] = np.concatenate(rings)
        return points, which[len(known) :].reshape(-1, 3)

    def _at(self, uv: Floats) -> Floats:
        return coordinates(map(self._face.PointAt, *uv.T.tolist(), strict=True))

    def _in_cells(self, uv: Floats) -> Floats:
        cells = [np.interp(t, lines, np.arange(len(lines))) for t, lines in zip(uv.T, self._lines, strict=True)]
        return np.column_stack(cells).round(6)

    def _eaves(self, axis: int, knots: Floats, probes: Floats) -> list[float]:
        """Lines on which wall turns into roof, as on a dome or a vault, so that no cell is partly both."""

        def flatness(t: float, across: float = probes[len(probes) // 2]) -> float:
            return float(abs(self._face.NormalAt(*((across, t) if axis else (t, across))).Z) - STEEPEST_ROOF)

        stops = _subdivided(knots, [8] * (len(knots) - 1))[1:-1]
        signs = np.sign([flatness(t) for t in stops])
        eaves = []
        for low, high in (stops[i : i + 2] for i in np.flatnonzero(signs[1:] * signs[:-1] < 0)):
            for _ in range(20):
                middle = (low + high) / 2
                low, high = (middle, high) if flatness(low) * flatness(middle) > 0 else (low, middle)
            is_new = np.abs(knots - low).min() > 1e-4 * np.ptp(knots)
            if is_new and all(abs(flatness(low, across)) < 0.01 for across in probes):
                eaves.append(float(low))
        return eaves

    def _spaced(self, axis: int, knots: Floats, across: Floats, steps: int) -> Floats:
        """Parameters along one direction: in each span, enough for its worst bend or twist."""
        probes = np.interp(np.linspace(0.02, 0.98, 7), np.linspace(0, 1, len(across)), across)
        knots, turns = np.union1d(knots, self._eaves(axis, knots, probes)), []
        for span in pairwise(knots):
            grid = np.stack(np.meshgrid(np.linspace(*span, 10), probes), axis=-1).reshape(-1, 2)
            points = self._at(grid[:, ::-1] if axis else grid).reshape(len(probes), -1, 3)
            chords = np.diff(points, axis=1)
            normals = np.cross(chords[1:] + chords[:-1], np.diff(points[:, 1:] + points[:, :-1], axis=0))
            turns.append(max(_turn(chords).max(), _turn(normals).max()))
        return _subdivided(knots, [_chords(float(turn), steps) for turn in turns])


def _pieces(brep: Any, faces: list[Any], curved: list[Any], steps: int) -> list[Mesh]:
    """A mesh for each face."""
    edges = list(brep.Edges)
    stops = [_stops(edge, steps) for edge in edges]
    grids = {face.FaceIndex: _Grid(face, steps) for face in curved}
    for face in curved:  # an edge needs a point about every cell, even where it is straight
        for trim in (trim for loop in face.Loops for trim in loop.Trims if trim.Edge):
            index, way = trim.Edge.EdgeIndex, -1 if trim.IsReversed() else 1
            places = grids[face.FaceIndex].places(trim, coordinates(map(edges[index].PointAt, stops[index][::way])))
            cells = np.abs(np.diff(places[::way], axis=0)).max(axis=1)
            stops[index] = _subdivided(stops[index], np.maximum(1, cells.round()).astype(int))
    samples = [coordinates(map(edge.PointAt, at)) for edge, at in zip(edges, stops, strict=True)]
    for edge, points in zip(edges, samples, strict=True):
        points[[0, -1]] = coordinates([edge.StartVertex.Location, edge.EndVertex.Location])
    return [_face_mesh(face, grids.get(face.FaceIndex), samples) for face in faces]


def _face_mesh(face: Any, grid: _Grid | None, edges: list[Floats]) -> Mesh:
    rings, places = [], []
    for loop in sorted(face.Loops, key=lambda loop: loop.LoopType != rhino3dm.BrepLoopType.Outer):
        ring, where = [], []
        for trim in loop.Trims:
            if trim.Edge:
                ring.append(edges[trim.Edge.EdgeIndex][:: -1 if trim.IsReversed() else 1])
                where += [grid.places(trim, ring[-1])] if grid else []
            elif grid:
                where.append(grid.pole(trim))
                ring.append(coordinates([trim.StartVertex.Location] * len(where[-1])))
        if ring:
            rings.append(np.concatenate([part[:-1] for part in ring]))
            places += [np.concatenate([part[:-1] for part in where])] if grid else []
    return grid.mesh(rings, places) if grid else filled(rings)


def _stops(curve: Any, steps: int) -> Floats:
    """Parameters of a curve's corners, and of chords where it bends."""
    knots = np.array(curve.SpanVector())
    if curve.IsLinear():
        return knots[[0, -1]]
    tangents = [coordinates(map(curve.TangentAt, np.linspace(*span, 11)[1:-1])) for span in pairwise(knots)]
    return _subdivided(knots, [_chords(turn * 10 / 9, steps) for turn in _turn(np.array(tangents))])


def _turn(directions: Floats) -> Floats:
    """The angle turned over each span, from directions in the middles of its equal parts: (span, part, xyz)."""
    here, there = directions[:, :-1], directions[:, 1:]
    angles = np.arctan2(np.linalg.norm(np.cross(here, there), axis=-1), (here * there).sum(axis=-1))
    return angles.mean(axis=1) * directions.shape[1]


def _chords(turn: float, steps: int) -> int:
    return max(1, math.ceil(turn / math.tau * steps - 1e-3))


def _subdivided(knots: Floats, counts: Any) -> Floats:
    ends = np.concatenate([[0], np.cumsum(counts)])
    return np.interp(np.arange(ends[-1] + 1), ends, knots)


def _uv(trim: Any) -> Floats:
    """A trim as a fine polyline in its surface's parameters."""
    knots = np.array(trim.SpanVector())
    stops = _subdivided(knots, [max(4, 256 // (len(knots) - 1))] * (len(knots) - 1))
    return coordinates(map(trim.PointAt, stops))[:, :2]


def _distances(points: Floats) -> Floats:
    """Along a polyline, from 0 to 1."""
    run = np.concatenate([[0], lengths(np.diff(points, axis=0)).cumsum()])
    return run / (run[-1] or 1)


def _areas(pieces: list[Mesh]) -> Floats:
    return np.array([lengths(area_vectors(points[triangles])).sum() for points, triangles in pieces])


def _welded(mesh: Mesh, must_close: bool) -> Mesh:
    points, which = np.unique(mesh[0], axis=0, return_inverse=True)
    triangles = which.ravel()[mesh[1]]
    triangles = triangles[(triangles != triangles[:, [1, 2, 0]]).all(axis=1)]
    sharing = np.unique(edge_keys(triangles, triangles[:, [1, 2, 0]]), return_counts=True)[1]
    if must_close and (sharing != 2).any():
        raise NotMeshed
    return points, triangles
