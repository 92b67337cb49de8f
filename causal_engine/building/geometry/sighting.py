"""Which faces of a context a massing can see. In a city, most hide behind others."""

import numpy as np

from ...arrays import Flags, Floats
from .envelope import coincident
from .samples import Samples
from .skylines import AZIMUTHS, STEPS, dither, met, steps_of
from .triangles import lengths

_SWEEPS = 8  # each a little further round
_NEGLIGIBLE = 0.004  # of the sky, hidden by all the faces that are left out together
#: Each grain, and the triangles above which it is worth its error.
_GRAINS = {0.03: 600, 0.06: 600, 0.12: 600, 0.25: 1500}
_NOTHING = np.iinfo(np.int64).max


def sighted(samples: Samples, triangles: Floats) -> Floats:
    """Few triangles that cast nearly the same shade on the points. Fine meshes are made coarser."""
    found = triangles[_in_sight(samples, triangles)]
    for grain, enough in _GRAINS.items():
        if len(found) > enough:
            coarse = _coarser(triangles, samples.points, grain)
            found = coarse[_in_sight(samples, coarse)]
    return found


def _coarser(triangles: Floats, around: Floats, grain: float) -> Floats:
    """Corners that share a cell move to their mean. A cell's size is about `grain` of its distance from the points."""
    corners = triangles.reshape(-1, 3)
    gaps = lengths(np.maximum(around.min(axis=0) - corners, corners - around.max(axis=0))[:, :2].clip(0))
    sizes = 2 ** np.round(np.log2(grain * (gaps + 1)))[:, None]
    cells = coincident(np.hstack([sizes, np.round(corners / sizes)]))
    means = np.column_stack([np.bincount(cells, axis) for axis in corners.T]) / np.bincount(cells)[:, None]
    faces = np.sort(cells.reshape(-1, 3), axis=1)
    kept = np.flatnonzero(np.diff(faces, axis=1).all(axis=1))
    return means[cells.reshape(-1, 3)[kept[np.unique(faces[kept], axis=0, return_index=True)[1]]]]


def _in_sight(samples: Samples, triangles: Floats) -> Flags:
    """The triangles that are the first to be met by rays from the points, less those that hide next to nothing."""
    points, normals, _ = samples
    rays, hides = len(points) * AZIMUTHS, np.zeros(len(triangles))
    solid_angles = np.tile(np.cos((np.arange(STEPS) + 0.5) / STEPS * np.pi / 2), rays)
    for sweep in range(_SWEEPS):
        nearest = np.full(rays * STEPS, _NOTHING)  # the distance in cm, and below it the triangle's number
        turn, chosen = (sweep + 0.5) / _SWEEPS * 2 * np.pi / AZIMUTHS, np.arange(sweep % 2, len(points), 2)
        for ray, triangle, distances, rises in met(points, normals, chosen, triangles, turn):
            low, high = np.sort(steps_of(rises / distances, dither(rays)[ray]), axis=0)
            counts, keys = high - low, ((100 * distances.mean(axis=0)).astype(np.int64) << 24) + triangle
            cells = np.arange(counts.sum()) + (ray * STEPS + high - counts.cumsum()).repeat(counts)
            np.minimum.at(nearest, cells, keys.repeat(counts))
        is_met = nearest != _NOTHING
        hides += np.bincount(nearest[is_met] & (1 << 24) - 1, solid_angles[is_met], len(triangles))
    # A sweep takes half of the points, and a wall looks half of the way round.
    whole = _SWEEPS * solid_angles.sum() / 4
    order, kept = hides.argsort(kind="stable"), np.empty(len(triangles), dtype=bool)
    kept[order] = hides[order].cumsum() > _NEGLIGIBLE * whole
    return kept
