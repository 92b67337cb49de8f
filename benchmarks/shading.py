"""Shading against a brute-force ray caster, and its cost against one EnergyPlus run: `python -m benchmarks.shading`."""

import argparse
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pvlib
from scipy.stats import qmc

from causal_engine import Massing
from causal_engine.arrays import Floats
from causal_engine.building.assumptions import GROUND_REFLECTANCE
from causal_engine.building.exposure import GLASS_CURVES, STRETCHES, SURFACES, TURNS, USUAL_STRETCH, Exposure
from causal_engine.building.geometry.faces import ORIENTATIONS
from causal_engine.building.geometry.triangles import Mesh, prism
from causal_engine.building.sky import sky_of
from causal_engine.building.weather import Weather

from .timing import DESIGN, report

L_PLAN = [(0, 0), (36, 0), (36, 14), (14, 14), (14, 30), (0, 30)]
KINDS = (*ORIENTATIONS, "roof")


def rectangle(x: float, y: float, width: float, depth: float) -> list[tuple[float, float]]:
    return [(x, y), (x + width, y), (x + width, y + depth), (x, y + depth)]


def block(x: float, y: float, width: float, depth: float, top: float, base: float = 0) -> Mesh:
    return prism(rectangle(x, y, width, depth), base, top)


def ring(corners: int, radius: float, lobes: float = 0.0) -> Floats:
    angles = 2 * np.pi * np.arange(corners) / corners
    return (radius * (1 + lobes * np.cos(3 * angles)) * np.array([np.cos(angles), np.sin(angles)])).T


def city(faces: int, seed: int = 0) -> list[Mesh]:
    """Boxes of six faces around `L_PLAN`, 6 to 30 m tall, of which two touch it."""
    random, reach = np.random.default_rng(seed), int((faces / 6) ** 0.5 / 2) + 3
    plots = [
        (28 * i + 8, 28 * j + 5) for i in range(-reach, reach) for j in range(-reach, reach) if max(i * i, j * j) > 1
    ]
    plots = sorted(plots, key=lambda plot: np.hypot(*plot))[: -(-faces // 6) - 2]
    boxes = [block(x, y, *random.uniform((12, 12, 6), (22, 22, 30))) for x, y in plots]
    return [block(-12, 0, 12, 20, 12), block(36, 0, 10, 14, 7), *boxes]


SITES: dict[str, Callable[[], Massing]] = {
    "courtyard": lambda: Massing.from_plan(rectangle(0, 0, 40, 30), 18, [rectangle(11, 9, 18, 12)]),
    "round courtyard": lambda: Massing.from_plan(ring(128, 22), 15, [ring(128, 10)]),
    "L": lambda: Massing.from_plan(L_PLAN, 12, north=25),
    "podium and tower": lambda: Massing.from_meshes([block(0, 0, 50, 40, 8), block(5, 5, 20, 20, 48, 8)]),
    "cantilever": lambda: Massing.from_meshes([block(0, 6, 20, 14, 4), block(0, 0, 26, 20, 12, 4)]),
    "street": lambda: Massing.from_mesh(
        *block(0, 0, 20, 14, 15),
        context=[block(-15, 0, 15, 14, 12), block(20, 0, 15, 14, 18), block(-40, -26, 100, 12, 17)],
    ),
    "canopy": lambda: Massing.from_mesh(*block(0, 0, 20, 14, 7), context=[block(-2, -4, 24, 4, 3.7, 3.5)]),
    "needle": lambda: Massing.from_mesh(*block(0, 0, 12, 12, 9), context=[block(35, -110, 12, 12, 150)]),
    "city": lambda: Massing.from_plan(L_PLAN, 15, north=-30, context=city(150)),
    "far tower": lambda: Massing.from_mesh(*block(0, 0, 12, 12, 9), context=[block(0, -110, 18, 18, 120)]),
}


@cache
def yearly_sky(weather: Weather) -> Floats:
    return sky_of(weather, 8760)[0] / 1000


def tabulated(
    exposure: Exposure, weather: Weather, stretch: float = 1, plan: float = 1, turn: float = 0
) -> dict[str, float]:
    """kWh/m² a year, read from the tables as the starter reads them."""
    height, width = (stretch - 1) / (stretch + 1), (plan - 1) / (plan + 1)
    angles = np.radians(turn) * np.arange(1, TURNS + 1)
    table = exposure.sun(yearly_sky(weather)).reshape(-1, STRETCHES, SURFACES)
    sun = np.einsum("t,k,tks->s", np.r_[1, np.cos(angles), np.sin(angles)], [1, height, height**2, width], table)
    return dict(zip(KINDS, sun[[0, 1, 2, 3, -1]].tolist(), strict=True))


def traced(massing: Massing, weather: Weather, turn: float = 0, rays: int = 2**13) -> dict[str, float]:
    """The same by rays from points all over the surfaces, to the sun of single hours and to all of the sky."""
    surfaces = massing.surfaces()
    shift = massing.bounds[0]
    obstacles = np.concatenate([*surfaces.values(), *([massing.context.corners + shift] if massing.context else [])])
    altitude, azimuth = weather.sun_positions()
    around_sun, dome, horizon = _sky_parts(weather, altitude, azimuth)
    beam = (altitude > 0) * weather.direct
    ground = GROUND_REFLECTANCE * (weather.diffuse + beam * np.sin(altitude)).sum()
    u = qmc.Sobol(5, seed=1).random(rays).T
    bearings = azimuth - np.radians(massing.north + turn)
    sources = [
        _sun(beam, altitude, bearings, u[3]),
        _sun(around_sun, altitude, bearings, u[3]),
        (2 * dome.sum(), _direction(np.arcsin(u[4]), 2 * np.pi * u[3])),
        (np.pi * horizon.sum(), _direction(np.radians(6) * u[4], 2 * np.pi * u[3])),
    ]
    found, diffuse_share = {}, _through_glass(np.sqrt(u[4])).mean()
    for kind in surfaces.keys() & KINDS:
        a, b, c = surfaces[kind].swapaxes(0, 1)
        vectors = np.cross(b - a, c - a)
        sizes = np.linalg.norm(vectors, axis=1)
        at, root = sizes.cumsum().searchsorted(u[0] * sizes.sum()), np.sqrt(u[1, :, None])
        normals = vectors[at] / sizes[at, None]
        points = a[at] + root * (b[at] - a[at] + u[2, :, None] * (c[at] - b[at])) + 1e-4 * normals
        found[kind] = 0.0 if kind == "roof" else ground / 2 * diffuse_share / 1000
        for k, (energy, directions) in enumerate(sources[: -1 if kind == "roof" else None]):
            incidence = (normals * directions).sum(axis=1).clip(0)
            passed = incidence * (1 if kind == "roof" else diffuse_share if k else _through_glass(incidence))
            found[kind] += energy * (passed * _is_free(points, directions, obstacles)).mean() / 1000
    return found


def _sun(shine: Floats, altitude: Floats, bearings: Floats, shares: Floats) -> tuple[float, Floats]:
    """The year's sum, and the directions of hours that are drawn in proportion to their part of it."""
    by_bearing = np.argsort(bearings)
    hours = by_bearing[np.cumsum(shine[by_bearing]).searchsorted(shares * shine.sum())]
    return float(shine.sum()), _direction(altitude[hours], bearings[hours])


def _sky_parts(weather: Weather, altitude: Floats, azimuth: Floats) -> tuple[Floats, Floats, Floats]:
    """Perez's, by pvlib: the light around the sun on a plane that faces it, the dome's, and the horizon's on a wall."""
    zenith, bearing = 90 - np.degrees(altitude), np.degrees(azimuth)
    beyond_air = pvlib.irradiance.get_extra_radiation(np.arange(8760) // 24 + 1)
    sun = weather.diffuse, weather.direct, beyond_air, zenith, bearing, pvlib.atmosphere.get_relative_airmass(zenith)
    with np.errstate(all="ignore"):
        parts = pvlib.irradiance.perez(90, bearing, *sun, return_components=True)
    around_sun, half_dome, horizon = (
        np.nan_to_num(parts[f"poa_{name}"]) * (altitude > 0) for name in ("circumsolar", "isotropic", "horizon")
    )
    return around_sun / np.cos(altitude), np.where(altitude > 0, 2 * half_dome, weather.diffuse), horizon


def _through_glass(incidence: Floats) -> Floats:
    """Of what middling glass lets in head-on. The curve is an assumption, which the tables share."""
    return np.polynomial.polynomial.polyval(incidence, np.r_[0, GLASS_CURVES[0]])


def _direction(altitude: Floats, azimuth: Floats) -> Floats:
    return np.column_stack([np.cos(altitude) * np.sin(azimuth), np.cos(altitude) * np.cos(azimuth), np.sin(altitude)])


def _is_free(points: Floats, directions: Floats, triangles: Floats) -> Any:
    """Every ray against every triangle, by Möller and Trumbore."""
    free, moments = np.ones(len(points), dtype=bool), np.cross(points, directions)
    for a, b, c in triangles:
        first, second = b - a, c - a
        normal = np.cross(first, second)
        with np.errstate(all="ignore"):
            scale = -1 / (directions @ normal)
            u = (moments @ second - directions @ np.cross(second, a)) * scale
            v = (directions @ np.cross(first, a) - moments @ first) * scale
            free &= ~((u >= 0) & (v >= 0) & (u + v <= 1) & ((points - a) @ normal * scale > 0))
    return free


def resized(massing: Massing, stretch: float = 1, plan: float = 1) -> Massing:
    sizes = {"floor_height": massing.floor_height * stretch, "footprint_area": massing.footprint_area * plan**2}
    return massing.resized(floors=massing.floors, **sizes)


def errors(
    massing: Massing, exposure: Exposure, weather: Weather, change: dict[str, float], rays: int = 2**13
) -> tuple[float, float]:
    """Of the tables after a change, against rays on the changed form: on all facades, and on the worst surface."""
    changed = resized(massing, change.get("stretch", 1), change.get("plan", 1))
    ours, truth = tabulated(exposure, weather, **change), traced(changed, weather, change.get("turn", 0), rays)
    areas = {side: area for side, area in changed.facade_by_orientation.items() if side in truth}
    whole = sum(a * ours[side] for side, a in areas.items()) / sum(a * truth[side] for side, a in areas.items())
    return whole - 1, max((ours[kind] / truth[kind] - 1 for kind in truth), key=abs)


def accuracy(weather: Weather) -> None:
    changes: dict[str, dict[str, float]] = {
        "as drawn": {},
        **{f"height ×{factor}": {"stretch": factor} for factor in (0.7, 1.1, 1.5, 2)},
        **{f"plan ×{factor}": {"plan": factor} for factor in (0.8, 1.3)},
        **{f"turn {angle}°": {"turn": angle} for angle in (20, 135)},
    }
    print("Error in a year's sun, %: on all facades together / on the worst of four orientations and the roof")
    print(f"{'':18}" + "".join(f"{name:>13}" for name in changes))
    for name, make in SITES.items():
        massing, cells = make(), []
        exposure = Exposure(massing, USUAL_STRETCH)
        for change in changes.values():
            together, worst = errors(massing, exposure, weather, change)
            cells.append(f"{100 * together:+.1f}/{100 * worst:+.1f}")
        print(f"{name:18}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def shading_seconds(make: Callable[[], Massing], sky: Floats, rounds: int) -> float:
    """The median processor time to read the geometry, find the party walls and make the tables."""
    times = []
    for _ in range(rounds + 1):
        start = time.process_time()
        Exposure(make()).sun(sky)
        times.append(time.process_time() - start)
    return float(np.median(times[1:]))


def speed(weather: Weather, simulate: bool) -> None:
    from causal_engine.building.climate import climate_of
    from causal_engine.building.energyplus.model import energy_model
    from causal_engine.building.energyplus.runner import Run, simulated

    sky, around = climate_of(weather).sky, city(5000)
    cases: dict[str, tuple[Callable[[], Massing], int]] = {
        "An L among 5,000 faces of context": (lambda: Massing.from_plan(L_PLAN, 9, context=around), 7),
        "An L alone": (lambda: Massing.from_plan(L_PLAN, 9), 50),
    }
    for faces, rounds in ((200, 50), (5000, 10), (50_000, 3)):
        mesh = prism(ring(faces // 4, 20, 0.4), 0, 30)
        cases[f"Three wings alone, of {faces:,} faces"] = partial(Massing.from_mesh, *mesh), rounds
    seconds = {name: shading_seconds(make, sky, rounds) for name, (make, rounds) in cases.items()}
    for name, context in (("the L alone", None), ("the L among 5,000 faces", around)) if simulate else ():
        start = time.perf_counter()
        massing = Massing.from_plan(L_PLAN, 9, context=context)
        simulated(Run(energy_model(massing, DESIGN | {"use": "office"}, weather), weather))
        seconds[f"EnergyPlus, a year of {name}"] = time.perf_counter() - start
    report("Measuring, party walls and shading", seconds)
    if simulate:
        ratio = seconds["An L among 5,000 faces of context"] / seconds["EnergyPlus, a year of the L alone"]
        print(f"  5,000 faces of context take {ratio:.3f} of one EnergyPlus run. The target is 0.1.")


def main() -> None:
    from causal_engine.building.sampling import weather_of

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["accuracy", "speed", "energyplus"])
    parts, weather = parser.parse_args().parts, weather_of("usa_il_chicago")
    if "accuracy" in parts:
        accuracy(weather)
    if "speed" in parts or "energyplus" in parts:
        speed(weather, "energyplus" in parts)


if __name__ == "__main__":
    main()
