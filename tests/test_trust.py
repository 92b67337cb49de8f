"""Ways in which a check, or an interval, could vouch for a wrong answer."""

import numpy as np
import pandas as pd
import pytest
from conftest import needs
from pytest import approx

from benchmarks import confounded_tables as tables
from benchmarks.confounding import Tally
from causal_engine import BadInput, NotIdentifiable, Occupants, Study
from causal_engine.occupants import synthetic
from causal_engine.tables.table import read_table

STEP = {"A": (0, 1)}
U, W, WAVERING, NOISE, DICE = np.random.default_rng(0).normal(size=(5, 240))
TRIED = np.arange(240) >= 120
A = np.where(TRIED, DICE, U + 0.5 * WAVERING)
RUNS = pd.DataFrame({"A": A, "Randomised": np.where(TRIED, "A", "")})
MASKED = RUNS.assign(Y=A - 1.25 * U + 0.3 * NOISE)  # in the logs, the hidden cause cancels the effect


def test_a_graph_fails_on_an_effect_that_only_the_experiment_shows():
    study = Study.from_table(MASKED, ["Y"], graph="dag { A Y }")
    verdict = study.check()
    assert (verdict.status, verdict.edits) == ("failed", ["add A -> Y"])
    answer = study.edit(verdict.edits).whatif(STEP)
    assert answer["Y"].low < 1 < answer["Y"].high and not answer.undecided


@pytest.mark.parametrize("graph", ["A -> Y", "A -> Y A <-> Y"])
def test_a_second_opinion_reads_the_experiment_apart_from_the_logs(graph):
    needs("dowhy")
    opinion = Study.from_table(MASKED, ["Y"], graph=graph).second_opinion(STEP)["Y"]
    assert opinion.effect == approx(np.polyfit(A[TRIED], MASKED["Y"][TRIED], 1)[0])


@pytest.mark.parametrize("seed", [0, 17, 21])
def test_a_bell_shaped_mediator_is_not_taken_for_an_input(seed):
    hidden, other, wavering, noise, _ = np.random.default_rng(seed).normal(size=(5, 240))[:, :120]
    cause = hidden + 0.5 * wavering
    table = pd.DataFrame({"A": cause, "M": cause + 0.5 * other, "Y": cause + 0.5 * other + 0.5 * noise})
    with pytest.raises(NotIdentifiable, match="or the reverse"):
        Study.from_table(table, ["Y"]).whatif(STEP)


@pytest.mark.parametrize(("method", "seed"), [("evolution, last half", 305), ("Nelder-Mead", 307)])
def test_a_shuffled_log_of_an_optimiser_is_refused_until_its_inputs_are_named(method, seed):
    log = tables.optimised(tables.response(seed, 5), 5, seed, method).sample(frac=1, random_state=0)
    with pytest.raises(NotIdentifiable, match="named as inputs"):
        Study.from_table(log.rename(columns=lambda name: name.removeprefix("in:"))).whatif(
            {"x3": log["in:x3"].median()}
        )


def test_an_experiment_gives_an_edge_its_direction():
    table = RUNS.assign(M=A + 0.5 * W, Y=A + 0.5 * W + 0.5 * NOISE)
    for study in (Study.from_table(table, ["Y"]), Study.from_table(table[~TRIED], ["Y"]).grow(table[TRIED])):
        assert study.whatif(STEP)["Y"].effect == approx(1, abs=0.3)
    backwards = Study.from_table(table, ["Y"], graph="M -> {A Y}")
    assert ("A", "M") in backwards.edit(backwards.check().edits).graph.edges


def test_a_suggested_edit_guesses_no_direction():
    table = pd.DataFrame({"A": W + U, "W": W, "Y": W - U + NOISE})
    study = Study.from_table(table, ["Y"], graph="{A W} -> Y")
    edits = study.check().edits
    assert edits == ["add A -- W"]
    with pytest.raises(NotIdentifiable, match="A causes W or the reverse"):
        study.edit(edits).whatif(STEP)
    assert study.edit([*edits, "W -> A"]).whatif(STEP)["Y"].effect == approx(-1, abs=0.25)


@pytest.mark.parametrize("header", ["Randomised?", "Randomized variable(s)", "randomisation", "What was randomised"])
def test_experiments_are_marked_under_the_headers_that_people_write(header):
    assert read_table(MASKED.rename(columns={"Randomised": header})).randomised["A"].tolist() == TRIED.tolist()


def test_a_level_is_not_silently_parted_from_the_only_value_that_it_comes_with():
    blind = np.array(["none", "fabric", "slats"] * 80)
    depth = (blind != "none") * np.abs(U)
    table = pd.DataFrame({"Blind": blind, "Depth": depth, "Load": 10 - depth + 0.3 * NOISE})
    study, change = Study.from_table(table, ["Load"], graph="{Blind Depth} -> Load"), {"Depth": (0.3, 0.6)}
    assert "Blind = none only with Depth = 0" in study.support(change).sentences[0]
    assert study.support(change, {"Blind": "slats"}).level == "inside"


def test_a_simulations_roughness_does_not_cancel_in_an_effect():
    load, random, tally = tables.response(7, 4, curved=False), np.random.default_rng(7), Tally()
    study = Study.from_table(tables.table_of(random.uniform(1, 2, (100, 4)), load), graph="{x0 x1 x2 x3} -> load")
    for lever in list(range(4)) * 50:
        tally.step(study, load, random.uniform(1, 2, 4), lever, random.uniform(1, 2))
    assert 0.8 <= tally.coverage <= 0.98


def test_oddly_written_switches_are_named_as_the_fault():
    events = synthetic.experiment()
    with pytest.raises(BadInput, match="lights_on must be yes or no"):
        Occupants.from_table(events.assign(lights_on=events["lights_on"].map({"yes": 1, "no": 2})))
    with pytest.raises(BadInput, match=r"lights_on has .*'maybe'"):
        Occupants.from_table(events.assign(lights_on=events["lights_on"].mask(events.index % 4 == 0, "maybe")))
