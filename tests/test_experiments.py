"""Rows marked as experiments, through each way in."""

import json

import pandas as pd
import pytest
from pytest import approx
from test_components import solve  # noqa: F401
from typer.testing import CliRunner

from causal_engine import BadInput, NotIdentifiable, Study
from causal_engine.tables.table import read_table
from examples.climate_controller import GRAPH, days
from katydid_gh.client import ClientError, Upload
from katydid_server.cli import app

CHANGE, OUTCOME = {"Cooling": (-1, 1)}, "Temperature"
LOGS, TRIALS = days(150, seed=0).round(4), days(250, seed=1, at_random=True).round(4)
BOTH = pd.concat([LOGS, TRIALS], ignore_index=True)


@pytest.fixture(scope="module")
def effect():
    found = Study.from_table(BOTH, [OUTCOME], graph=GRAPH).whatif(CHANGE)[OUTCOME].effect
    assert found == approx(-3, abs=0.5)
    return found


@pytest.fixture
def folder(tmp_path):
    for name, table in {"logs": LOGS, "trials": TRIALS, "both": BOTH.rename(columns={"Randomised": "Trial"})}.items():
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "plant.dagitty").write_text(f"dag {{ {GRAPH} }}", encoding="utf-8")
    return tmp_path


def test_experiments_can_be_added_and_taken_back(effect):
    grown = Study.from_table(LOGS, [OUTCOME], graph=GRAPH).grow(TRIALS)
    assert grown.whatif(CHANGE)[OUTCOME].effect == approx(effect)
    assert grown.randomised["Cooling"].tolist() == [False] * len(LOGS) + [True] * len(TRIALS)
    assert grown.grow(days(20, seed=2)).whatif(CHANGE)[OUTCOME].effect == approx(effect)
    with pytest.raises(NotIdentifiable, match="Randomised"):
        grown.undo().whatif(CHANGE)
    with pytest.raises(NotIdentifiable, match="5 rows that randomise Cooling are too few"):
        Study.from_table(BOTH[: len(LOGS) + 5], [OUTCOME], graph=GRAPH).whatif(CHANGE)


def test_marks_are_read_as_people_write_them_and_stay_with_their_rows():
    marks = ["", "no", "-", None, " a ", "A + B", "b; a", "B", "A"]
    table = pd.DataFrame(
        {"A": [3, 1, 4, 1.5, 5, 9, 2, 6, 5], "B": [None, 7, 1, 8, 2, 8.5, 1, 8, 2], "randomized": marks}
    )
    read = read_table(table, inputs=["A", "B"], least_rows=1)
    assert {name: rows.nonzero()[0].tolist() for name, rows in read.randomised.items()} == {
        "A": [3, 4, 5, 7],
        "B": [4, 5, 6],
    }
    with pytest.raises(BadInput, match=r"'yes' in 'randomized'.*Name what was randomised"):
        read_table(table.assign(randomized=["yes", "no", "no"] * 3), least_rows=1)


def test_on_the_command_line(effect, folder, monkeypatch):
    monkeypatch.chdir(folder)
    learn = "learn both.csv --outcome Temperature --graph plant.dagitty --correct Trial.role=experiment -o a.katydid"
    assert "Cooling in 250 rows" in CliRunner().invoke(app, learn, env={"COLUMNS": "200"}).stdout
    reply = json.loads(CliRunner().invoke(app, "whatif a.katydid --change Cooling=-1:1 --json").stdout)
    assert reply["outcomes"][OUTCOME]["effect"] == approx(effect)


def test_over_http(effect, folder, client):
    client.ask("plant", "learn", table=Upload.table(folder / "logs.csv"), outcomes=[OUTCOME], graph=GRAPH)
    with pytest.raises(ClientError, match="Measure Heat load") as refusal:
        client.whatif(CHANGE, "plant")
    assert refusal.value.code == "not_identifiable"
    client.ask("plant", "grow", table=Upload.table(folder / "trials.csv"))
    assert client.whatif(CHANGE, "plant")["outcomes"][OUTCOME]["effect"] == approx(effect)


def test_on_the_canvas(effect, folder, solve):
    wired = {"table": "both.csv", "graph": "plant.dagitty", "outcomes": OUTCOME, "correct": "Trial.role=experiment"}
    study = solve("learn", folder=str(folder), **wired)["study"]
    answer = solve("what_if", study=study, lever="Cooling", before=-1, after=1)
    assert answer["effect"] == approx([effect]) and "Cooling was randomised" in " ".join(answer["report"])
