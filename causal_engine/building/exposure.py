"""How a massing's facades and roof see the sky, and so how much sun they get in a climate.

The sun is tabulated for each orientation of facade, as a polynomial in the reach of its overhang, as a Fourier series
in the building's turn, and as a polynomial in its stretch. No slider needs the geometry again.
"""

from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats, Integers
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
USUAL_STRETCH = 2.0

_PLAN_SCALE = 1.5
# Transmittance over its value head-on, by powers of the cosine from the first: simple glazing's curves E and J.
_CLEAR, _COATED = np.array([1.51, 2.49, -5.87, 2.88]), np.array([0.08, 6.02, -8.84, 3.74])
_CURVES = np.array([_CLEAR + _COATED, _CLEAR - _COATED]) / 2
# EnergyPlus lets all diffuse light through at the curve's mean over a hemisphere, wherever it comes from.
_DIFFUSE = _CURVES @ (2 / np.arange(3, 7))
_FROM_GROUND = np.r_[np.repeat([_DIFFUSE[0], *[0] * (POWERS - 1), _DIFFUSE[1]], 4) / 2, 0]
_STEP = 360  # of a whole turn, between the tabulated angles of sun to wall
_POINTS = {False: 32, True: 64}  # on each facade and on the roof, by whether there is a context
#: A byte of a skyline is two bands of four steps: the share of each that is hidden.
_STEPS_IN_BYTE = np.float32(np.bitwise_count(np.column_stack(np.divmod(np.arange(256), 16)[::-1])) / 4)
_ROOF = 4


class Exposure:
    """`spread` is the factor by which the height may change, either way, with the tables still true."""

    def __init__(self, massing: "Massing", spread: float = USUAL_STRETCH) -> None:
        samples = massing.faces.samples(_POINTS[massing.context is not None])
        points, normals, kinds = _with_every_side(*samples, massing.north)
        sizes = [(spread, 1.0), (1.0, 1.0), (1 / spread, 1.0), (1.0, _PLAN_SCALE)]
        skylines = Skylines(points, normals, sizes)
        skylines.add_own(massing.faces.casting)
        if massing.context is not None:
            skylines.add_context(massing.context.corners, max(massing.depth, 0))
        headings = np.where(kinds == _ROOF, 0, np.arctan2(*normals.T)).round(6)
        _, firsts, groups = np.unique(headings + 10 * kinds, return_index=True, return_inverse=True)
        kernels, members = _kernels(headings[firsts], kinds[firsts]), np.eye(5)[kinds[firsts]].T
        is_open = np.ones((STRETCHES, len(points)))
        if massing.party_walls:
            is_open -= massing.party_walls.covers(points, [stretch for stretch, _ in sizes]) & (kinds != _ROOF)

        seen = np.empty((STRETCHES, 5, POWERS + 1, AZIMUTHS, 2 * BANDS))
        for k, (hidden, counted) in enumerate(zip(skylines.hidden, is_open, strict=True)):
            totals = np.bincount(kinds, counted, 5)
            visible = _visible(hidden, groups, counted / (totals + 1e-100)[kinds])
            seen[k] = (members @ (kernels * np.tile(visible, 2)[:, None]).reshape(len(firsts), -1)).reshape(
                seen.shape[1:]
            )
            seen[k, totals == 0] = seen[0, totals == 0]  # a wall that only rises clear once it is taller
        table = np.tensordot(_stretch_polynomial(spread), seen, 1).swapaxes(1, 2)
        views = np.hstack([table[:, :, :_ROOF].reshape(STRETCHES, -1, AZIMUTHS, 2 * BANDS), table[:, :1, _ROOF]])
        #: (stretch, surface): the share of an even sky's radiation that arrives, of what a bare wall or roof gets.
        self.sky_views: Floats = views[..., BANDS:].mean(axis=2) @ SOLID_ANGLES / np.pi
        self.sky_views[:, :-1] /= _through_glass()[0, :, BANDS:].mean(axis=0) @ SOLID_ANGLES / np.pi
        turns = np.outer(np.arange(HARMONICS), DIRECTIONS + np.radians(massing.north))
        waves = np.concatenate([np.cos(turns), np.sin(turns)]) * 2 / AZIMUTHS
        waves[0] /= 2
        self._series = (waves @ views.transpose(2, 0, 1, 3).reshape(AZIMUTHS, -1)).reshape(2, HARMONICS, -1, 2 * BANDS)

    def response(self, weights: Floats, orientation: float) -> Floats:
        """For sums of the unstretched surfaces, (sum, surface): what each gets of each source, (sum, harmonic, source)."""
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


def _with_every_side(points: Floats, normals: Floats, kinds: Integers, north: float) -> tuple[Any, ...]:
    """An orientation without any facade gets a point in the open, in case a question gives it one."""
    absent = np.flatnonzero(np.bincount(kinds, minlength=5) == 0)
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
    return np.linalg.inv([[1, height, height**2, 0], [1, 0, 0, 0], [1, -height, height**2, 0], [1, 0, 0, plan]])


def _visible(hidden: Integers, groups: Integers, shares: Floats) -> Floats:
    """(group, azimuth, band): how much of its surface each group of points is, less what cannot see that sky."""
    whole, rays = np.bincount(groups, shares), hidden.reshape(-1, AZIMUTHS)
    shaded = np.flatnonzero(rays.any(axis=1))
    steps = _STEPS_IN_BYTE.take(rays[shaded].astype("<i8").view(np.uint8), axis=0).reshape(len(shaded), 16 * AZIMUTHS)
    blocked = np.float32((groups[shaded] == np.arange(len(whole))[:, None]) * shares[shaded]) @ steps
    return whole[:, None, None] - blocked.reshape(-1, AZIMUTHS, 16)[..., :BANDS]


def _kernels(headings: Floats, kinds: Integers) -> Floats:
    """(group, power, azimuth, band): what gets in, of a unit of radiation from each part of the sky."""
    angles = np.round((DIRECTIONS - headings[:, None]) / (2 * np.pi) * _STEP - 0.5).astype(int) % _STEP
    kernels = _through_glass()[:, angles].swapaxes(0, 1).copy()
    kernels[kinds == _ROOF] = np.tile(np.sin(ALTITUDES), 2)
    return kernels


@cache
def _through_glass() -> Floats:
    """(power, angle to the wall's normal in plan, band of direct and then of diffuse light), under an overhang at the window's head."""
    facing = np.cos(2 * np.pi * (np.arange(_STEP) + 0.5) / _STEP)[:, None].clip(1e-9)
    incidence = facing * np.cos(ALTITUDES)
    direct = np.tensordot(_CURVES, incidence ** np.arange(1, 5)[:, None, None], 1)
    middling, clearer = np.concatenate([direct * incidence, np.multiply.outer(_DIFFUSE, incidence)], axis=2)
    reaches = np.linspace(0, 0.95, 20)
    shaded = np.multiply.outer(HALF_REACH * reaches / (1 - reaches), np.tan(ALTITUDES) / facing).clip(max=1)
    fitted = np.tensordot(np.linalg.pinv(reaches[:, None] ** np.arange(1, POWERS)), -shaded, 1)
    return np.array([middling, *(middling * np.tile(fitted, 2)), clearer])
