"""How a massing's facades and roof see the sky, and so how much sun they get in a climate.

The sun is tabulated for each orientation of facade, as a polynomial in the reach of its overhang, as a Fourier series
in the building's turn, and as a polynomial in its stretch. No slider needs the geometry again.
"""

from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, Integers
from .geometry.samples import ROOF
from .geometry.skylines import AZIMUTHS, DIRECTIONS, Skylines
from .sky import ALTITUDES, BANDS, HARMONICS, SOLID_ANGLES

if TYPE_CHECKING:
    from .geometry.massing import Massing

#: An overhang's reach is its depth over its depth plus so many heights of its window.
HALF_REACH = 0.7
POWERS = 4  # of the reach, from none
#: The four orientations for each power; then for what clear glass lets in beyond middling glass; then the roof.
SURFACES = 4 * (POWERS + 1) + 1
TURNS = 6  # harmonics of the building's turn
#: The constant, two powers of the stretch in height, and the scale in plan.
STRETCHES = 4
#: Tables that are exact at this stretch either way serve up to twice or half the height, and best near none.
USUAL_STRETCH = 1.7

_PLAN_SCALE = 1.5
# Transmittance over its value head-on, by powers of the cosine from the first: simple glazing's curves E and J.
_CLEAR, _COATED = np.array([1.51, 2.49, -5.87, 2.88]), np.array([0.08, 6.02, -8.84, 3.74])
GLASS_CURVES = np.array([_CLEAR + _COATED, _CLEAR - _COATED]) / 2
# EnergyPlus lets all diffuse light through at the curve's mean over a hemisphere, wherever it comes from.
_DIFFUSE = GLASS_CURVES @ (2 / np.arange(3, 7))
_FROM_GROUND = np.r_[np.repeat([_DIFFUSE[0], *[0] * (POWERS - 1), _DIFFUSE[1]], 4) / 2, 0]
_STEP = 360  # of a whole turn, between the tabulated angles of sun to wall
#: On each facade and on the roof, by whether there is a context. Lattices are most even with a Fibonacci number.
_POINTS = {False: 34, True: 68}
#: A byte of a skyline is two bands of four steps: the shares of both that are hidden, packed to be looked up at once.
_STEPS_IN_BYTE = (
    (np.bitwise_count(np.column_stack(np.divmod(np.arange(256), 16)[::-1])) / 4).astype(np.float32).view(np.int64)[:, 0]
)
_KINDS = np.arange(ROOF + 1)
_ON_ROOF = np.tile(np.sin(ALTITUDES), 2)
_ALIKE = np.radians(10)  # walls whose bearings round to the same multiple of this are taken at their mean bearing


class Exposure:
    """The tables are exact as drawn, and at `spread` times the height either way.

    Without a massing, it is that of a box in the open with its walls to the points of the compass.
    """

    def __init__(self, massing: "Massing | None", spread: float = USUAL_STRETCH) -> None:
        north = massing.north if massing else 0.0
        if massing is None:
            seen = np.tile(_kernels(np.radians(90 * _KINDS), _KINDS), (STRETCHES, 1, 1, 1, 1))
        else:
            seen = _seen(massing, [(spread, 1.0), (1.0, 1.0), (1 / spread, 1.0), (1.0, _PLAN_SCALE)])
        table = (_stretch_polynomial(spread) @ seen.reshape(STRETCHES, -1)).reshape(seen.shape).transpose(2, 0, 3, 1, 4)
        views = np.empty((AZIMUTHS, STRETCHES, SURFACES, 2 * BANDS))
        views[:, :, :-1] = table[..., :ROOF, :].reshape(AZIMUTHS, STRETCHES, -1, 2 * BANDS)
        views[:, :, -1] = table[:, :, 0, ROOF]
        turns = np.outer(np.arange(HARMONICS), DIRECTIONS + np.radians(north))
        waves = np.concatenate([np.cos(turns), np.sin(turns)]) * 2 / AZIMUTHS
        waves[0] /= 2
        self._series = (waves @ views.reshape(AZIMUTHS, -1)).reshape(2, HARMONICS, -1, 2 * BANDS)
        #: (stretch, surface): the share of an even sky's radiation that arrives, of what a bare wall or roof gets.
        self.sky_views: Floats = (self._series[0, 0, :, BANDS:] @ SOLID_ANGLES).reshape(STRETCHES, -1) / _bare_views()

    def response(self, weights: Floats, orientation: float) -> Floats:
        """For sums of the unstretched surfaces, (sum, surface): what each gets, by (sum, harmonic, source)."""
        cosines, sines = np.einsum("ws,chsb->cwhb", weights, self._series[:, :, :SURFACES])
        turned = (cosines + 1j * sines) * np.exp(1j * np.radians(orientation) * np.arange(HARMONICS))[:, None]
        ground = np.outer(weights @ _FROM_GROUND, np.arange(HARMONICS) == 0)
        return np.concatenate([turned.real, turned.imag, ground[..., None]], axis=2)

    def sun(self, sky: Floats) -> Floats:
        """W/m² by (term of the turn, stretch, surface, half of the day, period): on a roof, or through clear glass."""
        cosines, sines = self._series
        straight = np.concatenate([cosines, sines], axis=2) @ sky[:, :-1]
        turned = np.concatenate([-sines, cosines], axis=2)[1 : TURNS + 1] @ sky[1 : TURNS + 1, :-1]
        straight[0] += straight[TURNS + 1 :].sum(axis=0)  # so that the series is exact where nothing is turned
        straight[0, :SURFACES] += np.outer(_FROM_GROUND, sky[0, -1])
        return np.concatenate([straight[: TURNS + 1], turned]).ravel()


def _seen(massing: "Massing", sizes: list[tuple[float, float]]) -> Floats:
    """(size, kind, azimuth, power, band): what gets in on average, of a unit of radiation from each part of the sky."""
    context = massing.context
    points, normals, kinds = _with_every_side(*massing.faces.samples(_POINTS[context is not None]), massing.north)
    skylines = Skylines(points, normals, sizes)
    skylines.add_own(massing.faces.casting)
    if context is not None:
        skylines.add_context(context.corners, max(massing.depth, 0))

    is_open = np.ones((len(sizes), len(points)))
    if massing.party_walls:
        is_open -= massing.party_walls.covers(points, [stretch for stretch, _ in sizes]) & (kinds != ROOF)
    totals = is_open @ (kinds[:, None] == _KINDS)
    bearings = np.round(np.arctan2(*normals.T) / _ALIKE).astype(int) * (kinds != ROOF)
    _, firsts, groups = np.unique(1000 * kinds + bearings, return_index=True, return_inverse=True)
    members = groups == np.arange(len(firsts))[:, None]
    visible = _visible(skylines.hidden, members * (is_open / (totals + 1e-100)[:, kinds])[:, None])
    kernels = _kernels(np.arctan2(*(members @ normals).T), kinds[firsts])
    seen = np.empty((len(sizes), len(_KINDS), *kernels.shape[1:]))
    for kind, (start, stop) in enumerate(pairwise(kinds[firsts].searchsorted(np.arange(len(_KINDS) + 1)))):
        seen[:, kind] = np.einsum("kgab,gapb->kapb", visible[:, start:stop], kernels[start:stop])
    # A wall that is all party wall at one size borrows from the next taller, at which it may have risen clear.
    for size, taller in ((1, 0), (2, 1), (3, 1)):
        seen[size, totals[size] == 0] = seen[taller, totals[size] == 0]
    return seen


def _with_every_side(points: Floats, normals: Floats, kinds: Integers, north: float) -> tuple[Any, ...]:
    """An orientation without any facade gets a point in the open, in case a question gives it one."""
    absent = np.flatnonzero(np.bincount(kinds, minlength=len(_KINDS)) == 0)
    if not len(absent):
        return points, normals, kinds
    headings = np.radians(90 * absent - north)
    facing = np.column_stack([np.sin(headings), np.cos(headings)])
    added = np.tile([0, 0, 1e5], (len(absent), 1)), facing, absent
    return tuple(map(np.concatenate, zip((points, normals, kinds), added, strict=True)))


def stretch_of(ratio: str) -> str:
    """The formula for the variable of the polynomials, which stays within ±1."""
    return f"(({ratio}) - 1) / (({ratio}) + 1)"


@cache
def _stretch_polynomial(spread: float) -> Floats:
    height, plan = (spread - 1) / (spread + 1), (_PLAN_SCALE - 1) / (_PLAN_SCALE + 1)
    return np.linalg.inv(
        np.array([[1, height, height**2, 0], [1, 0, 0, 0], [1, -height, height**2, 0], [1, 0, 0, plan]])
    )


def _visible(hidden: Integers, shares: Floats) -> Floats:
    """(size, group, azimuth, band): how much of its surface each group of points is, less what cannot see that sky.

    `shares` is (size, group, point). The bands come twice, for direct and for diffuse light.
    """
    rays = hidden.reshape(len(hidden), -1, AZIMUTHS)
    shaded = np.flatnonzero(rays.any(axis=(0, 2)))
    steps = _STEPS_IN_BYTE.take(rays.take(shaded, axis=1).astype("<i8").view(np.uint8)).view(np.float32)
    blocked = (shares[..., shaded].astype(np.float32) @ steps).reshape(*shares.shape[:2], AZIMUTHS, -1)[..., :BANDS]
    visible = shares.sum(axis=2).astype(np.float32)[..., None, None] - blocked
    return np.concatenate([visible.clip(0)] * 2, axis=3)


def _kernels(headings: Floats, kinds: Integers) -> Floats:
    """(group, azimuth, power, band): what gets in, of a unit of radiation from each part of the sky."""
    angles = np.round((DIRECTIONS - headings[:, None]) / (2 * np.pi) * _STEP - 0.5).astype(int) % _STEP
    kernels = _through_glass().take(angles, axis=0)
    kernels[kinds == ROOF] = _ON_ROOF
    return kernels


@cache
def _bare_views() -> Floats:
    return np.r_[[_through_glass()[:, 0, BANDS:].mean(axis=0) @ SOLID_ANGLES] * (SURFACES - 1), np.pi]


@cache
def _through_glass() -> Floats:
    """(angle to the wall's normal in plan, power, band of direct and then of diffuse light), under an overhang."""
    facing = np.cos(2 * np.pi * (np.arange(_STEP) + 0.5) / _STEP)[:, None].clip(1e-9)
    incidence = facing * np.cos(ALTITUDES)
    direct = np.tensordot(GLASS_CURVES, incidence ** np.arange(1, 5)[:, None, None], 1)
    middling, clearer = np.concatenate([direct * incidence, np.multiply.outer(_DIFFUSE, incidence)], axis=2)
    reaches = np.linspace(0, 0.95, 20)
    shaded = np.multiply.outer(HALF_REACH * reaches / (1 - reaches), np.tan(ALTITUDES) / facing).clip(max=1)
    fitted = np.tensordot(np.linalg.pinv(reaches[:, None] ** np.arange(1, POWERS)), -shaded, 1)
    return np.stack([middling, *(middling * np.tile(fitted, 2)), clearer], axis=1).astype(np.float32)
