"""Designs and climates that the starter was never trained on, for EnergyPlus to judge it by."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from causal_engine import Massing
from causal_engine.building.geometry.triangles import Mesh, prism
from causal_engine.building.inputs import LEVERS
from causal_engine.building.sampling import Design, massing_of, moved, paired_designs, some_levers

SIZES = ("floors", "floor_height", "footprint_area")


class Case(NamedTuple):
    """A base design, and variants that each differ from it in the lever that they name as `varied`."""

    name: str
    climate: str
    massing: Massing
    base: Design
    variants: list[Design]


def _block(west: float, south: float, east: float, north: float, top: float, base: float = 0) -> Mesh:
    return prism([(west, south), (east, south), (east, north), (west, north)], base, top)


def courtyard_block() -> Massing:
    """Six storeys between party walls, one of them lower, with a street to the south."""
    block = prism([(0, 0), (38, 0), (38, 42), (0, 42)], 0, 19.2, [[(11, 12), (27, 12), (27, 30), (11, 30)]])
    around = [_block(-20, 0, 0, 42, 22), _block(38, 0, 60, 42, 16), _block(-20, -34, 60, -18, 18)]
    return Massing.from_meshes([block], floors=6, north=15, context=around)


def podium_tower() -> Massing:
    """Three storeys of podium under seventeen of tower, with another tower nearby."""
    solids = [_block(0, 0, 60, 45, 10.8), _block(28, 12, 56, 40, 72, 10.8)]
    return Massing.from_meshes(solids, floors=20, north=340, context=[_block(-45, -50, -15, -20, 55)])


def climates(folder: Path) -> dict[str, str]:
    """Munich and Mannheim, and copies of them moved to other latitudes."""
    munich, mannheim = str(folder / "munich.epw"), str(folder / "mannheim_latin1.epw")
    return {
        "Munich": munich,
        "Mannheim": mannheim,
        "southern": f"{mannheim}|-35 16 6 1.15",
        "subarctic": f"{munich}|64 1 13 0.9",
        "tropical": f"{munich}|-6 26 1.5 1.1",
    }


def cases(folder: Path, seed: int, forms: int) -> Iterator[Case]:
    """Each named massing in two climates with every lever moved, and random forms with half of them moved."""
    random, sites = np.random.default_rng(seed), climates(folder)
    for name, massing, site, use in [
        ("courtyard block", courtyard_block(), "Munich", "housing"),
        ("podium tower", podium_tower(), "Mannheim", "office"),
        ("courtyard block", courtyard_block(), "southern", "office"),
        ("podium tower", podium_tower(), "Munich", "housing"),
    ]:
        while (base := some_levers(random))["use"] != use:
            pass
        base |= {size: getattr(massing, size) for size in SIZES}
        variants = [base | {"varied": key, key: moved(lever, base[key], random)} for key, lever in LEVERS.items()]
        yield Case(name, sites[site], massing, base, variants)
    each = (len(LEVERS) + 1) // 2
    designs = list(paired_designs(forms, list(LEVERS), each, list(sites.values()), seed))
    for start in range(0, len(designs), each + 1):
        base = designs[start]
        yield Case("other forms", base["climate"], massing_of(base), base, designs[start + 1 : start + each + 1])


def basements(folder: Path, seed: int, count: int) -> Iterator[Case]:
    """Boxes of two to five storeys, of which one or two are buried, each with a third of the levers moved."""
    random, sites = np.random.default_rng(seed), list(climates(folder).values())
    levers = [name for name in LEVERS if name != "floors"]
    for k in range(count):
        base, floors, (width, depth) = some_levers(random), int(random.integers(2, 6)), random.uniform(10, 40, 2)
        box, buried = _block(0, 0, width, depth, floors * base["floor_height"]), 1 + (floors > 3 and k % 2)
        massing = Massing.from_meshes([box], floors=floors, ground=buried * base["floor_height"])
        base |= {size: getattr(massing, size) for size in SIZES}
        variants = [base | {"varied": key, key: moved(LEVERS[key], base[key], random)} for key in levers[k % 3 :: 3]]
        yield Case("basements", sites[k % len(sites)], massing, base, variants)


def resized(massing: Massing, design: Design) -> Massing:
    floors, floor_height, footprint = (design[size] for size in SIZES)
    return massing.resized(floors=int(floors), floor_height=floor_height, footprint_area=footprint)
