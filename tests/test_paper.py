"""The paper's table and graph against the authors' own EnergyPlus pairs."""

import pytest
from conftest import needs
from pytest import approx

from causal_engine import Graph, NotIdentifiable, Study
from examples import paper


@pytest.fixture(scope="module")
def study(shared):
    mean = f"mean({', '.join(f'`{side}`' for side in paper.GLAZING)})"
    table, graph = shared / "paper" / "Building_RandomShape.csv", shared / "paper" / "table2.dagitty"
    return Study.from_table(table, outcomes=["Heating Load"], graph=graph, formulas={"WWR": mean})


def test_the_example_has_the_graph_of_table_2(shared):
    assert Graph.read(shared / "paper" / "table2.dagitty") == paper.GRAPH


@pytest.mark.parametrize(("given", "truth"), [({}, 389.5), (paper.GIVEN, 218.7)], ids=["average", "conditional"])
def test_the_effect_of_height(study, given, truth):
    load = study.whatif({"Height": (3.0, 3.2)}, given)["Heating Load"]
    assert load.effect == approx(truth, rel=0.05)
    assert load.low < truth < load.high
    assert sum(path.effect for path in load.paths) == approx(load.effect)


def test_volume_cannot_be_told_from_its_factors(study):
    paths = study.whatif({"Height": (3.0, 3.2)})["Heating Load"].paths
    assert sorted(path.via for path in paths) == [["External Wall Area"], ["Height", "Volume"], ["Window Area"]]
    with pytest.raises(NotIdentifiable, match="Volume always follows exactly"):
        study.whatif({"Height": (3.0, 3.2)}, hold=["Volume"])


def test_the_example_runs_beside_its_peers(shared, capsys):
    needs("dowhy", "lightgbm")
    paper.main(shared / "paper" / "Building_RandomShape.csv")
    lines = capsys.readouterr().out.splitlines()

    def effects(method):
        return [float(line[30:37]) for line in lines if line.startswith(f"  {method}")]

    assert effects("Katydid") == approx([389.5, 218.7], rel=0.05)
    assert effects("DoWhy") == approx([390.68], abs=0.1)
    assert max(effects("LightGBM")) < 389.5 / 3
