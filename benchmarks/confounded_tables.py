"""Seeded tables whose true effects are known: with hidden causes, from an optimiser, and on a grid."""

from collections.abc import Callable
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import differential_evolution, minimize

from causal_engine import Graph

GRAPHS = {
    "experiment": "U [latent] U -> {A Y} A -> Y W -> {A Y}",
    "front door": "U [latent] U -> {A Y} A -> M -> Y W -> Y",
    "instrument": "U [latent] U -> {A Y} Z -> A -> Y W -> {A Y}",
}
GRAPHS |= {"weak instrument": GRAPHS["instrument"], "back door": "U -> {A Y} A -> Y W -> {A Y}"}
OPTIMISERS = ("evolution", "evolution, last half", "Nelder-Mead")


class Confounded(NamedTuple):
    table: pd.DataFrame
    graph: str
    effect: Callable[[float, float], float]  # on the mean of Y, of taking A from one value to another


def confounded(way: str, curved: bool, seed: int, rows: int = 400) -> Confounded:
    """An instrument's effect is constant, as it assumes. The other curved models bend it, and let U scale it."""
    random = np.random.default_rng([seed, curved, list(GRAPHS).index(way)])
    on_a, on_y, slope, push, side = random.uniform(0.6, 1.4, 5) * random.choice([-1, 1], 5)
    bend, mix, wave = random.uniform(0.15, 0.4, 3) * curved
    push *= 0.15 if way == "weak instrument" else 0.7
    tried = np.arange(rows) >= rows // 2

    def world(count: int, a: np.ndarray | float | None) -> dict[str, np.ndarray]:
        u, w, z, *noise = np.random.default_rng([seed, count]).normal(size=(6, count))
        natural = on_a * u + 0.7 * noise[0] + 0.5 * w * (way != "front door")
        natural = natural + push * (z + wave * z**2) * way.endswith("instrument")
        a = natural if a is None else np.where(np.isnan(a), natural, a)
        m = 0.8 * a + 2 * wave * np.tanh(a) + noise[1]
        cause = m if way == "front door" else a
        response = slope * cause + (0 if way.endswith("instrument") else 3 * bend * np.sin(cause) + mix * cause * u)
        y = response + on_y * u + side * w + 3 * wave * np.cos(1.5 * w) + 0.7 * noise[2]
        return {"A": a, "W": w, "Z": z, "M": m, "U": u, "Y": y}

    table = pd.DataFrame(
        world(rows, np.where(tried, random.uniform(-3, 3, rows), np.nan) if way == "experiment" else None)
    )
    table = table[[name for name in table if name in GRAPHS[way] and f"{name} [latent]" not in GRAPHS[way]]]
    if way == "experiment":
        table = table.assign(Randomised=np.where(tried, "A", ""))
    return Confounded(table, GRAPHS[way], lambda a, b: float((world(50_000, b)["Y"] - world(50_000, a)["Y"]).mean()))


class Linear(NamedTuple):
    table: pd.DataFrame
    graph: Graph
    effects: dict[tuple[str, str], float]  # of one unit, for each pair that a path joins
    identifiable: set[tuple[str, str]]


def random_linear(seed: int, size: int = 5, rows: int = 300) -> Linear:
    """An effect is identifiable if no small change of the parameters moves it and leaves the covariances as they are.

    That test uses no graph criterion, so it is independent of the code that it checks.
    """
    random, names = np.random.default_rng(seed), [f"V{k}" for k in range(size)]
    edges, hidden = ([pair for pair in combinations(range(size), 2) if random.random() < p] for p in (0.45, 0.25))
    weights, loads = (
        random.uniform(0.5, 1, len(pairs)) * random.choice([-1, 1], len(pairs)) for pairs in (edges, hidden)
    )

    def implied(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        direct, noise = np.zeros((size, size), parameters.dtype), np.diag(parameters[-size:])
        for pair, weight in zip(edges, parameters, strict=False):
            direct[pair] = weight
        for pair, load in zip(hidden, parameters[len(edges) :], strict=False):
            noise[pair] = noise[pair[::-1]] = load
        total = np.linalg.inv(np.eye(size) - direct)
        return total, total.T @ noise @ total

    own = [0.5 + sum(abs(load) for pair, load in zip(hidden, loads, strict=True) if k in pair) for k in range(size)]
    parameters = np.r_[weights, loads, own]
    total, covariance = implied(parameters)
    slopes = [[part.imag / 1e-20 for part in implied(parameters + 1e-20j * step)] for step in np.eye(len(parameters))]
    of_total, of_covariance = (np.array(part) for part in zip(*slopes, strict=True))
    seen = of_covariance.reshape(len(parameters), -1)
    unseen = np.eye(len(parameters)) - seen @ np.linalg.pinv(seen, 1e-10)
    joined = {(names[a], names[b]): (a, b) for a, b in combinations(range(size), 2) if abs(total[a, b]) > 1e-12}
    directed, shared = ([(names[a], names[b]) for a, b in pairs] for pairs in (edges, hidden))
    return Linear(
        pd.DataFrame(random.multivariate_normal(np.zeros(size), covariance, rows), columns=names),
        Graph(directed, names, confounded=shared),
        {pair: float(total[at]) for pair, at in joined.items()},
        {pair for pair, (a, b) in joined.items() if np.abs(unseen @ of_total[:, a, b]).max() < 1e-6},
    )


def response(seed: int, width: int, curved: bool = True) -> Callable[[np.ndarray], np.ndarray]:
    """A load on inputs from 1 to 2: a rough plane, or a slanting valley with a ripple and a saturation."""
    random = np.random.default_rng([seed, width])
    best, slopes = random.uniform(1.25, 1.75, width), random.uniform(2, 10, width) * random.choice([-1, 1], width)
    axes, ripple = random.normal(size=(width, width)) * np.geomspace(3, 0.5, width), random.normal(size=width) * 1.5

    def load(x: np.ndarray) -> np.ndarray:
        d = x - best
        if not curved:
            return 100 + d @ slopes + 0.05 * np.sin(d @ ripple * 40)  # a simulation's own roughness
        valley = 4 * np.sqrt(1 + ((d @ axes) ** 2).sum(axis=-1)) ** 1.5
        return 100 + valley + np.sin(d @ ripple) + np.tanh(d @ slopes / 5)

    return load


def table_of(designs: np.ndarray, load: Callable[[np.ndarray], np.ndarray]) -> pd.DataFrame:
    names = [f"in:x{k}" for k in range(designs.shape[1])]
    return pd.DataFrame(designs, columns=names).assign(**{"out:load": load(designs)})


def optimised(load: Callable[[np.ndarray], np.ndarray], width: int, seed: int, method: str) -> pd.DataFrame:
    """The runs of one of SciPy's optimisers."""
    runs, bounds = [], [(1, 2)] * width

    def logged(x: np.ndarray) -> float:
        runs.append(x.copy())
        return float(load(x))

    if method == "Nelder-Mead":
        start = np.random.default_rng(seed).uniform(1.1, 1.9, width)
        minimize(logged, start, method=method, bounds=bounds, options={"maxfev": 200})
    else:
        differential_evolution(logged, bounds, popsize=4, maxiter=20, tol=0, polish=False, seed=seed)
    return table_of(np.array(runs[len(runs) // 2 if method == "evolution, last half" else 0 :]), load)


def factorial(levels: int, width: int) -> np.ndarray:
    return np.array(list(product(np.linspace(1, 2, levels), repeat=width)))
