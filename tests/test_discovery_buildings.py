"""Discovery on real simulations: the paper's tables, and our own EnergyPlus runs."""

import pandas as pd
import pytest

from benchmarks.discovery import PAPER_COLUMNS, discovered, distance, reference
from benchmarks.discovery_tables import DEVELOPMENT, energyplus_table
from benchmarks.office_runs import LEVERS, OUTCOMES
from causal_engine import Graph, Study
from causal_engine.building.knowledge import building_physics
from examples.paper import AFTER, BEFORE, ENERGYPLUS, GIVEN, OUTCOME


@pytest.fixture(scope="module")
def boxes(shared):
    return pd.read_csv(shared / "paper" / "Building_BoxShape.csv").drop(columns="File")


def test_plain_ges_is_causal_learns_own(boxes):
    table = boxes[PAPER_COLUMNS]
    graph = discovered(table, method="ges", resamples=0).graph
    edges, undirected = reference("ges", table)
    assert graph == Graph(edges, table, undirected=undirected)
    assert {"External Wall Area", "Window Area"} in map(set, graph.undirected)


@pytest.mark.parametrize("with_physics", [False, True])
def test_the_papers_formulas_and_inputs_are_found(boxes, with_physics):
    found = discovered(
        boxes, outcomes=[OUTCOME], resamples=0, **{"knowledge": building_physics()} if with_physics else {}
    )
    parents = {name: set(formula.parents) for name, formula in found.formulas.items()}
    assert parents["Floor Area"] == {"Ground Floor Area", "Number of Floors"}
    assert parents["Volume"] == set(found.graph.parents("Volume")) == {"Floor Area", "Height"}
    assert parents["Roof Area"] == {"Ground Floor Area"}
    assert parents["EUI"] == {"Operational Energy", "Floor Area"}
    assert found.formulas["Operational Energy"].evaluate({"Thermal Energy": 5.0, "Lights Load": 100.0}) == 881
    envelope = boxes["External Wall Area"] + boxes["Window Area"] + 2 * boxes["Roof Area"]
    leakage = found.formulas["Infiltration"].evaluate({name: boxes[name].to_numpy() for name in boxes})
    assert leakage == pytest.approx(0.1 + 0.0875 * boxes["Permeability"] * envelope / boxes["Volume"])
    results = r"Area|Volume|Total|Infiltration|Load|Energy|EUI|Setpoint"
    assert set(found.inputs) == {"Ground Floor Area", *boxes.columns[~boxes.columns.str.contains(results)]}
    assert not [edge for edge in found.graph.edges if edge[1] in found.inputs]
    assert OUTCOME in found.graph.parents("Thermal Energy")


def test_the_order_of_columns_does_not_turn_a_total_round(boxes):
    formulas = discovered(boxes.iloc[:, ::-1], resamples=0).formulas
    assert {"Operational Energy", "EUI", "Volume", "Floor Area"} <= set(formulas)


def test_the_papers_effects_with_no_graph_given(shared):
    study = Study.from_table(shared / "paper" / "Building_RandomShape.csv", outcomes=[OUTCOME])
    for kind, given in (("average", {}), ("conditional", GIVEN)):
        answer = study.whatif(change={"Height": (BEFORE, AFTER)}, given=given)[OUTCOME]
        assert answer.effect == pytest.approx(ENERGYPLUS[kind], rel=0.05)
        assert answer.low < ENERGYPLUS[kind] < answer.high


def test_half_the_distance_of_ges_and_dges_on_energyplus_runs():
    table, truth = energyplus_table(DEVELOPMENT["areas"]._replace(rows=250))
    found = discovered(table, outcomes=OUTCOMES, resamples=0)
    assert set(found.inputs) == set(LEVERS)
    theirs = min(distance(truth, *reference(method, table)) for method in ("ges", "dges"))
    assert distance(truth, found.graph.edges, found.graph.undirected) <= theirs / 2


def test_distance_counts_each_wrong_pair_once():
    truth = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")]
    assert distance(truth, [("a", "b"), ("c", "b"), ("a", "e")], [("c", "d")]) == 4
