"""The test of a graph, on tables whose true graph is known."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from benchmarks import checks
from causal_engine import Graph, Knowledge, Study
from causal_engine.checks import dependence, implications
from causal_engine.checks.folds import cross_validated
from causal_engine.checks.structure import Structure
from causal_engine.checks.verdict import Finding
from causal_engine.questions.question import read_question

ROWS = 200


def noise(seed, count):
    return np.random.default_rng(seed).normal(size=(count, ROWS))


def judged(study, change=None, inputs=()):
    """The finding on the graph, without the slower checks beside it."""
    tester = dependence.Tester(study.model, study._rows.usual.columns, 5000)
    implied = implications.implications(study.model, tester, inputs, Knowledge())
    structure = Structure(study.model, tester.rows, inputs, implied, Finding("", "note", ""), {})
    return structure.findings(change and read_question(study.model, change, None, None, None), False)[0]


def test_a_gap_among_curves_a_category_a_formula_and_a_latent_is_found_and_mended():
    table, graph, planted = checks.drawn("mixed", 300, 0)
    study = Study.from_table(table, ["G"], graph=checks.without(graph, planted))
    edits = checks.tested(study).edits
    assert {*planted} in [{edit.cause, edit.effect} for edit in edits.values()]
    assert not checks.tested(study.edit(list(edits))).conflicts


@pytest.fixture(scope="module")
def unlinked():
    """A model of three numbers that has no mechanisms to lean on."""
    return Study.from_table(pd.DataFrame(noise(0, 3).T, columns=list("XYZ")), ["Y"], graph="dag { X Y Z }").model


@pytest.mark.parametrize(
    ("link", "least", "most"),
    [(lambda x, z: 0, 0, 0.1), (lambda x, z: 0.6 * x**2, 0.9, 1), (lambda x, z: 0.8 * x * z, 0.9, 1)],
    ids=["none", "a curve", "only through another"],
)
def test_links_that_no_correlation_shows_are_told_from_a_shared_curve(unlinked, link, least, most):
    def p(seed):
        z, x, y = noise(seed, 3)
        columns = {"Z": z, "X": np.abs(z) + x, "Y": z**2 + link(x, z) + y * (1 + 0.5 * np.tanh(z))}
        return dependence.Tester(unlinked, columns, ROWS).test("X", "Y", frozenset("Z")).p

    assert least <= np.mean([p(seed) <= 0.05 for seed in range(40)]) <= most


def test_holms_correction():
    assert implications.holm([0.01, 0.04, 0.03, 0.005, 0.9]) == approx([0.04, 0.09, 0.09, 0.025, 0.9])


@pytest.mark.parametrize("tries", [10_000, 0], ids=["retested", "on trust"])
def test_one_gap_gets_one_edit_whatever_the_names(monkeypatch, tries):
    monkeypatch.setattr(implications, "_TESTS_FOR_TRYING", tries)
    a, b, c = noise(2, 3)
    names = ["Drop, height", 'a -> "b"', "Load = é"]
    table = pd.DataFrame(dict(zip(names, [a, a + b, a + b + c], strict=True)))
    study = Study.from_table(table, names[2:], graph=Graph([names[:2]], names))
    found = checks.tested(study)
    assert len(found.conflicts) == 2
    assert set(study.edit(list(found.edits)).graph.edges) == {tuple(names[:2]), tuple(names[1:])}


def test_a_link_weighs_as_much_as_it_bears_on_the_question():
    a, b, c, y = noise(2, 4)
    table = pd.DataFrame({"A": a, "B": a + b, "C": c, "Y": a + b + c + y})
    study = Study.from_table(table, ["Y"], graph="dag { A {B C} -> Y }")
    assert judged(study).status == judged(study, {"A": (0, 1)}).status == "caution"
    assert "name them as inputs" in judged(study).details[0]
    assert judged(study, {"C": (0, 1)}).status == "note"
    assert judged(study, inputs=["A", "B"]).status == "passed"
    assert judged(study.edit("remove C -> Y"), {"C": (0, 1)}).status == "failed"


def test_a_hidden_cause_is_offered_beside_the_arrow():
    z, u, a, y = noise(3, 4)
    table = pd.DataFrame({"Z": z, "A": z + u + a / 2, "Y": z + 3 * u + a / 2 + y})
    study = Study.from_table(table, ["Y"], graph="dag { Z -> A -> Y }")
    assert "something unmeasured drives both Y and A" in judged(study).details[0]


def test_a_graph_that_rules_nothing_out_passes_only_for_an_experiment():
    a, y = noise(4, 2)
    study = Study.from_table(pd.DataFrame({"A": a, "Y": a + y}), ["Y"], graph="dag { A -> Y }")
    assert (judged(study).status, judged(study, inputs=["A"]).status) == ("untested", "passed")


def test_the_folds_find_the_noise_that_was_put_in():
    a, y = noise(5, 2)
    table = pd.DataFrame({"A": a, "Y": 20 + 2 * a + y})
    study = Study.from_table(table, ["Y"], graph="dag { A -> Y }")
    found = cross_validated(study.model, study._rows.usual.columns, "Y")
    truth = 1 - y.var() / table["Y"].var(ddof=0), np.mean(np.abs(y) / table["Y"]), y.std() / np.ptp(table["Y"])
    assert (found.r2, found.mape, found.nrmse) == approx(truth, rel=0.04)
