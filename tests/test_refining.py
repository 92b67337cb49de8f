"""Refining, on runs whose truth is known: a building that needs a fifth more than the hourly twin says."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from causal_engine import BadInput, Design, Massing, Study
from causal_engine.building.examples import Examples
from causal_engine.building.hourly import Constants
from causal_engine.building.loads import Loads, Simulation
from causal_engine.building.starter import named_climate, shipped

BLOCK = Massing.from_plan([(0, 0), (30, 0), (30, 12), (0, 12)], 9, floors=3)
HOUSING, CHICAGO = {"use": "housing"}, named_climate("chicago")


def runs_of(designs):
    examples = Examples.of((massing, design, CHICAGO) for massing, design in designs)
    (days,), (peaks,) = examples.by_twin([Constants._make(shipped().site["constants"])])
    return [
        Simulation(f"run {k}", CHICAGO.identity, massing, design, Loads(1.2 * d * area, 1.2e-3 * p * area), "", "block")
        for k, ((massing, design), d, p, area) in enumerate(
            zip(designs, days.astype(float), peaks.astype(float), examples.nodes["floor_area"], strict=True)
        )
    ]


@pytest.fixture(scope="module")
def runs(starter):
    return runs_of(starter.design_space({"lighting_gain": (3, 24)}, HOUSING, BLOCK).designs(10))


@pytest.fixture(scope="module")
def refined(starter, runs):
    failed = replace(runs[0], key="failed", loads=None, failure="Severe")
    return starter.refined([*runs[:8], failed])


def test_designs_left_out_come_nearer(starter, refined, runs):
    def error(study, run):
        given = {name: v for name, v in run.design.items() if name not in ("floors", "floor_height", "footprint_area")}
        answer = study.whatif({"u_wall": 0.3}, given, massing=BLOCK)
        return sum(abs(answer[name].before - run.loads.totals[name]) for name in answer.outcomes)

    assert sum(error(refined, run) for run in runs[8:]) < 0.4 * sum(error(starter, run) for run in runs[8:])


def test_other_buildings_uses_and_sites_answer_as_before(starter, refined, l_shape):
    for given, massing, site in [(HOUSING, l_shape, "chicago"), ({}, BLOCK, "chicago"), (HOUSING, BLOCK, "miami")]:
        first, second = (s.at(site).whatif({"u_wall": 0.4}, given, massing=massing) for s in (starter, refined))
        assert first["heating"] == second["heating"]
    designs = Design(HOUSING, BLOCK), Design(HOUSING, l_shape)
    assert starter.compare(*designs)["heating"] == refined.compare(*designs)["heating"]
    table = pd.DataFrame({"u_wall": [0.2], "use": ["housing"]})
    assert np.array_equal(starter.predict(table)["heating"], refined.predict(table)["heating"])


def test_own_runs_extend_the_data(starter, refined):
    question = {"change": {"lighting_gain": (5, 20)}, "given": HOUSING, "massing": BLOCK}
    assert "outside the data" in starter.whatif(**question).warnings[0]
    assert not refined.whatif(**question).warnings


def test_runs_are_listed_saved_and_counted_once(refined, runs, tmp_path):
    own = refined.runs.query("source == 'own'")
    assert list(own["failure"]) == [""] * 8 + ["Severe"]
    assert list(own["heating"][:8]) == [run.loads.totals["heating"] for run in runs[:8]]
    refined.save(tmp_path / "block.katydid")
    opened = Study.open(tmp_path / "block.katydid")
    assert opened.refined(runs[:8]).version == refined.version
    first, second = (study.whatif({"g_value": 0.3}, HOUSING, massing=BLOCK) for study in (refined, opened))
    assert first == second and "Refined by 8 EnergyPlus runs" in " ".join(first.assumptions)


def test_runs_from_another_site_are_refused(runs):
    with pytest.raises(BadInput, match="not run in the climate of Miami"):
        Study.starter("miami").refined(runs)
