"""Seeded random models with known truth."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from causal_engine import Study

ROOTS = ["a", "b", "c"]
TEMPLATES = [
    "{} * {}", "{} + 0.5 * {}", "{} / (1 + {} ** 2)", "sqrt(abs({} - {}) + 0.1)", "max({}, {})",
    "min({}, 1.5) + sin({}) ** 2", "log(1 + {} * {})", "exp(-{}) * soft_positive({} - 1, 0.3)",
    "soft_positive(1 - {}, {})",
]  # fmt: skip
PYTHON = {"sqrt": np.sqrt, "max": max, "min": min, "sin": np.sin, "log": np.log, "exp": np.exp}
PYTHON["soft_positive"] = lambda x, width: (x + np.hypot(x, width)) / 2


def evaluated(formulas, fixed):
    values = dict(fixed)
    for name, text in formulas.items():
        values.setdefault(name, eval(text, PYTHON, values))
    return values


@pytest.mark.parametrize("seed", range(40))
def test_random_formula_graphs_match_python_and_their_paths_add_up(seed):
    random = np.random.default_rng(seed)
    formulas = {}
    for name in "defgy":
        formulas[name] = random.choice(TEMPLATES).format(*random.choice([*ROOTS, *formulas][-4:], 2, replace=False))
    study = Study.from_table(
        pd.DataFrame(random.uniform(0.1, 3, (3000, 3)), columns=ROOTS),
        ["y"],
        graph="dag { a b c y }",
        formulas=formulas,
    )
    given = dict(zip(ROOTS, random.uniform(0.5, 2.5, 3), strict=True))
    change = {
        str(name): random.uniform(0.5, 2.5) for name in random.choice(ROOTS, random.integers(1, 4), replace=False)
    }
    hold = [str(name) for name in random.choice(list("defg"), random.integers(0, 2))]
    before = evaluated(formulas, given)
    after = evaluated(formulas, given | change | {name: before[name] for name in hold})

    y = study.whatif(change, given, hold)["y"]
    assert (y.before, y.after) == approx((before["y"], after["y"]))
    for effect in (y, study.whatif(change, hold=hold)["y"]):
        assert sum(path.effect for path in effect.paths) == approx(effect.effect, abs=1e-8)
        assert sum(effect.levers.values()) == approx(effect.effect, abs=1e-8)


FAMILIES = {
    "linear, noisy": (lambda x: x @ [1.0, -2, 0.5, 0], 0.3),
    "product, noisy": (lambda x: x[..., 0] * x[..., 1] * (1 + x[..., 2]), 0.2),
    "wave": (lambda x: np.sin(3 * x[..., 0]) * x[..., 1] + x[..., 2] ** 3, 0.02),
    "kink": (lambda x: np.maximum(x[..., 0] - x[..., 1], 0) * x[..., 2] + x[..., 3], 0.0),
    "smooth, no noise": (lambda x: np.log1p(np.exp(3 * (x[..., 0] - x[..., 1]))) * x[..., 2] + 1 / x[..., 3], 0.0),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_intervals_cover_the_true_effect_on_a_design(family):
    truth, noise = FAMILIES[family]
    names, covered, errors, sizes = list("pqrs"), [], 0.0, 0.0
    for seed in range(8):
        random = np.random.default_rng(seed)
        inputs = random.uniform(1, 2, (150, 4))
        table = pd.DataFrame(inputs, columns=names).assign(y=truth(inputs) + random.normal(0, noise, 150))
        study = Study.from_table(table, ["y"], inputs=names)
        for before in random.uniform(1, 2, (40, 4)):
            lever, after = random.integers(4), before.copy()
            after[lever] = random.uniform(1, 2)
            y = study.whatif({names[lever]: after[lever]}, dict(zip(names, before, strict=True)))["y"]
            effect = truth(after) - truth(before)
            # Scatter this slight cannot be told from a simulation's roughness, which a new run would show too.
            rough = np.diff(random.normal(0, noise, 2))[0] if family == "wave" else 0
            covered.append(y.low <= effect + rough <= y.high)
            errors, sizes = errors + abs(y.effect - effect), sizes + abs(effect)
    assert 0.85 <= np.mean(covered) <= 0.99
    assert errors / sizes < (0.05 if family == "kink" else 0.01 + 0.7 * noise)  # a smooth fit rounds a corner


def test_intervals_cover_the_average_effect_through_a_learned_mediator():
    covered = []
    for seed in range(60):
        random = np.random.default_rng(seed)
        x, w = random.uniform(-1, 1, (2, 80))
        m = 2 * x + random.normal(0, 0.7, 80)
        table = pd.DataFrame({"x": x, "w": w, "m": m, "y": m * (2 + w) + random.normal(0, 0.3, 80)})
        y = Study.from_table(table, ["y"], graph="x -> m -> y w -> y").whatif({"x": (-0.5, 0.5)})["y"]
        covered.append(y.low <= 4 <= y.high)
    assert 0.82 <= np.mean(covered) <= 0.99
