"""Tables of EnergyPlus runs, whose true graph is the starter's physics, seen through the chosen columns."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from causal_engine import Graph
from causal_engine.building.assembly import up_to_the_terms
from causal_engine.building.facts import shape_ratios
from causal_engine.building.forms import form
from causal_engine.building.geometry.faces import ORIENTATIONS
from causal_engine.graph.dag import Edge
from causal_engine.model.formula import Formula

from .office_runs import FORM, LEVERS, OUTCOMES, office_runs

GEOMETRY = ("height", "floor_area", "volume", "facade_area", "window_area", "wall_area", "roof_area")
FLOWS = ("wall_conduction", "window_conduction", "roof_conduction", "ground_conduction", "infiltration")
USE = ("ventilation", "internal_gain", "wall_mass", "wind_exposure")
#: What all the runs share.
_FIXED = {"air_capacity": 1200.0, "use": 0.0, "ventilation_rate": 7.0}
_PHYSICS = up_to_the_terms()
_FORMULAS = {name: rule for name, rule in _PHYSICS.formulas.items() if _PHYSICS.variables[name].kind != "profile"}
_FORMULAS["wall_mass"] = Formula("wall_area * 189")  # kJ/K, of 100 mm of concrete
#: Both loads come from one heat balance, so they have the same causes.
_CAUSES = [*FLOWS, *USE, "floor_area", "footprint_area", "window_area", "g_value", "u_window", "heating_setpoint"]
_CAUSES += ["lighting_gain", "equipment_gain", *(f"window_area_{side}" for side in ORIENTATIONS)]


class Recipe(NamedTuple):
    rows: int
    derived: tuple[str, ...]
    forms: tuple[str, ...] = ()  # none for all
    variants: bool = False  # whether runs that differ from another in one lever are kept
    digits: int = 12
    seed: int = 0


def _drawn(seed: int) -> Recipe:
    random = np.random.default_rng(seed)
    derived = random.permutation([*GEOMETRY, *FLOWS, *USE])[: random.integers(3, 13)]
    forms = [(), ("box", "L", "U", "courtyard")][random.integers(2)]
    rows = int(random.choice([150, 250, 400, 1000]))
    return Recipe(rows, tuple(derived.tolist()), forms, rows > 400, int(random.choice([5, 12])), seed)


#: The default search was developed on these.
DEVELOPMENT = {
    "levers only": Recipe(256, ()),
    "areas": Recipe(500, ("floor_area", "volume", "window_area", "wall_area")),
    "geometry of boxes": Recipe(500, GEOMETRY, ("box",), variants=True, digits=6),
    "flows": Recipe(300, (*GEOMETRY, *FLOWS), ("box", "L", "U", "courtyard")),
    "everything": Recipe(1860, (*GEOMETRY, *FLOWS, *USE), variants=True),
    "few runs": Recipe(120, ("height", "floor_area", "facade_area", "window_area", "infiltration"), digits=5),
}
#: And measured on these, whose sizes and columns are drawn at random. They also decided between three rules for
#: doubtful edges.
HELD_OUT = {f"drawn {seed}": _drawn(seed) for seed in range(101, 107)}


def energyplus_table(recipe: Recipe) -> tuple[pd.DataFrame, list[Edge]]:
    """The table, with its columns shuffled so that their order tells nothing, and its true edges."""
    runs, random = office_runs(), np.random.default_rng(recipe.seed)
    runs = runs[(recipe.variants | (runs["varied"] == "")) & (runs["form"].isin(recipe.forms) | (not recipe.forms))]
    runs = runs.iloc[: recipe.rows] if recipe.variants else runs.iloc[random.permutation(len(runs))[: recipe.rows]]
    massings = [
        form(*(run[name] for name in FORM))
        .resized(floor_height=run["floor_height"], floors=int(run["floors"]), footprint_area=run["footprint_area"])
        .as_storeys()
        for run in runs.to_dict("records")
    ]
    shapes = pd.DataFrame([shape_ratios(massing, massing.floors) for massing in massings])
    columns = {name: table[name].to_numpy(float) for table in (shapes, runs[[*LEVERS, *OUTCOMES]]) for name in table}
    columns |= {name: np.full(len(runs), value) for name, value in _FIXED.items()}
    edges = [(cause, outcome) for outcome in OUTCOMES for cause in _CAUSES]
    for name, formula in _FORMULAS.items():
        if set(formula.parents) <= set(columns):
            columns[name] = formula.evaluate(columns)
            edges += [(parent, name) for parent in formula.parents]

    names = random.permutation([*LEVERS, *recipe.derived, *OUTCOMES]).tolist()
    seen = Graph(edges, latent=set(Graph(edges).nodes) - set(names)).observed_parents
    table = pd.DataFrame({name: [float(f"{x:.{recipe.digits}g}") for x in columns[name]] for name in names})
    return table, [(parent, name) for name in names for parent in seen[name]]
