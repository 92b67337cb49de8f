"""Editing a study's graph: the language, what is refused, history, knowledge and phases."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from conftest import DESIGN
from pytest import approx

from causal_engine import BadInput, Graph, Knowledge, NotIdentifiable, Study
from causal_engine.building.runs import table_of
from causal_engine.building.starter import named_climate, shipped
from causal_engine.graph.dag import CycleError
from causal_engine.learning.record import MAX_REVISIONS

GRAPH = 'dag { Size -> Glass -> Load  Size -> Load  "Drop height" -> Load  U -> Load  Load -> "Cost, net" }'


@pytest.fixture(scope="module")
def runs():
    """Linear, so that every effect has a closed form: Size's total on Load is 2 × 3 + 1."""
    noise = np.random.default_rng(1).normal(size=(6, 300))
    table = pd.DataFrame({"Size": noise[0], "Drop height": noise[1], "U": noise[2], "Glass": 2 * noise[0] + noise[3]})
    table["Load"] = 3 * table["Glass"] + table["Size"] + table["Drop height"] + 2 * table["U"] + 0.2 * noise[4]
    return table.assign(**{"Cost, net": 0.5 * table["Load"] + 0.2 * noise[5]})


@pytest.fixture(scope="module")
def study(runs):
    return Study.from_table(runs, ["Load"], graph=GRAPH, inputs=["U"])


def effect(study, cause, **more):
    return study.whatif({cause: (0, 1)}, **more)["Load"].effect


@pytest.mark.parametrize(
    ("edit", "gained", "lost"),
    [
        ("U -> Glass", [("U", "Glass")], []),
        ("ADD glass <- u", [("U", "Glass")], []),
        ("Drop height -> Glass", [("Drop height", "Glass")], []),
        ("add U, Size → Cost, net", [("U", "Cost, net"), ("Size", "Cost, net")], []),
        ('add U -> Glass -> "Cost, net"', [("U", "Glass"), ("Glass", "Cost, net")], []),
        ("remove Size -> Load", [], [("Size", "Load")]),
        ("remove Load -- Size", [], [("Size", "Load")]),
        ("reverse Size -> Glass", [("Glass", "Size")], [("Size", "Glass")]),
        ("# a note\n\nremove Size -> Glass\nadd Glass -> Size", [("Glass", "Size")], [("Size", "Glass")]),
        ("require U -> Glass", [("U", "Glass")], []),
        ("forbid Size -> Load", [], [("Size", "Load")]),
        ("tiers Glass < Size < Load", [("Glass", "Size")], [("Size", "Glass")]),
        ("latent Care -> Glass, Load", [("Care", "Glass"), ("Care", "Load")], []),
        ("Both = drop height + U", [("Drop height", "Both"), ("U", "Both")], []),
        ("drop Cost, net", [], [("Load", "Cost, net")]),
        (f"# from DAGitty\n{GRAPH}\nU -> Glass", [("U", "Glass")], []),
        (GRAPH.replace("Size -> Load", "U -> Glass"), [("U", "Glass")], [("Size", "Load")]),
    ],
)
def test_an_edit_changes_its_edges_and_a_repeat_nothing(study, edit, gained, lost):
    edited = study.edit(edit)
    assert set(edited.graph.edges) == set(study.graph.edges) - set(lost) | set(gained)
    assert [entry.revision for entry in edited.history] == [1, 2]
    assert edited.edit(edit).graph == edited.graph
    assert edited.undo().graph == study.graph


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ("add Sise -> Load", "no variable 'Sise'. Did you mean 'Size'"),
        ("remov Size -> Load", "Did you mean 'remove'"),
        ("remove Load -> Size", "runs the other way"),
        ("remove U -> Glass", "causes of Glass are: Size"),
        ("add Size", "not whole"),
        ("reverse Load -> Size", "runs the other way"),
        ("latent Care: Size, Load", "not one name"),
        ("Size -> U", "'U' is an input"),
        ("drop Glass", "may affect Load"),
        ("drop Load", "cannot be dropped"),
        ("latent Load", "not as latent"),
        ("Glass = 2 * Size", "Correct the formula"),
        ("Both = U + Nope", "no variable 'Nope'"),
        ("Both = __import__('os')", "formulas|no variable"),
        ("Both = U + Size\nGlass -> Both", "must be U and Size alone"),
        ("forbid U -> Glass\nadd U -> Glass", "is forbidden"),
        ("require U -> Load\nremove U -> Load", "is required"),
        ("phase facde: Glass", "Did you mean 'facade'"),
        ("", "there is none"),
        ([3], "not an edit"),
        (["U -> Glass"] * 1001, "over 1,000"),
    ],
)
def test_a_bad_edit_is_refused(study, edit, message):
    with pytest.raises(BadInput, match=message):
        study.edit(edit)


def test_a_cycle_is_shown(study):
    with pytest.raises(CycleError) as refusal:
        study.edit("Load -> Size")
    assert refusal.value.cycle[0] == refusal.value.cycle[-1]
    assert " -> ".join(refusal.value.cycle) in str(refusal.value)


def test_only_what_is_touched_is_fitted_again(study):
    edited = study.edit("remove Size -> Glass")
    assert edited.model.mechanisms["Load"] is study.model.mechanisms["Load"]
    assert (effect(study, "Size"), effect(edited, "Size")) == approx((7, 1), abs=0.3)


def test_a_latent_cause_stops_only_the_answers_that_it_spoils(study):
    edited = study.edit("latent Care -> Glass, Load")
    with pytest.raises(NotIdentifiable, match="Care"):
        effect(edited, "Glass")
    assert effect(edited, "U") == approx(2, abs=0.1)
    assert effect(edited.edit("drop Care"), "Glass") == approx(3, abs=0.1)


def test_a_formula_node_can_stand_for_its_parts(study):
    edits = ["Sum = Drop height + 2 * U", "Sum -> Load", "remove Drop height, U -> Load"]
    answer = study.edit(edits).whatif({"U": (0, 1)})["Load"]
    assert answer.effect == approx(2, abs=0.1)
    assert [path.via for path in answer.paths] == [["Sum"]]


def test_history_survives_saving_and_an_undo_can_be_undone(study, tmp_path):
    study.edit("U -> Glass").edit("remove Size -> Load").save(tmp_path / "s.katydid")
    opened = Study.open(tmp_path / "s.katydid")
    first = opened.undo().undo()
    assert effect(first, "Size") == approx(effect(study, "Size"))
    assert [entry.action for entry in first.history][1:3] == ["U -> Glass", "remove Size -> Load"]
    assert first.restore(3).graph == opened.graph
    assert {note.origin for note in opened.edge_notes} == {"given", "user"}
    with pytest.raises(BadInput, match="nothing to undo"):
        first.undo()
    with pytest.raises(BadInput, match="history has no 9"):
        first.restore(9)


def test_history_keeps_the_first_and_the_latest(starter):
    for count in range(MAX_REVISIONS + 1):
        starter = starter.edit(f"twice = {count} * floors")
    assert [entry.revision for entry in starter.history] == [1, *range(4, MAX_REVISIONS + 3)]


def test_an_undirected_edge_asks_for_a_decision_only_where_it_matters(runs):
    graph = 'dag { Size -- Glass  {Size Glass U "Drop height"} -> Load }'
    study = Study.from_table(runs, ["Load"], graph=graph)
    assert "Size -- Glass" in study.notes[-1]
    assert effect(study, "U") == approx(2, abs=0.1)
    assert study.whatif({"Size": (0, 1), "Glass": (0, 1)})["Load"].effect == approx(4, abs=0.2)
    with pytest.raises(NotIdentifiable, match="'add Size -> Glass' or 'add Glass -> Size'"):
        effect(study, "Size")
    assert {lever.change.name for lever in study.levers().levers} == {"U", "Drop height"}
    assert effect(study.edit("Size -> Glass"), "Size") == approx(7, abs=0.3)
    assert effect(study.edit("Glass -> Size"), "Size") == approx(1, abs=0.1)


def test_an_answer_that_is_given_holds_for_every_direction():
    """On random graphs: whatever is not refused agrees with the true model, which is one of the class."""
    from causal_engine.discovery.orientation import equivalence_class

    random, answered, refused = np.random.default_rng(2), 0, 0
    for _ in range(4):
        weights = np.triu(random.uniform(0.5, 1, (5, 5)) * (random.random((5, 5)) < 0.6), 1)
        totals, names = np.linalg.inv(np.eye(5) - weights), list("ABCDE")
        table = pd.DataFrame(random.normal(size=(600, 5)) @ totals, columns=names)
        dag = Graph([(names[a], names[b]) for a, b in zip(*weights.nonzero(), strict=True)], names[::-1])
        study = Study.from_table(table, ["E"], graph=equivalence_class(dag, lambda *_: False))
        for k, name in enumerate(names[:-1]):
            try:
                assert study.whatif({name: (0, 1)})["E"].effect == approx(totals[k, -1], abs=0.3)
                answered += 1
            except NotIdentifiable:
                refused += 1
    assert answered and refused


def test_knowledge_moves_to_another_study(study, runs, tmp_path):
    study.edit(["U -> Glass", "remove Size -> Load", "phase facade: Glass"]).knowledge.save(tmp_path / "known.json")
    other = Study.from_table(
        runs.rename(columns={"Glass": "Glazing"}), ["Load"], graph=GRAPH.replace("Glass", "Glazing")
    )
    informed = other.apply(tmp_path / "known.json", {"Glazing": "Glass"})
    assert set(informed.graph.edges) == set(other.graph.edges) - {("Size", "Load")} | {("U", "Glazing")}
    assert informed.variables["Glazing"].phase == "facade"
    with pytest.raises(BadInput, match="is forbidden"):
        informed.edit("Size -> Load")
    assert ("Size", "Load") in informed.edit(["allow Size -> Load", "Size -> Load"]).graph.edges


def test_decisions_outlast_a_new_search(runs):
    found = Study.from_table(runs, ["Load"], inputs=["Size", "U", "Drop height"])
    edited = found.edit(
        [
            "U -> Glass",
            "remove Drop height -> Load",
            'latent Care -> Glass, "Cost, net"',
        ]
    )
    informed = edited.apply(Knowledge(forbidden=(("U", "Load"),)))
    assert {("U", "Glass"), ("Care", "Glass")} <= set(informed.graph.edges)
    assert not {("U", "Load"), ("Drop height", "Load")} & set(informed.graph.edges)


def test_a_phase_leaves_later_decisions_open(study, starter):
    early = study.edit(["phase massing: Size", "phase materials: U"]).at_phase("Facade")
    answer = early.whatif({"Size": (0, 1)}, given={"U": 1.5, "Drop height": 0})
    assert answer.outcomes == study.whatif({"Size": (0, 1)}, given={"Drop height": 0}).outcomes
    assert "U stays undecided" in answer.assumptions[0]
    with pytest.raises(BadInput, match="until the materials phase"):
        effect(early, "U")
    with pytest.raises(BadInput, match="no variable of this study has one"):
        study.at_phase("massing")
    levers = starter.at_phase("massing").levers().levers
    assert {lever.change.name for lever in levers} == {"floors", "floor_height", "footprint_area", "orientation"}


def test_the_starter_takes_additions_in_a_copy(starter, tmp_path):
    starter.edit("wwr = mean(wwr_north, wwr_east, wwr_south, wwr_west)").save(tmp_path / "mine.katydid")
    mine, change = Study.open(tmp_path / "mine.katydid"), {"wwr_south": (0.2, 0.6)}
    assert mine.whatif(change, outcomes=["wwr"])["wwr"].effect == approx(0.1)
    assert mine.whatif(change).outcomes == starter.whatif(change).outcomes
    assert mine.undo().graph == starter.graph == Study.starter().graph
    with pytest.raises(BadInput, match="are physics"):
        starter.edit("floors -> u_wall")


def test_a_question_forgives_a_names_case(study):
    assert study.whatif({"size": (0, 1)}, {" in:U": 0}).outcomes == study.whatif({"Size": (0, 1)}, {"U": 0}).outcomes
    with pytest.raises(BadInput, match="U is named twice"):
        study.whatif({"Size": 1}, {"U": 0, "u": 1})


def test_a_second_opinion_agrees_where_all_is_linear(study):
    opinion = study.second_opinion({"Size": (0, 1)}, hold=["Glass"])["Load"]
    assert opinion.effect == approx(1, abs=0.1)


def test_the_starters_second_opinion_is_read_from_the_users_own_runs(starter):
    change, shares = {"u_window": (2.0, 1.5)}, np.random.default_rng(0).random((60, 2))
    with pytest.raises(BadInput, match="needs 48 runs of your own in Chicago"):
        starter.second_opinion(change)
    fixed = DESIGN | {"use": "office", "climate": "Chicago"}
    designs = [fixed | {"u_window": 1 + 2 * a, "u_wall": 0.1 + b} for a, b in shares]
    site, keys = named_climate("chicago").identity, list(map(str, range(60)))
    runs = table_of(designs, [None] * 60, [site] * 60, source=["own"] * 60, key=keys)
    runs |= dict.fromkeys(starter.outcomes, 9000 * runs["u_window"] + 20_000 * runs["u_wall"] + shares[::-1, 0])
    opinion = Study(replace(shipped(), runs=runs)).second_opinion(change, outcomes=["heating"])["heating"]
    assert opinion.effect == approx(-4500, rel=0.01)


def test_an_exact_formula_that_a_search_passed_over_is_not_said_to_do_nothing():
    width, depth, noise = np.random.default_rng(3).uniform(1, 2, (3, 150))
    table = pd.DataFrame({"Width": width, "Depth": depth, "Edge": width + depth})
    study = Study.from_table(table.assign(Load=width**3 / depth + 0.01 * noise), ["Load"], inputs=["Width", "Depth"])
    with pytest.raises(NotIdentifiable, match="always follows exactly"):
        study.whatif({"Edge": (2.5, 3)})
    assert study.edit("forbid Edge -> Load").whatif({"Edge": (2.5, 3)})["Load"].effect == 0


def test_correcting_a_formula_refits_what_follows_from_it(study):
    wrong = study.edit(["Sum = 5 * (Drop height + 2 * U)", "Sum -> Load", "remove Drop height, U -> Load"])
    assert effect(wrong.edit("Sum = Drop height + 2 * U"), "U") == approx(2, abs=0.1)


def test_knowledge_carries_formulas_and_hidden_causes(study, runs):
    edited = study.edit(["Sum = Drop height + 2 * U", "Sum -> Load", "latent Care -> Glass, Load", "Size <-> Load"])
    other = Study.from_table(runs.rename(columns={"U": "U wall"}), ["Load"], graph=GRAPH.replace("U ->", '"U wall" ->'))
    informed = other.apply(edited.knowledge.to_dict(), {"U wall": "U"})
    assert informed.runs["Sum"].equals(edited.runs["Sum"])
    assert {("Sum", "Load"), ("Care", "Glass"), ("Care", "Load")} <= set(informed.graph.edges)
    assert informed.graph.confounded == [("Size", "Load")]
